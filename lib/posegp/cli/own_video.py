"""`posegp train` and `posegp predict`."""

from pathlib import Path

import click

from posegp.cli.options import PATH, jobs_option


@click.command()
@click.argument("sources", nargs=-1, required=True, type=PATH, metavar="SOURCE...")
@click.option("--joints", required=True, type=PATH, help="Wide CSV, DeepLabCut CSV or COCO JSON.")
@click.option("-o", "--output", required=True, type=PATH, help="The model file to write.")
@click.option(
    "--features",
    type=click.Choice(["sift", "hmax", "silhouette", "alt"]),
    default="sift",
    show_default=True,
    help="The first two are for video, the others for masks.",
)
@jobs_option
def train(sources: tuple[Path, ...], joints: Path, output: Path, features: str, jobs: int) -> None:
    """Learn to track from labelled frames, and save the model.

    Each SOURCE is a video, a folder of images, or a folder of either. The report gives the error on
    frames that were held out, beside two simple baselines.
    """
    from posegp import footage, storage
    from posegp.footage.sources import check_outputs, find_clips
    from posegp.tracking import PoseTracker

    check_outputs([output], [joints, *find_clips(sources).values()])
    tracker = PoseTracker(features, n_jobs=jobs, progress=True)
    footage.train_from_files(sources, joints, tracker)
    storage.save(tracker, output)
    click.echo(f"{footage.training_report(tracker)}\nSaved the model to {output}")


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
