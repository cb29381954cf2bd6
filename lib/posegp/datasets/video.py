"""Read video files and image folders, one frame at a time."""

import os
import warnings
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from posegp.datasets import images
from posegp.datasets.limits import MAX_PIXELS, check_limit

SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv")
DEFAULT_FPS = 30.0

# FFmpeg also opens playlists, which name other files and addresses. Only containers are let in.
_CONTAINERS = "asf,avi,dv,flv,gif,h264,hevc,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg"

# A frame's time, and a call that turns it into RGB, or gives None if it is damaged.
_Pending = tuple[float, Callable[[], np.ndarray | None]]


@dataclass(frozen=True)
class VideoInfo:
    """What a header claims. `n_frames` is 0 if unknown and may be wrong: only decoding counts.

    `pixel_aspect` is the width over the height at which a pixel of the upright frame is shown.
    """

    n_frames: int
    fps: float
    pixel_aspect: Fraction = Fraction(1)


def video_info(path: str | os.PathLike[str]) -> VideoInfo:
    """The claimed length and frame rate of a video file or image folder."""
    if (files := image_files(Path(path))) is not None:
        return VideoInfo(len(files), DEFAULT_FPS)
    with _open(Path(path)) as stream:
        claims = _claims(stream)
        if (aspect := stream.sample_aspect_ratio or 1) == 1:
            return claims
        first = next((frame for _, frame in _frames(stream) if frame), None)
        is_turned = first is not None and round(first.rotation / 90) % 2
        return replace(claims, pixel_aspect=1 / Fraction(aspect) if is_turned else Fraction(aspect))


def is_cut_short(n_decoded: int, n_claimed: int) -> bool:
    """Whether frames are missing. A claim worked out from the duration is only roughly right."""
    return n_decoded < 0.95 * n_claimed - 2


def image_files(path: Path) -> list[Path] | None:
    """The images that make up a source, or None if it is a video file."""
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist. Give a video file or a folder of images.")
    if path.is_dir():
        return images.list_images(path)
    return [path] if path.suffix.lower() in images.SUFFIXES else None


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
        path: a video file, or a folder of images, which are taken in natural order.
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
    files = image_files(path)
    source = _decode(path) if files is None else ((np.nan, partial(_load, file)) for file in files)
    return _fill_gaps(path, source, select, strict)


def _fill_gaps(
    path: Path, source: Iterator[_Pending], select: Container[int] | None, strict: bool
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


def _load(file: Path) -> np.ndarray | None:
    try:
        return images.read_image(file)
    except images.DamagedImageError:
        return None


@contextmanager
def _open(path: Path) -> Iterator[av.VideoStream]:
    options = {"format_whitelist": _CONTAINERS, "max_pixels": str(MAX_PIXELS)}
    try:
        container = av.open(str(path.resolve()), options=options, metadata_errors="replace")
    except PermissionError:
        raise
    except av.FFmpegError as error:
        raise ValueError(
            f"{path} is not a video, or is damaged or cut short ({error.strerror})."
        ) from None
    with container:
        streams = [s for s in container.streams.video if s.codec_context is not None]
        if not streams:
            raise ValueError(f"{path} holds no video that can be decoded.")
        stream = streams[0]
        check_limit(path, stream.width * stream.height, MAX_PIXELS, "pixels in a frame")
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        yield stream


def _claims(stream: av.VideoStream) -> VideoInfo:
    fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
    return VideoInfo(max(0, stream.frames or round(_seconds(stream) * fps)), fps)


def _seconds(stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (getattr(stream.container, "duration", None) or 0) / av.time_base


def _decode(path: Path) -> Iterator[_Pending]:
    reformatter = VideoReformatter()  # shared, as setting one up costs more than using it
    count = 0
    with _open(path) as stream:
        claims = _claims(stream)
        claimed, start, seconds = claims.n_frames, None, -1 / claims.fps
        for stamp, frame in _frames(stream):
            count += 1
            stamped = None if stamp is None else float(stamp * (stream.time_base or 0))
            if start is None and stamped is not None:
                start = stamped - (seconds + 1 / claims.fps)
            if stamped is not None and start is not None and stamped - start > seconds:
                seconds = stamped - start
            else:  # a bare stream has no stamps, and a joined one may start them again
                seconds += 1 / claims.fps
            yield seconds, partial(_upright, frame, reformatter)
    if not count:
        raise ValueError(
            f"{path} has no frame that can be decoded: it is empty, damaged, or past the limit of "
            f"{MAX_PIXELS:,} pixels in a frame."
        )
    if is_cut_short(count, claimed):
        warnings.warn(
            f"{path} holds {count} frames but its header promises {claimed}: it may be cut short.",
            stacklevel=2,
        )


def _frames(stream: av.VideoStream) -> Iterator[tuple[int | None, av.VideoFrame | None]]:
    """Time stamps and frames in the order shown, with None for a damaged frame before the end."""
    lost: list[int | None] = []  # the time stamps of packets that did not decode
    for packet in _packets(stream):
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            lost.append(packet.pts if packet else None)
            continue
        for frame in frames:
            # Frames are stored out of order, so a lost one waits for its place.
            later = [t for t in lost if t is not None and frame.pts is not None and t > frame.pts]
            yield from ((t, None) for t in lost if t not in later)
            lost = list(later)
            yield frame.pts, frame


def _packets(stream: av.VideoStream) -> Iterator[av.Packet | None]:
    """The packets up to the end or to a break in the file, then None, which drains the decoder."""
    try:
        yield from (packet for packet in stream.container.demux(stream) if packet.size)  # type: ignore[attr-defined]
    except (av.FFmpegError, IndexError):
        warnings.warn(f"{stream.container.name} breaks off before its end.", stacklevel=2)
    yield None


def _upright(frame: av.VideoFrame | None, reformatter: VideoReformatter) -> np.ndarray | None:
    if frame is None:
        return None
    rgb = reformatter.reformat(frame, format="rgb24").to_ndarray()
    return np.ascontiguousarray(np.rot90(rgb, round(frame.rotation / 90)))
