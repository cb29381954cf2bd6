"""`posegp predict`."""

from pathlib import Path

import click

from posegp.cli.options import PATH, jobs_option


@click.command()
@click.argument("model", type=PATH)
@click.argument("sources", nargs=-1, required=True, type=PATH, metavar="SOURCE...")
@click.option("-o", "--output", required=True, type=PATH, help="The CSV file to write.")
@click.option("--overlay", type=PATH, help="Also draw the joints into this MP4 file.")
@click.option(
    "--suggest",
    type=click.IntRange(0, 1000),
    default=10,
    show_default=True,
    help="How many frames to list for labelling next.",
)
@jobs_option
def predict(
    model: Path,
    sources: tuple[Path, ...],
    output: Path,
    overlay: Path | None,
    suggest: int,
    jobs: int,
) -> None:
    """Write every frame's joints, with their uncertainty, to a CSV file.

    MODEL comes from `posegp train`. Each SOURCE is a video, a folder of images, or a folder of
    either, at any resolution.
    """
    from posegp import footage, storage
    from posegp.footage.sources import check_outputs

    outputs = [output] if overlay is None else [output, overlay]
    check_outputs(outputs, [model])
    tracker = storage.load(model)
    tracker.n_jobs = jobs
    least_sure = footage.predict_files(tracker, sources, output, overlay, suggest, progress=True)
    click.echo(f"Wrote {' and '.join(map(str, outputs))}")
    if len(least_sure):
        click.echo("Frames most worth labelling next:")
        click.echo(least_sure.to_string(index=False, float_format="{:.3g}".format))
