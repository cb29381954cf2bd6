"""What every image feature needs: checked frames, a working size, and work in blocks."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from posegp._checks import check_count, list_rows
from posegp._parallel import parallel_map

BLOCK = 64  # frames in one task
MAX_ASPECT = 8  # a longer, thinner frame is squeezed to this shape, which bounds the feature count


def check_frames(frames: Any) -> np.ndarray:
    """Return frames as an array of shape (N, H, W) or (N, H, W, 1, 3 or 4), without a copy."""
    try:
        frames = np.asarray(frames)
    except ValueError:
        raise ValueError("The frames differ in size: resize them to one size first.") from None
    channels = frames.ndim == 4 and frames.shape[3] in (1, 3, 4)
    if frames.dtype.kind not in "buif" or not (frames.ndim == 3 or channels) or not frames.size:
        raise ValueError(
            f"Expected frames of shape (N, H, W) or (N, H, W, 3), got {frames.dtype} of shape "
            f"{frames.shape}. For a single frame, pass frame[None]."
        )
    if frames.ndim == 3 and frames.shape[2] <= 4:
        raise ValueError(
            f"Frames of shape {frames.shape} look like one colour image: pass frame[None]."
        )
    if frames.dtype.kind == "f":
        bad = np.flatnonzero([not np.isfinite(frame).all() for frame in frames])
        if len(bad):
            raise ValueError(
                f"The frames hold NaN or infinity in {list_rows(bad)}: drop or fill them."
            )
    return frames


def check_least(name: str, value: Any, least: int) -> None:
    """Refuse a setting that is not a whole number of at least `least`."""
    if check_count(name, value) < least:
        raise ValueError(f"{name} must be at least {least}; got {value!r}.")


def working_shape(shape: tuple[int, ...], resolution: int) -> tuple[int, int]:
    """The height and width of an image of this shape once its shorter side is `resolution`."""
    height, width = (round(resolution * min(n / min(shape[:2]), MAX_ASPECT)) for n in shape[:2])
    return height, width


def to_bytes(frame: np.ndarray) -> np.ndarray:
    """One frame as uint8 grey (H, W) or RGB (H, W, 3).

    White is 255 in an 8-bit frame and 65,535 in a 16-bit one. In other types it is 1 if no pixel
    reaches 2, and otherwise 255. Alpha is dropped.
    """
    if frame.ndim == 3:
        frame = frame[..., 0] if frame.shape[2] == 1 else frame[..., :3]
    if frame.dtype == np.uint8:
        return np.ascontiguousarray(frame)
    if frame.dtype == bool:
        return frame * np.uint8(255)
    white = 65535 if frame.dtype == np.uint16 else 1 if frame.max() < 2 else 255
    return np.clip(frame * np.float32(255 / white) + 0.5, 0, 255).astype(np.uint8)


def to_grey(image: np.ndarray) -> np.ndarray:
    """A grey or RGB image as grey."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def resize(image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Resize to (height, width), averaging over the pixels that merge."""
    height, width = shape
    while image.shape[0] >= 2 * height and image.shape[1] >= 2 * width:
        # Exact halving has a fast path in OpenCV that other ratios lack.
        half = image.shape[1] // 2, image.shape[0] // 2
        image = cv2.resize(image, half, interpolation=cv2.INTER_AREA)
    if image.shape[:2] == (height, width):
        return image
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def grey_image(frame: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """One frame as float32 grey from 0 to 1, of this (height, width)."""
    return resize(to_grey(to_bytes(frame)), shape) * np.float32(1 / 255)


def map_blocks(
    function: Callable[..., np.ndarray],
    frames: np.ndarray,
    n_jobs: int | None,
    *settings: Any,
    prefer: str = "threads",
) -> np.ndarray:
    """Join `function(block, *settings)` over blocks of frames. A task holds only its own block."""
    tasks = ((frames[start : start + BLOCK], *settings) for start in range(0, len(frames), BLOCK))
    return np.concatenate(parallel_map(function, tasks, n_jobs, prefer))


class FrameTransformer(TransformerMixin, BaseEstimator):
    """A scikit-learn transformer whose input is a stack of images, not a table."""

    _learns = True  # whether `transform` needs `fit` first

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        tags.requires_fit = self._learns
        return tags
