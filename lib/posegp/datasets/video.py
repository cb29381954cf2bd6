"""Read video files, stacks of images and image folders, one frame at a time."""

import os
import warnings
from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from posegp.datasets import images
from posegp.datasets.decoding import DEFAULT_FPS, Pending, VideoInfo, decode, read_header


def video_info(path: str | os.PathLike[str]) -> VideoInfo:
    """The claimed length, frame rate and pixel shape of a video file, stack or image folder."""
    path = Path(path)
    if (files := image_files(path)) is not None:
        return VideoInfo(len(files), DEFAULT_FPS)
    if images.is_stack(path):
        return VideoInfo(sum(1 for _ in images.pages(path)), DEFAULT_FPS)
    return read_header(path)


def image_files(path: Path) -> list[Path] | None:
    """The images that make up a source, or None if it is a video file or a stack."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist. Give a video file or a folder of images.")
    if path.is_dir():
        return images.list_images(path)
    return [path] if path.suffix.lower() in images.SUFFIXES and not images.is_stack(path) else None


def read_video(
    path: str | os.PathLike[str],
    size: tuple[int, int] | None = None,
    grey: bool = False,
    select: Container[int] | None = None,
    strict: bool = False,
) -> Iterator[np.ndarray]:
    """Yield the frames of a video file or image folder, upright, as (H, W, 3) uint8 RGB.

    A damaged frame comes out black, so that later frames keep their numbers, and a file cut short
    gives the frames that it has. Either brings one warning.

    Args:
        path: a video file, a TIFF stack, or a folder of images, which are taken in natural order.
        size: resize to this (width, height).
        grey: yield (H, W) grey frames.
        select: yield only the frames with these numbers, counted from 0.
        strict: make a damaged frame an error.
    """
    return (images.convert(frame, size, grey) for _, frame in read_timed(path, select, strict))


def read_timed(
    path: str | os.PathLike[str], select: Container[int] | None = None, strict: bool = False
) -> Iterator[tuple[float, np.ndarray]]:
    """As `read_video`, but yield (seconds since the first frame, frame). Images have NaN."""
    path = Path(path)
    source: Iterator[Pending]
    if (files := image_files(path)) is not None:
        source = ((np.nan, partial(_load, partial(images.read_image, file))) for file in files)
    elif images.is_stack(path):
        source = ((np.nan, partial(_load, page)) for page in images.pages(path))
    else:
        source = decode(path)
    return _fill_gaps(path, source, select, strict)


def _fill_gaps(
    path: Path, source: Iterator[Pending], select: Container[int] | None, strict: bool
) -> Iterator[tuple[float, np.ndarray]]:
    """Yield the selected frames, with black ones of their neighbours' size for the damaged."""
    shape = None
    n_damaged = first_damaged = 0
    owed: list[float] = []
    for number, (seconds, load) in enumerate(source):
        if select is not None and number not in select:
            continue
        frame = load()
        if frame is None and strict:
            files = image_files(path)
            raise ValueError(f"{files[number] if files else path} is damaged (frame {number}).")
        if frame is None:
            first_damaged = first_damaged if n_damaged else number
            n_damaged += 1
            owed.append(seconds)
        else:
            shape = frame.shape
        if shape is not None:
            yield from ((time, np.zeros(shape, np.uint8)) for time in owed)
            owed = []
        if frame is not None:
            yield seconds, frame
    if owed:
        raise ValueError(f"{path} is damaged: none of the frames asked for can be decoded.")
    if n_damaged:
        warnings.warn(
            f"{path}: {n_damaged} damaged frame(s) were read as black, the first being frame "
            f"{first_damaged}.",
            stacklevel=2,
        )


def _load(read: Callable[[], np.ndarray]) -> np.ndarray | None:
    try:
        return read()
    except images.DamagedImageError:
        return None
