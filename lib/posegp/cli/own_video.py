"""`posegp suggest`, `posegp evaluate` and `posegp predict`."""

from pathlib import Path
from typing import Any

import click

from posegp.cli.options import PATH, force_option, jobs_option, joints_option, sources_argument


@click.command()
@sources_argument
@click.option(
    "-n", "--count", type=click.IntRange(1, 1000), default=20, show_default=True, help="How many."
)
@joints_option
def suggest(sources: tuple[Path, ...], count: int, joints: tuple[Path, ...]) -> None:
    """List varied frames to label, before there is a model.

    Each SOURCE is a video, a folder of images, a folder of either, or a project. Frames that have
    labels already are skipped, and so are those that look most like them.
    """
    from posegp.footage import suggest_frames

    frames = suggest_frames(sources, count, joints)
    if frames.empty:
        click.echo("Nothing to suggest: every frame is blank, labelled, or a copy of one that is.")
    _list("Frames to label, counted from 0:", frames)


@click.command()
@click.argument("model", type=PATH)
@sources_argument
@joints_option
@click.option(
    "-o",
    "--output",
    type=PATH,
    default="worst_frames.png",
    show_default=True,
    help="The picture of the worst frames to write, for 2D joints.",
)
@force_option
@jobs_option
def evaluate(
    model: Path,
    sources: tuple[Path, ...],
    joints: tuple[Path, ...],
    output: Path,
    force: bool,
    jobs: int,
) -> None:
    """Score a saved model on fresh labels, and draw its worst frames.

    The sources and labels are given as to `posegp train`.
    """
    from posegp import footage

    tracker = _load(model, [output], jobs)
    picture = output if tracker.n_axes_ == 2 else None
    scores = footage.evaluate_files(tracker, sources, joints, picture, force)
    click.echo(footage.evaluation_report(tracker, scores))
    if picture:
        click.echo(f"Drew the worst frames in {picture}")


@click.command()
@click.argument("model", type=PATH)
@sources_argument
@click.option("-o", "--output", required=True, type=PATH, help="The CSV file to write.")
@click.option(
    "--format",
    type=click.Choice(["wide", "deeplabcut"]),
    default="wide",
    show_default=True,
    help="DeepLabCut's holds one clip, so for several the output is a folder.",
)
@click.option("--overlay", type=PATH, help="Also draw the joints into this MP4 file.")
@click.option(
    "--suggest",
    type=click.IntRange(0, 1000),
    default=10,
    show_default=True,
    help="How many frames to list for labelling next.",
)
@force_option
@jobs_option
def predict(
    model: Path,
    sources: tuple[Path, ...],
    output: Path,
    format: str,
    overlay: Path | None,
    suggest: int,
    force: bool,
    jobs: int,
) -> None:
    """Write every frame's joints, with their uncertainty, to a CSV file.

    MODEL comes from `posegp train`. Each SOURCE is a video, a folder of images, or a folder of
    either, at any resolution.
    """
    from posegp.footage import predict_files

    outputs = [output] if overlay is None else [output, overlay]
    tracker = _load(model, [path for path in outputs if not path.is_dir()], jobs)
    least_sure = predict_files(tracker, sources, output, overlay, suggest, True, format, force)
    click.echo(f"Wrote {' and '.join(map(str, outputs))}")
    _list("Frames most worth labelling next:", least_sure)


def _load(model: Path, outputs: list[Path], jobs: int) -> Any:
    from posegp.footage.models import check_tracker
    from posegp.footage.sources import check_outputs
    from posegp.storage import load

    check_outputs(outputs, [model])
    tracker = load(model)
    check_tracker(tracker)
    return tracker.set_params(n_jobs=jobs)


def _list(title: str, frames: Any) -> None:
    if len(frames):
        click.echo(f"{title}\n{frames.to_string(index=False, float_format='{:.3g}'.format)}")
