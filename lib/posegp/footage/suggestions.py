"""Which frames to label: varied ones at first, and later those that a model is least sure of."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from posegp._arrays import thin
from posegp.datasets.images import convert
from posegp.datasets.joints import NoLabelsError
from posegp.datasets.video import read_video, video_info
from posegp.footage.label_sets import joints_files, read_all
from posegp.footage.matching import match_labels
from posegp.footage.sources import PathLike, as_paths, find_clips, is_project

MIN_GAP = 10  # frames between two suggestions: closer ones would teach the same thing
CANDIDATES = 2000  # frames that are compared, spread over the footage
THUMBNAIL = (32, 32)


@dataclass
class Shortlist:
    """The `size` most uncertain moments of a stream, as (clip, frame, uncertainty)."""

    size: int
    picks: list[tuple[str, int, float]] = field(default_factory=list)

    def offer(self, clip: str, frame: int, uncertainty: float) -> None:
        """Consider a frame. Within a clip, frames must come in order."""
        if self.picks and self.picks[-1][0] == clip and frame - self.picks[-1][1] < MIN_GAP:
            if uncertainty <= self.picks[-1][2]:
                return
            self.picks.pop()
        self.picks.append((clip, frame, uncertainty))
        if len(self.picks) > self.size:
            self.picks.remove(min(self.picks, key=lambda pick: pick[2]))

    def table(self) -> pd.DataFrame:
        """The picks, most uncertain first."""
        picks = sorted(self.picks, key=lambda pick: -pick[2])
        return pd.DataFrame(picks, columns=["clip", "frame", "uncertainty"])


def suggest_frames(
    sources: PathLike | Iterable[PathLike],
    n: int = 20,
    joints: PathLike | Iterable[PathLike] | None = None,
) -> pd.DataFrame:
    """The `clip` and `frame` of up to n frames, such that every frame looks like one of them.

    Blank frames and copies are never picked. Frames that are labelled in `joints`, by default a
    project's own, count as picked already, so the new ones fill the gaps between them.
    """
    if n < 1:
        raise ValueError(f"n must be at least 1; got {n}.")
    sources = as_paths(sources)
    given = as_paths(joints or []) or [
        path for path in sources if is_project(path) and any(path.rglob("CollectedData*.csv"))
    ]
    files = joints_files(given)
    clips = find_clips(sources, [*files, *(file.with_suffix(".h5") for file in files)])
    done = []
    with suppress(NoLabelsError):
        done = match_labels(read_all(files, given)[1], clips, quiet=True)
    labelled = {(clip.name, frame) for clip in done for frame in clip.labels}
    known = [convert(frame, THUMBNAIL, grey=True) for clip in done for frame in clip.frames()]
    found: dict[tuple[str, int], np.ndarray] = {}
    broken = []
    for clip, path in clips.items():
        try:
            found |= _thumbnails(clip, path, max(CANDIDATES // len(clips), n))
        except ValueError as error:
            broken.append(error)
    if len(broken) == len(clips):
        raise broken[0]
    for problem in broken:
        warnings.warn(f"Left out a clip: {problem}", stacklevel=2)
    places = [
        place for place, small in found.items() if place not in labelled and np.ptp(small) > 1
    ]
    places = [places[i] for i in thin(len(places), max(CANDIDATES, n))]
    chosen = _cover([found[place] for place in places], known, n)
    return pd.DataFrame([places[i] for i in sorted(chosen)], columns=["clip", "frame"])


def _thumbnails(clip: str, path: Path, count: int) -> dict[tuple[str, int], np.ndarray]:
    """At least `count` evenly spaced frames of a clip, if it has so many."""
    numbers = range(0, 2**62, max(1, video_info(path).n_frames // count))
    frames = read_video(path, THUMBNAIL, grey=True, select=numbers)
    return {(clip, number): frame for number, frame in zip(numbers, frames, strict=False)}


def _cover(pictures: list[np.ndarray], known: list[np.ndarray], n: int) -> list[int]:
    """Add in turn the picture that brings all the pictures nearest to a chosen or known one."""
    if not pictures:
        return []
    points = np.reshape([*pictures, *known], (len(pictures) + len(known), -1)).astype(float)
    squares, count = np.square(points).sum(axis=1), len(pictures)
    distances = np.sqrt(squares[:, None] + squares[:count] - 2 * points @ points[:count].T)
    nearest = distances[count:].min(axis=0, initial=distances.max() + 1)
    chosen: list[int] = []
    while len(chosen) < n and nearest.any():
        chosen.append(int(np.minimum(distances[:count], nearest).sum(axis=1).argmin()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return chosen
