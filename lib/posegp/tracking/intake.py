"""Take in frames one at a time, and keep only what training needs of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from posegp._arrays import thin
from posegp._checks import check_groups, list_rows
from posegp.features.frames import check_frames, resize, to_bytes, to_grey
from posegp.features.masks import as_masks
from posegp.tracking.doubts import repeated
from posegp.tracking.views import SIDE, frame_size

MOST_FRAMES = 10_000  # labelled frames beyond this are thinned
ROOM = 500 * 2**20  # bytes for all of them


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


def glance(frame: np.ndarray) -> np.ndarray:
    """A frame as 24 x 24 grey levels: enough to tell a repeat, or a cut."""
    return to_grey(resize(frame, (24, 24))).ravel().astype(np.float32)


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


def check_times(times: Any, clips: np.ndarray) -> np.ndarray:
    if times is None:
        order = np.argsort(clips, kind="stable")
        return np.argsort(order) - np.searchsorted(clips[order], clips)
    times = np.asarray(times)
    if times.shape != clips.shape or times.dtype.kind not in "iuf" or (times % 1 != 0).any():
        raise ValueError(f"times must hold a whole frame number for each of {len(clips)} frames.")
    if len(np.unique(np.column_stack([clips, times]), axis=0)) < len(times):
        raise ValueError("times repeats a frame number within a clip. Pass each clip in groups.")
    return times.astype(int)


class Album(Sequence):
    """Images that fit in `ROOM`: one too large for its share is a JPEG, shrunk if need be."""

    def __init__(self, packed: list[np.ndarray], colour: bool) -> None:
        self.packed, self.colour = packed, colour

    @staticmethod
    def pack(image: np.ndarray, allowance: int) -> np.ndarray:
        packed = image.copy()  # since a reader may fill the same buffer again
        while packed.nbytes > allowance:
            packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].ravel()
            if packed.nbytes > allowance:
                image = cv2.resize(image, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
        return packed

    def __len__(self) -> int:
        return len(self.packed)

    def __getitem__(self, row: Any) -> Any:
        kept = self.packed[row]
        image = cv2.imdecode(kept, cv2.IMREAD_UNCHANGED) if kept.ndim == 1 else kept
        return with_colour(image, self.colour)


@dataclass(frozen=True, eq=False)
class Labelled:
    """Shrunken labelled frames, in order of clip and time.

    Attributes:
        frames: N images, all grey or all RGB.
        joints: (N, J, 2) in shares of the frames' width and height, or (N, J, 3).
        sizes: (N, 2) the widths and heights of the frames as they came.
        rows, clips, times: (N,) each image's row in the input, its clip and its frame number.
        glances: (N, 576) each frame's `glance`.
        misplaced: (K, 2) the row and joint of each label that was no place in its frame.
    """

    frames: Album
    joints: np.ndarray
    sizes: np.ndarray
    rows: np.ndarray
    clips: np.ndarray
    times: np.ndarray
    glances: np.ndarray
    misplaced: np.ndarray

    def distances(self, joints: np.ndarray) -> np.ndarray:
        """How far (N, J) these joints are from the labels, in the user's units."""
        units = self.sizes[:, None] if joints.shape[2] == 2 else 1
        return np.linalg.norm((joints - self.joints) * units, axis=2)

    def error(self, joints: np.ndarray) -> float:
        """The mean of `distances`."""
        return float(np.nanmean(self.distances(joints)))


def _shrunk(frame: np.ndarray, span: float) -> np.ndarray:
    """Halved while a figure of this span still fills a close window; grey if it has no colour."""
    shrink = 2 ** int(np.log2(max(span / (2 * SIDE), 1)))
    frame = resize(frame, tuple(np.maximum(frame_size(frame)[::-1] // shrink, 1).tolist()))
    grey = frame.ndim == 3 and all(np.array_equal(frame[..., 0], frame[..., c]) for c in (1, 2))
    return frame[..., 0] if grey else frame


def _in_shares(joints: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """2D joints as shares of their frames. (0, 0), and places far outside, become gaps."""
    if np.nanmax(np.abs(joints)) <= 1.5:
        raise ValueError("The joints look like shares of the frame. Give them in pixels.")
    shares = (joints + 0.5) / sizes[:, None]
    if np.sum(np.abs(shares - 0.5) > 0.5) > 0.3 * np.isfinite(shares).sum():
        raise ValueError(
            "Much of the labelling lies outside the frames. 2D joints must be x, y in the "
            "pixels of the frames given: were the frames resized?"
        )
    shares[(joints == 0).all(axis=2) | (np.abs(shares - 0.5) > 0.75).any(axis=2)] = np.nan
    return shares


def read_labelled(
    frames: Iterable[Any], joints: Any, groups: Any, times: Any, masks: bool
) -> Labelled:
    """Go through the frames once, skipping the unlabelled, the blank and the repeated."""
    joints = _check_joints(joints)
    clips = check_clips(np.zeros(len(joints)) if groups is None else groups, len(joints))
    times = check_times(times, clips)
    labelled = np.flatnonzero(np.isfinite(joints).any(axis=(1, 2)))
    wanted = set(labelled[thin(len(labelled), MOST_FRAMES)].tolist())
    flat = joints.shape[2] == 2
    spans = np.nanmax(joints[labelled], axis=1) - np.nanmin(joints[labelled], axis=1)
    span = np.median(spans.max(axis=1)) if flat and wanted else 0

    kept, glances, sizes, count, colour = {}, {}, np.ones((len(joints), 2), int), 0, False
    for row, frame in enumerate(each_frame(frames, masks)):
        count += 1
        if row in wanted and not is_blank(frame, masks):
            sizes[row], glances[row] = frame_size(frame), glance(frame)
            least = sizes[row].min() / (4 if flat else 2)
            small = _shrunk(frame, np.clip(span, least, sizes[row].max()))
            kept[row], colour = Album.pack(small, ROOM // len(wanted)), colour or small.ndim == 3
    if count != len(joints):
        raise ValueError(
            f"There are {count} frames but {len(joints)} rows of joints. "
            "Give one row for each frame, with NaN where it is unlabelled."
        )
    rows = np.array(sorted(kept, key=lambda row: (clips[row], times[row])), int)
    misplaced = np.empty((0, 2), int)
    if flat and kept:
        given = np.isfinite(joints[..., 0])
        joints[rows] = _in_shares(joints[rows], sizes[rows])
        misplaced = np.argwhere(given & np.isnan(joints[..., 0]))
        rows = rows[np.isfinite(joints[rows]).any(axis=(1, 2))]
    if len(rows) < 2:
        raise ValueError(
            f"Training needs at least 2 labelled frames that are not blank, and got {len(rows)}."
        )
    fresh = rows[~repeated(np.array([glances[row] for row in rows]), joints[rows])]
    rows = fresh if len(fresh) > 1 else rows[:2]
    album = Album([kept[row] for row in rows], colour)
    order, seen = (rows, clips[rows], times[rows]), np.array([glances[row] for row in rows])
    return Labelled(album, joints[rows], sizes[rows], *order, seen, misplaced)
