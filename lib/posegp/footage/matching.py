"""Find the clip that each label belongs to. Nothing is paired without evidence."""

import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path, PureWindowsPath

from posegp.datasets.labels import Label, fold
from posegp.datasets.names import has_hash, split_frame_name, without_hashes
from posegp.datasets.video import image_files
from posegp.footage.pictures import LabelledClip, find_image, pair
from posegp.footage.project import read_crops
from posegp.footage.sources import FRAMES, say_left_out


def match_labels(
    labels: list[Label], clips: dict[str, Path], quiet: bool = False
) -> list[LabelledClip]:
    """The clips that have labels. Unless `quiet`, clips or labels without a partner are named."""
    owners = _Owners(labels, clips)
    matched: dict[str, list[Label]] = {name: [] for name in clips}
    unused: dict[str, Label] = {}
    for label in labels:
        if (name := owners.of(label)) in clips:
            matched[name].append(label)
        else:
            unused.setdefault(name, label)
    for name, own in matched.items():
        _refuse_namesakes(name, own)
    if not quiet:
        _name_the_unpaired(labels[0], list(unused), matched)
    crops = cache(read_crops)
    return [pair(name, clips[name], own, crops) for name, own in matched.items() if own]


def _name_the_unpaired(first: Label, unused: list[str], matched: dict[str, list[Label]]) -> None:
    unlabelled = [name for name, own in matched.items() if not own]
    if len(unlabelled) == len(matched):
        image = find_image(first)
        advice = "A clip is named after its file or folder"
        if first.image:
            advice += (
                f": give that clip, or the images' folder{f' {image.parent}' if image else ''}"
            )
        raise ValueError(
            f"{first.where}: the labels are for the clips {_some(unused)}, but the "
            f"sources are {_some(unlabelled)}. {advice}."
        )
    say_left_out("labels whose clip was not given", unused)
    say_left_out("clips that have no labels", unlabelled)


def _refuse_namesakes(name: str, labels: list[Label]) -> None:
    """A file that labels day1/cam1 and day2/cam1 labels two clips, of which a source is one."""
    first: dict[Path, PureWindowsPath] = {}
    for label in labels:
        path = PureWindowsPath(label.image).parent if label.image else PureWindowsPath(label.clip)
        if path.parent.name and not find_image(label):
            other = first.setdefault(label.file, path)
            if fold(other.parent.name) != fold(path.parent.name):
                raise ValueError(
                    f"{label.where}: {other.as_posix()} and {path.as_posix()} both match the "
                    f"source {name}. Give each clip a name of its own."
                )


class _Owners:
    """Weighs what a label's clip, image and joints file say about the clip that it is from."""

    def __init__(self, labels: list[Label], clips: dict[str, Path]) -> None:
        self.clips = clips
        self.names = {
            fold(spelling): name
            for name, path in clips.items()
            if "/" not in name  # which shares its file's name with another clip
            for spelling in (path.name, path.name.replace(".", "_"))
        } | {fold(name): name for name in clips}
        files = {name: image_files(path) for name, path in clips.items()}
        self.videos = {name for name in clips if files[name] is None}
        self.holders: dict[str, list[str]] = defaultdict(list)  # by an image's folded name
        for name, found in files.items():
            for key in {fold(file.name) for file in found or ()}:
                self.holders[key].append(name)
        images = [label.frame for label in labels if isinstance(label.frame, str)]
        self.plain = dict(zip(images, without_hashes(images), strict=True))
        unnamed = {label.file for label in labels if not label.clip}
        self.by_file = {file: self.names.get(fold(file.stem)) for file in unnamed}

    def of(self, label: Label) -> str:
        """The label's clip: a source's name, or the name of a clip that is not among them."""
        if "/" in label.clip and os.path.exists(path := label.file.parent / label.clip):
            same = (name for name, own in self.clips.items() if own.samefile(path))
            return next(same, f"{label.clip} (another file)")
        named = self.names.get(fold(label.clip)) or self.names.get(
            fold(PureWindowsPath(label.clip).name)
        )
        if isinstance(label.frame, int):
            return named or label.clip or self._by_file(label)
        plain = self.plain[label.frame]
        hashed = plain != label.frame or has_hash(plain)
        prefix = split_frame_name(plain)[0]
        pointed = self.names.get(fold(prefix))
        if named in self.videos and prefix and pointed != named and not find_image(label):
            raise ValueError(
                f"{label.where}: {label.frame!r} is filed under {named} but named after "
                f"{prefix}. Give the folder of labelled images as the source."
            )
        if named:
            return named
        holders = self.holders.get(fold(label.frame), [])
        if len(holders) > 1 and (image := find_image(label)):
            holders = [name for name in holders if self.clips[name].samefile(image.parent)]
        # Every clip has its img001.png, so such a name is evidence only where no folder is given.
        if len(holders) == 1 and (hashed or not label.clip or self._is_in(label, holders[0])):
            return holders[0]
        if hashed and not (pointed and find_image(label)):
            if len(holders) > 1 or not self.holders:
                raise ValueError(
                    f"{label.where}: {label.frame!r} holds a hash, so it names no frame of a "
                    "video. Give the folder of labelled images as the source."
                )
            return label.clip or label.frame
        if pointed or label.clip:
            return pointed or label.clip
        return prefix if prefix and not self.holders else self._by_file(label)

    def _is_in(self, label: Label, clip: str) -> bool:
        """Whether the label's path leads into this folder, as it may through a link."""
        return (image := find_image(label)) is not None and self.clips[clip].samefile(image.parent)

    def _by_file(self, label: Label) -> str:
        """The clip of a label that names none."""
        # DeepLabCut names its predictions after the video and the network.
        if match := re.match(r"(.+?)(DLC|DeepCut)_", label.file.stem):
            return self.names.get(fold(match[1]), match[1])
        if (folder := label.file.absolute().parent).parent.name == FRAMES:
            return self.names.get(fold(folder.name), folder.name)
        if name := self.by_file[label.file]:
            return name
        if len(self.clips) > 1 or any(self.by_file.values()):
            raise ValueError(
                f"{label.where} does not say which clip it belongs to. Fill in a `clip` column, "
                "name the file after its clip, or give a single source."
            )
        return next(iter(self.clips))


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
