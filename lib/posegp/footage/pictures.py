"""Give each label of one clip its picture: the labelled image if it is there, or else a frame."""

import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from posegp.datasets.images import image_size, is_stack, read_image
from posegp.datasets.joints import refuse_duplicate
from posegp.datasets.labels import Label, fold
from posegp.datasets.names import has_hash, numbers_in, split_frame_name
from posegp.datasets.video import image_files, read_video
from posegp.footage.project import Box, sought_frames
from posegp.footage.sources import FRAMES


@dataclass(frozen=True)
class LabelledClip:
    """A clip with its labels by frame number, in rising order.

    Attributes:
        saved: by frame number, the labelled images that stand in for the clip's own frames.
        corners: the (x, y) in the frame of each such image that is a crop of it.
    """

    name: str
    path: Path
    labels: dict[int, Label]
    saved: dict[int, Path] = field(default_factory=dict)
    corners: dict[int, tuple[int, int]] = field(default_factory=dict)

    def times(self) -> list[int]:
        """The labelled frames' places in the footage, which images may carry in their names."""
        files = image_files(self.path) or []
        if max(self.labels) >= len(files):
            return list(self.labels)
        return numbers_in([files[number].name for number in self.labels]) or list(self.labels)

    def frames(self) -> Iterator[np.ndarray]:
        """Decode the labelled frames, and stop after the last."""
        needed = {n for n in self.labels if n not in self.saved or n in self.corners}
        decoded = read_video(self.path, select=needed, strict=True)
        for number, label in self.labels.items():
            frame = next(decoded, None) if number in needed else read_image(self.saved[number])
            if frame is None:
                raise ValueError(
                    f"{label.where}: frame {number} is past the end of {self.path}. Frames are "
                    "counted from 0."
                )
            if number in self.corners:
                (x, y), crop = self.corners[number], read_image(self.saved[number])
                frame[y : y + crop.shape[0], x : x + crop.shape[1]] = crop
            elif label.size not in (None, _size(frame)):
                raise ValueError(
                    f"{label.where} was labelled at {label.size} pixels, but the frame in "
                    f"{self.path} is {_size(frame)}. Give the footage that was labelled."
                )
            yield frame


def find_image(label: Label) -> Path | None:
    """The image that a label names, if it lies at that path from the joints file or above it.

    Projects move between computers, so leading folders of the path may be passed over.
    """
    if not label.image:
        return None
    parts = [part for part in PureWindowsPath(label.image).parts if part.strip("\\/") == part]
    if len(parts) == 1 and label.clip:
        parts.insert(0, label.clip)
    bases = label.file.absolute().parents[: 3 if len(parts) > 1 else 1]
    tails = (parts[start:] for start in range(max(len(parts) - 1, 1)))
    paths = (base.joinpath(*tail) for tail in tails for base in bases)
    return next(filter(os.path.isfile, paths), None)


def pair(
    name: str, path: Path, labels: list[Label], crops: Callable[[Path], dict[str, Box]]
) -> LabelledClip:
    """Find the pictures of one clip's labels. `crops` gives those of a joints file's project."""

    def boxes(label: Label) -> list[Box]:
        found = crops(label.file) if label.image else {}
        return [found[key] for key in (fold(name), "") if key in found]

    if image_files(path) is None and any(_number(label) is None for label in labels):
        path = _folder_instead(path, labels)
    files = image_files(path)
    clip = LabelledClip(name, path, {})
    if files is None:
        _pair_with_video(clip, labels, boxes)
    else:
        _pair_with_images(clip, labels, files, boxes)
    return replace(clip, labels=dict(sorted(clip.labels.items())))


def _pair_with_images(
    clip: LabelledClip, labels: list[Label], files: list[Path], boxes: Callable[[Label], list[Box]]
) -> None:
    exact = {file.name: number for number, file in enumerate(files)}
    positions = {fold(name): number for name, number in exact.items()} | exact
    for label in labels:
        number = label.frame
        if isinstance(number, str):
            found, image = positions.get(number, positions.get(fold(number))), find_image(label)
            if found is None:
                advice = f"Give {image.parent} as the source" if image else "Put it back"
                raise ValueError(
                    f"{label.where}: there is no image {number!r} in {clip.path}. {advice}, or "
                    "remove the label."
                )
            number = found
            if image and not image.samefile(files[number]):
                clip.saved[number] = image
        refuse_duplicate(clip.labels.setdefault(number, label), label)
    number, label = next(iter(clip.labels.items()))
    sizes = {(x2 - x1, y2 - y1) for x1, x2, y1, y2 in boxes(label) if x1 or y1}
    if sizes and _size(read_image(files[number])) in sizes:
        warnings.warn(
            f"The images in {clip.path} are crops of their video, so the model will suit only "
            "footage that is cropped alike. To learn whole frames, give the video as the source.",
            stacklevel=2,
        )


def _pair_with_video(
    clip: LabelledClip, labels: list[Label], boxes: Callable[[Label], list[Box]]
) -> None:
    whole = _size(next(read_video(clip.path))) if any(x.image for x in labels) else (0, 0)
    pairs = [(label, _number(label) or 0, find_image(label)) for label in labels]
    corners = [_corner(label, image, whole, boxes(label), clip.path) for label, _, image in pairs]
    extracted = [
        (label, number, image)
        for (label, number, image), corner in zip(pairs, corners, strict=True)
        if FRAMES in PureWindowsPath(label.image).parts and (image is None or corner)
    ]
    reached = {}
    if extracted and not is_stack(clip.path):
        reached = sought_frames(clip.path, [number for _, number, _ in extracted])
    if unseen := [label for label, _, image in extracted if not image and not boxes(label)]:
        warnings.warn(
            f"{unseen[0].where}: {len(unseen)} labelled image(s) are not there, so whole frames of "
            f"{clip.path} stand in. If the images were cropped, the labels are misplaced: keep the "
            "file in its project.",
            stacklevel=2,
        )
    for (label, number, image), corner in zip(pairs, corners, strict=True):
        number = reached.get(number, number) if label.image else number
        if image:
            clip.saved[number] = image
        if corner:
            clip.corners[number] = corner
            label = replace(label, joints=label.joints + corner)
        refuse_duplicate(clip.labels.setdefault(number, label), label)


def _number(label: Label) -> int | None:
    if isinstance(label.frame, int):
        return label.frame
    return None if has_hash(label.frame) else split_frame_name(label.frame)[1]


def _folder_instead(video: Path, labels: list[Label]) -> Path:
    """The folder of a video's labelled images, whose names do not all hold a frame number."""
    found = [image for label in labels if (image := find_image(label))]
    if len(found) < len(labels):
        label = next(label for label in labels if _number(label) is None)
        raise ValueError(
            f"{label.where}: {label.frame!r} holds no frame number of {video}. Give the folder of "
            "labelled images as the source."
        )
    whole = _size(next(read_video(video)))
    for label, image in zip(labels, found, strict=True):
        _corner(label, image, whole, [], video)  # refuses an image of another size
    return found[0].parent


def _corner(
    label: Label, image: Path | None, whole: tuple[int, int], boxes: list[Box], video: Path
) -> tuple[int, int] | None:
    """Where a cropped image lies in a frame of the `whole` size. None if it is not cropped."""
    crops = {
        (min(x2, whole[0]) - x1, min(y2, whole[1]) - y1): (x1, y1) for x1, x2, y1, y2 in boxes[::-1]
    }
    if image is None:
        if set(crops) - {whole}:
            raise ValueError(
                f"{label.where}: the project's config.yaml crops {video.name}, and {label.image} "
                "is not there to show whether it was cropped. Put the labelled images back."
            )
        return None
    if (size := image_size(image)) == whole:
        return None
    if size not in crops or min(crops[size]) < 0 or label.joints.shape[1] != 2:
        raise ValueError(
            f"{label.where}: {image} is {size} pixels but {video} is {whole}, and no config.yaml "
            f"gives that crop. Give {image.parent} as the source, and crop new footage alike."
        )
    return crops[size]


def _size(frame: np.ndarray) -> tuple[int, int]:
    return frame.shape[1], frame.shape[0]
