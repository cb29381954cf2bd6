"""Decode video files with FFmpeg: frames, their times, and what the header claims."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from posegp.datasets.limits import MAX_PIXELS, check_limit

DEFAULT_FPS = 30.0

# FFmpeg also opens playlists, which name other files and addresses. Only containers are let in.
_CONTAINERS = (
    "asf,avi,dv,flv,gif,h264,hevc,ivf,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg,rm,"
    "yuv4mpegpipe"
)

# A frame's time, and a call that turns it into RGB, or gives None if it is damaged.
Pending = tuple[float, Callable[[], np.ndarray | None]]


class NoPicturesError(ValueError):
    """A sound file or a photo, which opens but holds no video."""


@dataclass(frozen=True)
class VideoInfo:
    """What a header claims. `n_frames` is 0 if unknown and may be wrong: only decoding counts.

    `pixel_aspect` is the width over the height at which a pixel of the upright frame is shown.
    """

    n_frames: int
    fps: float
    pixel_aspect: Fraction = Fraction(1)


@contextmanager
def open_stream(path: Path) -> Iterator[av.VideoStream]:
    """A file's first video stream."""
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
        streams = [
            stream
            for stream in container.streams.video
            if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic
        ]
        is_photo = container.metadata.get("major_brand") in ("avif", "heic", "heix", "mif1")
        if is_photo or not streams:
            raise NoPicturesError(f"{path} holds no video that can be decoded.")
        stream = streams[0]
        check_limit(path, stream.width * stream.height, MAX_PIXELS, "pixels in a frame")
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        yield stream


def is_video(path: Path, or_broken: bool = False) -> bool:
    """Whether the decoder finds a video in a file.

    With `or_broken`, a file that does not open counts if FFmpeg knows its extension as a video's.
    """
    try:
        with open_stream(path):
            return True
    except NoPicturesError:
        return False
    except (ValueError, OSError):
        formats = map(av.ContainerFormat, _CONTAINERS.split(","))
        return or_broken and any(path.suffix[1:].lower() in f.extensions for f in formats)


def read_header(path: Path) -> VideoInfo:
    """What a video file claims of itself."""
    with open_stream(path) as stream:
        n_frames, fps, _ = _claims(stream)
        aspect = Fraction(stream.sample_aspect_ratio or 1)
        first = (
            next((frame for _, frame in _frames(stream) if frame), None) if aspect != 1 else None
        )
        is_turned = first is not None and round(first.rotation / 90) % 2
        return VideoInfo(n_frames, fps, 1 / aspect if is_turned else aspect)


def is_cut_short(n_decoded: int, n_claimed: int) -> bool:
    """Whether many frames are missing. A claim worked out from the duration is only rough."""
    return n_decoded < 0.95 * n_claimed - 2


def _claims(stream: av.VideoStream) -> tuple[int, float, float]:
    """The number of frames, their rate, and the seconds that they last; 0 where unknown."""
    container, tick = stream.container, float(stream.time_base or 0)
    # A bare stream's average rate is made up.
    is_bare = container.format.flags & av.format.Flags.no_timestamps.value  # type: ignore[operator]
    rate = stream.codec_context.framerate if is_bare else stream.average_rate
    fps = float(rate or stream.guessed_rate or DEFAULT_FPS)
    tag = re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d\.\d+)", stream.metadata.get("DURATION", ""))
    if container.format.name == "avi":  # it counts ticks, and may leave some without a frame
        seconds = stream.frames * tick
    elif stream.duration:
        seconds = stream.duration * tick
    elif tag:  # Matroska notes when each stream ends
        seconds = float(np.dot([3600, 60, 1], np.array(tag.groups(), float)))
        seconds -= (stream.start_time or 0) * tick
    elif len(container.streams) == 1:  # otherwise this may be the length of the sound
        seconds = (getattr(container, "duration", None) or 0) / av.time_base
        seconds -= (stream.start_time or 0) * tick
    else:
        seconds = 0
    n_frames = max(0, round(seconds * fps))  # a trimmed MP4 holds more frames than it shows
    return min(n_frames or stream.frames, stream.frames or n_frames), fps, seconds


def decode(path: Path) -> Iterator[Pending]:
    """Each frame of a video file, with its time in seconds since the first."""
    reformatter = VideoReformatter()  # shared, as setting one up costs more than using it
    with open_stream(path) as stream:
        claimed, fps, duration = _claims(stream)
        count, seconds, tick, origin = 0, -1 / fps, float(stream.time_base or 0), None
        for stamp, frame in _frames(stream):
            if stamp is None:  # as in a bare stream
                seconds += 1 / fps
            else:
                if origin is None or stamp * tick - origin <= seconds:  # joined files start again
                    origin = stamp * tick - (seconds + 1 / fps)
                seconds = stamp * tick - origin
            count += 1
            yield seconds, partial(_upright, frame, reformatter)
    if not count:
        raise ValueError(
            f"{path} has no frame that can be decoded: it is empty, damaged, or past the limit of "
            f"{MAX_PIXELS:,} pixels in a frame."
        )
    ends_early = count < claimed and seconds + 1.75 / fps < duration
    if ends_early or is_cut_short(count, claimed):
        warnings.warn(
            f"{path} holds {count} frames but its header promises {claimed}: it may be cut short.",
            stacklevel=2,
        )


def _frames(stream: av.VideoStream) -> Iterator[tuple[int | None, av.VideoFrame | None]]:
    """Time stamps and frames in the order shown, with None for a damaged frame before the end."""
    lost: list[int | None] = []  # the time stamps of packets that did not decode
    for packet in packets(stream):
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


def packets(stream: av.VideoStream) -> Iterator[av.Packet | None]:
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
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # It shows the pixel (x, y) at (a x + c y, b x + d y), which may turn and mirror.
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            rgb, a, d = rgb.swapaxes(0, 1), c, b
        rgb = rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(rgb)
