"""Pair the labels in a joints file with frames of the clips."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from posegp.datasets.joints import refuse_duplicate
from posegp.datasets.labels import Label, fold
from posegp.datasets.video import image_files, read_video


@dataclass(frozen=True)
class LabelledClip:
    """A clip with its labels by frame number, in rising order."""

    name: str
    path: Path
    labels: dict[int, Label]

    def times(self) -> list[int]:
        """The labelled frames' places in the footage."""
        # DeepLabCut extracts scattered frames, and puts each one's number in its name.
        found = [re.fullmatch(r"img([0-9]{1,9})\.png", str(x.frame)) for x in self.labels.values()]
        numbers = sorted({int(match[1]) for match in found if match})
        return numbers if len(numbers) == len(found) else list(self.labels)

    def frames(self) -> Iterator[np.ndarray]:
        """Decode the labelled frames, and stop after the last."""
        frames = read_video(self.path, select=self.labels, strict=True)
        for number, label in self.labels.items():
            if (frame := next(frames, None)) is None:
                raise ValueError(
                    f"{label.where}: frame {number} is past the end of {self.path}. Frames are "
                    "counted from 0."
                )
            height, width = frame.shape[:2]
            if label.size not in (None, (width, height)):
                raise ValueError(
                    f"{label.where} was labelled at {label.size} pixels, but the frame in "
                    f"{self.path} is {width, height}. Give the footage that was labelled."
                )
            yield frame


def match_labels(labels: list[Label], clips: dict[str, Path]) -> list[LabelledClip]:
    """The clips that have labels. Clips or labels without a partner bring a warning."""
    by_clip: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        by_clip[fold(label.clip)].append(label)
    names = {fold(path.name): name for name, path in clips.items()} | {fold(n): n for n in clips}
    positions = {name: _positions(path) for name, path in clips.items()}

    matched: dict[str, dict[int, Label]] = {name: {} for name in clips}
    unused = []
    for key, group in by_clip.items():
        name = names.get(key) or names.get(PureWindowsPath(key).name)
        # The folder in an image's path is only a hint, so it may differ from a lone source's name.
        is_loose = not key or isinstance(group[0].frame, str)
        if name is None and is_loose and len(clips) == len(by_clip) == 1:
            name = next(iter(clips))
        if name is None and key:
            unused.append(group[0].clip)
            continue
        for label in group:
            owner = name or _owner(label, positions)
            number = _number(label, clips[owner], positions[owner])
            refuse_duplicate(matched[owner].setdefault(number, label), label)

    unlabelled = [name for name in clips if not matched[name]]
    if len(unlabelled) == len(clips):
        raise ValueError(
            f"{labels[0].where}: the labels are for the clips {_some(unused)}, but the sources are "
            f"{_some(unlabelled)}. A clip is named after its file or folder."
        )
    if unused:
        warnings.warn(f"Left out labels whose clip was not given: {_some(unused)}.", stacklevel=2)
    if unlabelled:
        warnings.warn(f"Left out clips that have no labels: {_some(unlabelled)}.", stacklevel=2)
    return [LabelledClip(n, clips[n], dict(sorted(m.items()))) for n, m in matched.items() if m]


def _positions(path: Path) -> dict[str, int] | None:
    """An image folder's frame numbers by file name, in any letter case. None for a video."""
    if (files := image_files(path)) is None:
        return None
    exact = {file.name: number for number, file in enumerate(files)}
    return {fold(name): number for name, number in exact.items()} | exact


def _owner(label: Label, positions: dict[str, dict[str, int] | None]) -> str:
    """The one folder that holds the image of a label without a clip."""
    owners = [name for name, files in positions.items() if fold(str(label.frame)) in (files or {})]
    if len(owners) != 1:
        raise ValueError(
            f"{label.where} does not say which clip it belongs to. Fill in a `clip` column, or "
            "give a single source."
        )
    return owners[0]


def _number(label: Label, path: Path, positions: dict[str, int] | None) -> int:
    if isinstance(label.frame, int):
        return label.frame
    if positions is not None:
        number = positions.get(label.frame, positions.get(fold(label.frame)))
        if number is None:
            raise ValueError(f"{label.where}: there is no image {label.frame!r} in {path}.")
        return number
    digits = re.findall(r"[0-9]+", PureWindowsPath(label.frame).stem)
    if not digits or len(digits[-1]) > 18:
        raise ValueError(
            f"{label.where}: {label.frame!r} holds no frame number of {path}. Give the folder of "
            "labelled images as the source."
        )
    return int(digits[-1])


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
