"""Take in frames one at a time, and keep only what training needs of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from posegp._arrays import thin
from posegp._checks import check_groups, list_rows
from posegp.features.frames import check_frames, resize, to_bytes, to_grey
from posegp.features.masks import as_masks
from posegp.tracking.views import SIDE, frame_size

MOST_FRAMES = 10_000  # labelled frames beyond this are thinned


def each_frame(frames: Iterable[Any], masks: bool) -> Iterator[np.ndarray]:
    """Yield checked uint8 frames, grey or RGB, from any iterable. Masks come as 0 and 255."""
    if isinstance(frames, np.ndarray) and frames.dtype != object:
        check_frames(frames[:1])
    elif isinstance(frames, str) or not isinstance(frames, Iterable):
        raise ValueError(f"Expected frames, got {frames!r}. To read a file, use read_video(path).")
    for number, frame in enumerate(frames):
        try:
            stack = check_frames(np.asarray(frame)[None])
        except ValueError:
            raise ValueError(
                f"Frame {number}, of shape {np.shape(frame)}, is not an image (H, W) or (H, W, 3) "
                "of finite numbers. Drop or replace it."
            ) from None
        if masks:
            stack = as_masks(stack[..., :3] if stack.ndim == 4 else stack, allow_empty=True)
        yield to_bytes(stack[0])


def is_blank(frame: np.ndarray, mask: bool) -> bool:
    """Whether a frame is all one colour, which for a mask means that it shows nobody."""
    if mask:
        return bool(frame.min() == frame.max())
    step = min(frame.shape[:2]) // SIDE + 1
    return bool(cv2.meanStdDev(frame[::step, ::step])[1].max() < 0.75)


def with_colour(frame: np.ndarray, colour: bool) -> np.ndarray:
    """The frame as RGB, or as grey."""
    if colour and frame.ndim == 2:
        return cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB)
    return frame if colour else to_grey(frame)


def _check_joints(joints: Any) -> np.ndarray:
    joints = np.array(joints, dtype=float)
    if joints.ndim != 3 or joints.shape[2] not in (2, 3):
        raise ValueError(f"joints must have shape (N, J, 2) or (N, J, 3), got {joints.shape}.")
    if len(bad := np.flatnonzero(np.isinf(joints).any(axis=(1, 2)))):
        raise ValueError(f"joints holds infinity in {list_rows(bad)}. Mark a gap with NaN.")
    joints[np.isnan(joints).any(axis=2)] = np.nan
    return joints


def check_clips(groups: Any, n_frames: int) -> np.ndarray:
    """Each frame's clip as 0, 1, ..."""
    if np.shape(groups) != (n_frames,):
        raise ValueError(
            f"groups must name the clip of each of {n_frames} frames; got shape {np.shape(groups)}."
        )
    return np.asarray(check_groups(groups, n_frames))


def _check_times(times: Any, clips: np.ndarray) -> np.ndarray:
    if times is None:
        order = np.argsort(clips, kind="stable")
        return np.argsort(order) - np.searchsorted(clips[order], clips)
    times = np.asarray(times)
    if times.shape != clips.shape or times.dtype.kind not in "iuf" or (times % 1 != 0).any():
        raise ValueError(f"times must hold a whole frame number for each of {len(clips)} frames.")
    if len(np.unique(np.column_stack([clips, times]), axis=0)) < len(times):
        raise ValueError("times repeats a frame number within a clip. Pass each clip in groups.")
    return times.astype(int)


@dataclass(frozen=True, eq=False)
class Labelled:
    """Shrunken labelled frames, in order of clip and time.

    Attributes:
        frames: N images, all grey or all RGB.
        joints: (N, J, 2) in shares of the frames' width and height, or (N, J, 3).
        units: (N, 1, 2 or 3) what turns a difference of `joints` back into the user's units.
        rows, clips, times: (N,) each image's row in the input, its clip and its frame number.
        aspects: the widths over the heights of the frames as they came.
    """

    frames: list[np.ndarray]
    joints: np.ndarray
    units: np.ndarray
    rows: np.ndarray
    clips: np.ndarray
    times: np.ndarray
    aspects: list[float]


def read_labelled(
    frames: Iterable[Any], joints: Any, groups: Any, times: Any, masks: bool
) -> Labelled:
    """Go through the frames once, skipping the unlabelled and the blank."""
    joints = _check_joints(joints)
    clips = check_clips(np.zeros(len(joints)) if groups is None else groups, len(joints))
    times = _check_times(times, clips)
    labelled = np.flatnonzero(np.isfinite(joints).any(axis=(1, 2)))
    wanted = set(labelled[thin(len(labelled), MOST_FRAMES)].tolist())
    flat = joints.shape[2] == 2
    spans = np.nanmax(joints[labelled], axis=1) - np.nanmin(joints[labelled], axis=1)
    span = np.median(spans.max(axis=1)) if flat and wanted else 0

    kept, units, count = {}, np.ones((len(joints), 1, joints.shape[2])), 0
    for row, frame in enumerate(each_frame(frames, masks)):
        count += 1
        if row in wanted and not is_blank(frame, masks):
            size = units[row, 0, :2] = frame_size(frame)
            # Halve while the figure, taken as at least a third of the frame, still fills a window.
            shrink = 2 ** int(np.log2(max(span, size.min() / (3 if flat else 2), SIDE) / SIDE))
            shape = np.maximum(size[::-1] // shrink, 1).tolist()
            # Copy, since a reader may fill the same buffer again.
            kept[row] = frame.copy() if shrink == 1 else resize(frame, tuple(shape))
    if count != len(joints):
        raise ValueError(
            f"There are {count} frames but {len(joints)} rows of joints. "
            "Give one row for each frame, with NaN where it is unlabelled."
        )
    if len(kept) < 2:
        raise ValueError(
            f"Training needs at least 2 labelled frames that are not blank, and got {len(kept)}."
        )
    rows = np.array(sorted(kept, key=lambda row: (clips[row], times[row])))
    aspects = np.unique(units[rows, 0, 0] / units[rows, 0, 1]).tolist()
    colour = any(frame.ndim == 3 for frame in kept.values())
    images = [with_colour(kept[row], colour) for row in rows]
    joints, units = joints[rows], units[rows] if flat else np.ones((len(rows), 1, 3))
    if flat:
        if np.nanmax(np.abs(joints)) <= 1.5:
            raise ValueError("The joints look like shares of the frame. Give them in pixels.")
        joints = (joints + 0.5) / units
        if np.sum(np.abs(joints - 0.5) > 0.5) > 0.3 * np.isfinite(joints).sum():
            raise ValueError(
                "Much of the labelling lies outside the frames. 2D joints must be x, y in the "
                "pixels of the frames given: were the frames resized?"
            )
    return Labelled(images, joints, units, rows, clips[rows], times[rows], aspects)
