"""From videos and a joints file to a fitted PoseTracker."""

from collections.abc import Iterable

import numpy as np
from tqdm import tqdm

from posegp.footage.labelled import labelled_frames
from posegp.footage.sources import PathLike
from posegp.tracking import PoseTracker


def train_from_files(
    sources: PathLike | Iterable[PathLike], joints: PathLike, tracker: PoseTracker | None = None
) -> PoseTracker:
    """Fit a tracker on the labelled frames, which are decoded one at a time.

    Args:
        sources: videos, folders of images, or folders of either.
        joints: a wide CSV, DeepLabCut CSV or COCO JSON file.
        tracker: the tracker to fit; `PoseTracker()` by default. It predicts the joints in
            alphabetical order, which its `joint_names_` lists.
    """
    data = labelled_frames(sources, joints)
    never = np.isnan(data.joints).all(axis=(0, 2))
    if never.any():
        raise ValueError(
            f"{joints} never labels {data.names[never.argmax()]} in these clips. Label it or "
            "remove it."
        )
    tracker = PoseTracker() if tracker is None else tracker
    quiet = not tracker.progress
    with tqdm(data.frames(), "Reading", len(data.joints), False, disable=quiet, delay=1) as shown:
        return tracker.fit(
            shown, data.joints, groups=data.groups, times=data.times, names=data.names
        )


def training_report(tracker: PoseTracker) -> str:
    """The held-out errors of a fitted tracker, and what to make of them."""
    errors = tracker.validation_
    held_out = "clips" if tracker.n_clips_ != 1 else "stretches of the clip"
    units = "pixels" if tracker.n_axes_ == 2 else "the labels' units"
    ours = errors["PoseTracker"]
    decimals = max(1, 2 - int(np.floor(np.log10(max(ours, 1e-6)))))  # three digits of ours
    if ours > 0.8 * errors["mean pose"]:
        verdict = "Do not trust it: it is no clear gain on the mean pose. Check and add labels."
    elif ours > errors["k-NN"]:
        verdict = "Take care: copying the nearest labelled frames does better. Add labels."
    else:
        verdict = "It beats both baselines. Expect errors like these on footage like this."
    return "\n".join(
        [
            f"Learned {len(tracker.labelled_)} joints from {len(tracker.rows_)} labelled "
            f"frames in {tracker.n_clips_} clip(s).",
            f"Mean joint error on held-out {held_out}, in {units}:",
            *(f"  {name:<12} {error:8.{decimals}f}" for name, error in errors.items()),
            verdict,
        ]
    )
