"""`posegp train`."""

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
