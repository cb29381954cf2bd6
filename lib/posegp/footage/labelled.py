"""The labelled frames behind some footage and its joints files, to train or to score on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from posegp.footage.label_sets import joints_files, read_all
from posegp.footage.matching import match_labels
from posegp.footage.pictures import LabelledClip
from posegp.footage.sources import FRAMES, PathLike, as_paths, find_clips, is_project, say_left_out


@dataclass(frozen=True, eq=False)
class LabelledFrames:
    """N labelled frames, in order of clip and time.

    Attributes:
        names: the J joints, in alphabetical order.
        joints: (N, J, 2 or 3), NaN where unlabelled.
        groups, times: (N,) each frame's clip, counted from 0, and its place in that clip.
        where: each frame's clip name, and its number or its image's name.
        clips, files: the clips that have labels, and the joints files.
        inputs: every joints file, clip and labelled image, which no output may replace.
    """

    names: list[str]
    joints: np.ndarray
    groups: np.ndarray
    times: np.ndarray
    where: list[tuple[str, int | str]]
    clips: list[LabelledClip]
    files: list[Path]
    inputs: list[Path]

    def frames(self) -> Iterator[np.ndarray]:
        """Decode the frames afresh, one at a time."""
        return (frame for clip in self.clips for frame in clip.frames())


def labelled_frames(
    sources: PathLike | Iterable[PathLike], joints: PathLike | Iterable[PathLike] | None = None
) -> LabelledFrames:
    """Pair every label with its picture.

    Args:
        sources: videos, folders of images, folders of either, or DeepLabCut or Lightning Pose
            projects.
        joints: joints files, or folders of them; by default the projects' own.
    """
    sources = as_paths(sources)
    projects = list(filter(is_project, sources))
    given = as_paths(joints or [])
    if sources and not given and not projects:
        sources[0].stat()  # a mistyped project is not a missing option
        raise ValueError(
            f"Missing option '--joints': {sources[0]} is no project with a {FRAMES} folder. Give "
            "the labels, or the project's own folder as the source."
        )
    files = joints_files(given or projects)
    found = find_clips(sources, [*files, *(file.with_suffix(".h5") for file in files)])
    names, labels = read_all(files, given)
    clips = match_labels(labels, found)

    rows = [(clip.name, label) for clip in clips for label in clip.labels.values()]
    targets = np.array([label.joints for _, label in rows])
    if targets.shape[2] == 2 and np.nanmax(targets) < 2 and np.nanmax(targets % 1) > 0:
        raise ValueError(
            f"{rows[0][1].file} has no coordinate above 2. Give pixels, not shares of the "
            "picture's size."
        )
    if not given:  # a project lists its joints before anyone labels them
        used = np.isfinite(targets).any(axis=(0, 2))
        say_left_out("joints that are never labelled", list(compress(names, ~used)))
        names, targets = list(compress(names, used)), targets[:, used]
    groups = np.repeat(np.arange(len(clips)), [len(clip.labels) for clip in clips])
    times = np.concatenate([clip.times() for clip in clips])
    where = [(name, label.frame) for name, label in rows]
    inputs = [*files, *found.values(), *(image for c in clips for image in c.saved.values())]
    return LabelledFrames(names, targets, groups, times, where, clips, files, inputs)
