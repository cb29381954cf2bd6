"""What the commands ask of a tracker that a user hands them."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.validation import check_is_fitted

from posegp.datasets.labels import fold
from posegp.footage.labelled import LabelledFrames
from posegp.tracking import PoseTracker

IN_VIEW = 0.5  # a joint with a lower chance of being in view is not shown as found


def check_tracker(tracker: object, drawn: bool = False) -> None:
    """Refuse anything but a fitted tracker, and one in 3D if its joints are to be `drawn`."""
    if not isinstance(tracker, PoseTracker):
        raise ValueError(
            f"The model is a {type(tracker).__name__}, which does not read frames. Use a "
            "PoseTracker, such as `posegp train` saves."
        )
    check_is_fitted(tracker, "rows_")
    if drawn and tracker.n_axes_ != 2:
        raise ValueError("The model's joints are 3D, so they cannot be drawn on frames.")


def joint_names(tracker: PoseTracker) -> list[str]:
    """The joints' names, or `joint_0` and so on."""
    return tracker.joint_names_ or [f"joint_{j}" for j in range(len(tracker.labelled_))]


def pair_names(tracker: PoseTracker, names: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places, in the model and in `names`, of the joints that both have."""
    given, own = list(map(fold, names)), list(map(fold, joint_names(tracker)))
    shared = [j for j, name in enumerate(own) if name in given and tracker.labelled_[j]]
    if not shared:
        raise ValueError(
            f"The model's joints are {', '.join(joint_names(tracker))}, but these are "
            f"{', '.join(names)}. Give the joints the same names."
        )
    return shared, [given.index(own[j]) for j in shared]


def remember_origins(tracker: PoseTracker, data: LabelledFrames) -> None:
    """Note in `origins_`, for each row that the tracker was given, its clip, time and label."""
    clips = [clip.name for clip in data.clips]
    labels = [label for clip in data.clips for label in clip.labels.values()]
    tracker.origins_ = {
        "clip": np.array(clips)[data.groups],
        "time": data.times,
        "label": np.array(
            [label.where.replace(str(label.file), label.file.name) for label in labels]
        ),
    }


def learned_frames(tracker: PoseTracker) -> set[tuple[str, int]]:
    """The folded clip and the time of each frame from files that the tracker learned from."""
    origins = getattr(tracker, "origins_", None)  # a tracker that was fitted on arrays has none
    if origins is None:
        return set()
    return set(zip(map(fold, origins["clip"]), origins["time"].tolist(), strict=True))


def describe_row(tracker: PoseTracker, row: int) -> str:
    """Where to find a row of the training data."""
    if (origins := getattr(tracker, "origins_", None)) is None:
        return f"row {row}, counted from 0"
    return f"{origins['label'][row]} ({origins['clip'][row]}, frame {origins['time'][row]})"
