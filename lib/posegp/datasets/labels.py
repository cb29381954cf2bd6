"""Labelled joints, whatever kind of file they came from."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np


class NotJointsError(ValueError):
    """A table or JSON file of some other kind."""


@dataclass(frozen=True, eq=False)
class Label:
    """One frame's joints.

    Attributes:
        where: its place in the file, such as "joints.csv, row 7", for messages.
        clip: the video or folder that it belongs to, or "" if the file does not say.
        frame: a number counted from 0, or an image's file name.
        joints: (J, 2) or (J, 3), NaN where unlabelled.
        size: the (width, height) of the labelled image, if the file says.
        image: the labelled image's path as the file gives it, or "".
        file: the joints file.
    """

    where: str
    clip: str
    frame: int | str
    joints: np.ndarray
    size: tuple[int, int] | None = None
    image: str = ""
    file: Path = Path()


def fold(name: str) -> str:
    """A name without its letter case, spacing and Unicode form, for comparing with others."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def split_image_path(text: str) -> tuple[str, str]:
    """The folder's name and the file's name in a path written on any system."""
    path = PureWindowsPath(text)  # takes both kinds of slash
    return path.parent.name, path.name
