"""`posegp train`."""

from pathlib import Path

import click

from posegp.cli.options import PATH, jobs_option


@click.command()
@click.argument("sources", nargs=-1, required=True, type=PATH, metavar="SOURCE...")
@click.option(
    "--joints",
    multiple=True,
    type=PATH,
    help="A wide CSV, DeepLabCut CSV or COCO JSON file, or a folder of them. May be repeated.  "
    "[default: a project's own]",
)
@click.option("-o", "--output", required=True, type=PATH, help="The model file to write.")
@click.option(
    "--features",
    type=click.Choice(["sift", "pretrained", "hmax", "silhouette", "alt"]),
    default="sift",
    show_default=True,
    help="The first three are for video, the others for masks. pretrained downloads a network.",
)
@jobs_option
def train(
    sources: tuple[Path, ...], joints: tuple[Path, ...], output: Path, features: str, jobs: int
) -> None:
    """Learn to track from labelled frames, and save the model.

    Each SOURCE is a video, a folder of images, a folder of either, or the folder of a DeepLabCut or
    Lightning Pose project. The report gives the error on frames that were held out, beside two
    simple baselines.
    """
    from posegp import footage, storage
    from posegp.footage.labelled import labelled_frames
    from posegp.footage.sources import check_outputs
    from posegp.footage.training import train_on
    from posegp.tracking import PoseTracker

    data = labelled_frames(sources, joints)
    check_outputs([output], data.inputs)
    tracker = train_on(data, PoseTracker(features, n_jobs=jobs, progress=True))
    storage.save(tracker, output)
    click.echo(f"{footage.training_report(tracker)}\nSaved the model to {output}")
