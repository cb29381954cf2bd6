"""`posegp train`."""

import warnings
from pathlib import Path

import click

from posegp.cli.options import PATH, force_option, jobs_option, joints_option, sources_argument


@click.command()
@sources_argument
@joints_option
@click.option("-o", "--output", required=True, type=PATH, help="The model file to write.")
@click.option(
    "--features",
    type=click.Choice(["sift", "pretrained", "hmax", "silhouette", "alt"]),
    default="sift",
    show_default=True,
    help="The first three are for video, the others for masks. pretrained downloads a network.",
)
@force_option
@jobs_option
def train(
    sources: tuple[Path, ...],
    joints: tuple[Path, ...],
    output: Path,
    features: str,
    force: bool,
    jobs: int,
) -> None:
    """Learn to track from labelled frames, and save the model.

    Each SOURCE is a video, a folder of images, a folder of either, or the folder of a DeepLabCut or
    Lightning Pose project. The report gives the error on frames that were held out, beside two
    simple baselines.
    """
    from posegp import footage, storage
    from posegp.footage.labelled import labelled_frames
    from posegp.footage.outputs import check_replaceable
    from posegp.footage.sources import check_outputs
    from posegp.footage.training import train_on
    from posegp.tracking import PoseTracker

    data = labelled_frames(sources, joints)
    check_outputs([output], data.inputs)
    check_replaceable(output, "model", force)
    warnings.filterwarnings("ignore", "Doubtful labels")  # the report has them
    tracker = train_on(data, PoseTracker(features, n_jobs=jobs, progress=True))
    storage.save(tracker, output)
    click.echo(f"{footage.training_report(tracker)}\nSaved the model to {output}")
