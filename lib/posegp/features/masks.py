"""Silhouettes: read them, find them in video, cut them to the upper body, damage them."""

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter

from posegp._checks import check_choice
from posegp.features.frames import check_frames

DAMAGE_KINDS = ("holes", "noise", "missing")
HIP_HEIGHT = 0.53  # an adult's hip joints, as a share of stature


def as_masks(masks: ArrayLike, first_frame: int = 0, allow_empty: bool = False) -> np.ndarray:
    """Masks saved as bool, 0/1 or 0/255, (N, H, W[, 3]), as a bool array (N, H, W).

    Foreground is whatever is brighter than half of the frame's brightest pixel, so soft edges and
    compression noise do no harm. `first_frame` is the number that errors give to the first mask.
    """
    masks = check_frames(masks)
    if masks.ndim == 4:
        masks = np.maximum.reduce([masks[..., channel] for channel in range(masks.shape[3])[:3]])
    peaks = masks.max(axis=(1, 2))
    if not allow_empty and (peaks <= 0).any():
        frame = first_frame + np.argmax(peaks <= 0)
        raise ValueError(f"Found an empty mask in frame {frame}. Drop frames that show nobody.")
    if masks.dtype == bool:
        return masks
    return masks > (peaks / 2).astype(masks.dtype)[:, None, None]


def subtract_background(frames: ArrayLike, background: ArrayLike | None = None) -> np.ndarray:
    """Masks (N, H, W) of the one person in a fixed camera's uint8 frames (N, H, W[, 3]).

    OpenCV's mixture of Gaussians learns each pixel's usual colours from `background`, frames of
    the empty scene. Without them it learns from `frames`, which only suits a person who moves
    across the picture: whatever stays still becomes background. Shadows are left out, and the
    largest piece of foreground is kept. A frame that shows nobody gives an empty mask.
    """
    frames = np.asarray(frames)
    scene = frames if background is None else np.asarray(background)
    for name, images in (("frames", frames), ("background", scene)):
        if images.dtype != np.uint8 or images.ndim < 3 or images.shape[1:] != frames.shape[1:]:
            raise ValueError(
                f"{name} must be uint8 images (N, H, W[, 3]) of one size, "
                f"got {images.dtype} of shape {images.shape}"
            )
    model = cv2.createBackgroundSubtractorMOG2(varThreshold=40)
    model.setBackgroundRatio(0.5)  # a colour is background if it is there half of the time
    for seen, row in enumerate(np.random.default_rng(0).permutation(len(scene))[:200]):
        model.apply(scene[row], learningRate=1 / (seen + 1))

    masks = np.zeros(frames.shape[:3], bool)
    brush = np.ones((2 * max(1, frames.shape[1] // 150) + 1,) * 2, np.uint8)
    for mask, frame in zip(masks, frames, strict=True):
        moving = (model.apply(frame, learningRate=0) == 255).view(np.uint8)  # shadows are 127
        count, pieces, stats, _ = cv2.connectedComponentsWithStats(
            cv2.morphologyEx(moving, cv2.MORPH_CLOSE, brush)
        )
        if count > 1:
            mask[:] = pieces == 1 + np.argmax(stats[1:, cv2.CC_STAT_AREA])
    return masks


def clear_below(masks: ArrayLike, rows: ArrayLike) -> np.ndarray:
    """The masks (N, H, W) with everything below each one's row in `rows` (N,) cleared."""
    masks = as_masks(masks, allow_empty=True)
    return masks & (np.arange(masks.shape[1]) <= np.reshape(rows, (-1, 1)))[:, :, None]


def crop_upper_body(masks: ArrayLike) -> np.ndarray:
    """One clip's masks (N, H, W) of a whole, upright person, cleared below the hips.

    The hips are a fixed share of the stature above the feet. Stature is measured over the middle
    of the body, and taken from the clip's shorter frames, so that raised hands do not add to it.
    """
    masks = as_masks(masks)
    height, width = masks.shape[1:]
    feet = height - 1 - masks[:, ::-1].any(axis=2).argmax(axis=1)
    feet = median_filter(feet, 5)  # a mask now and then loses its legs
    columns = masks.sum(axis=1).cumsum(axis=1)
    middle = (columns >= columns[:, -1:] / 2).argmax(axis=1)
    strip = np.abs(np.arange(width) - middle[:, None]) <= 1
    crown = (masks & strip[:, None]).any(axis=2).argmax(axis=1)
    return clear_below(masks, feet - HIP_HEIGHT * np.quantile(feet - crown, 0.25))


def damage_masks(
    masks: ArrayLike, kind: str, level: float, random_state: int | None = None
) -> np.ndarray:
    """Masks (N, H, W) spoilt as background subtraction spoils them; none is left empty.

    `level`, from 0 to 1, is about the share of each figure's area that goes wrong. "holes" punches
    small discs out of it, "noise" flips single pixels in and around it, and "missing" removes one
    connected part, beginning at a random pixel.
    """
    check_choice("kind", kind, DAMAGE_KINDS)
    if not 0 <= level < 1:
        raise ValueError(f"level must be at least 0 and below 1, got {level}")
    rng = np.random.default_rng(random_state)
    damaged = as_masks(masks).copy()
    for mask in damaged:
        pixels = np.argwhere(mask)
        count = int(level * len(pixels))
        if kind == "noise":
            box = mask[tuple(map(slice, pixels.min(axis=0), pixels.max(axis=0) + 1))]
            box.flat[rng.choice(box.size, count, replace=False)] ^= True
            continue
        n_seeds = 1 if kind == "missing" else 1 + int(100 * level)
        far = np.ones(mask.shape, np.uint8)
        far[tuple(rng.choice(pixels, n_seeds).T)] = 0
        distance = cv2.distanceTransform(far, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[mask]
        mask[tuple(pixels[np.argsort(distance, kind="stable")[:count]].T)] = False
    return damaged


def overlap(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Intersection over union (N,) of two stacks of masks (N, H, W)."""
    a, b = as_masks(first, allow_empty=True), as_masks(second, allow_empty=True)
    return (a & b).sum(axis=(1, 2)) / np.maximum((a | b).sum(axis=(1, 2)), 1)
