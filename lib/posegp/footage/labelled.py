"""The labelled frames behind some footage and its joints files, to train or to score on."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from posegp.datasets.joints import read_joints
from posegp.footage.matching import LabelledClip, match_labels
from posegp.footage.sources import PathLike, find_clips


@dataclass(frozen=True, eq=False)
class LabelledFrames:
    """N labelled frames, in order of clip and time.

    Attributes:
        names: the J joints, in alphabetical order.
        joints: (N, J, 2 or 3), NaN where unlabelled.
        groups, times: (N,) each frame's clip, counted from 0, and its place in that clip.
        where: each frame's clip name, and its number or its image's name.
    """

    names: list[str]
    joints: np.ndarray
    groups: np.ndarray
    times: np.ndarray
    where: list[tuple[str, int | str]]
    clips: list[LabelledClip]

    def frames(self) -> Iterator[np.ndarray]:
        """Decode the frames afresh, one at a time."""
        return (frame for clip in self.clips for frame in clip.frames())


def labelled_frames(
    sources: PathLike | Iterable[PathLike], joints: PathLike | Iterable[PathLike] | None = None
) -> LabelledFrames:
    """Pair every label with its picture."""
    found = find_clips(sources)
    if joints is None:
        raise ValueError("Give the labels with --joints.")
    (file,) = [joints] if isinstance(joints, str | os.PathLike) else joints
    names, labels = read_joints(file)
    clips = match_labels(labels, found)
    rows = [(clip.name, label) for clip in clips for label in clip.labels.values()]
    targets = np.array([label.joints for _, label in rows])
    if targets.shape[2] == 2 and np.nanmax(targets) < 2 and np.nanmax(targets % 1) > 0:
        raise ValueError(
            f"{file} has no coordinate above 2. Give pixels, not shares of the picture's size."
        )
    groups = np.repeat(np.arange(len(clips)), [len(clip.labels) for clip in clips])
    times = np.concatenate([clip.times() for clip in clips])
    where = [(name, label.frame) for name, label in rows]
    return LabelledFrames(names, targets, groups, times, where, clips)
