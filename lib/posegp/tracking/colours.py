"""Boxes for 3D joints, which do not say where the subject is: find the colours that keep together.

They only teach the locator, which goes on to find the subject in any light, or in grey.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter

from posegp._arrays import thin
from posegp.features.frames import resize, working_shape
from posegp.tracking.views import SIDE, frame_size

LEVELS = 16  # of each of red, green and blue, when colours are counted
BOX = 5.3  # the box's sides, in deviations of the subject's colours


def colour_codes(image: np.ndarray) -> np.ndarray:
    """Each pixel's colour as one number."""
    planes = (image // (256 // LEVELS)).astype(np.int16)
    if image.ndim == 2:
        return planes * (LEVELS**2 + LEVELS + 1)
    return (planes[..., 0] * LEVELS + planes[..., 1]) * LEVELS + planes[..., 2]


def small_codes(frame: np.ndarray) -> np.ndarray:
    return colour_codes(resize(frame, working_shape(frame.shape, SIDE)))


def _bell(length: int, middle: float, deviation: float) -> np.ndarray:
    return np.exp(-0.5 * ((np.arange(length) + 0.5 - middle) / deviation) ** 2)


def _learn_colours(codes: list[np.ndarray], blobs: np.ndarray) -> np.ndarray:
    """From 0 to 1, how much each colour keeps to the blobs: (N, 2, 2) middles and deviations."""
    counts = np.zeros((2, LEVELS**3))
    for code, blob in zip(codes, blobs, strict=True):
        x, y = map(_bell, frame_size(code), *blob)
        counts += [np.bincount(code.ravel(), w, LEVELS**3) for w in (np.outer(y, x).ravel(), None)]
    near, anywhere = (gaussian_filter(c.reshape((LEVELS,) * 3), 0.4).ravel() for c in counts)
    excess = (near - anywhere * near.sum() / anywhere.sum()) / (anywhere + 20)
    # The scale is set by the colours of the blobs, however little of the frame those fill.
    top = np.quantile(excess, 0.9, weights=near, method="inverted_cdf")
    return np.clip(excess / max(0.9 * top, 1e-9), 0, 1).astype(np.float32)


def belief_in(colours: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Weights for pixels, counting only the colours that are clearly the person's."""
    return (np.maximum(colours - 1 / 3, 1e-3) ** 2).take(codes)


def locate(belief: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Mean shift: the middle and deviation (2, 2) of a blob in `belief` of about this reach."""
    axes = [np.arange(length) + 0.5 for length in frame_size(belief)]
    weights = belief.sum(axis=0), belief.sum(axis=1)
    for slack in (4, 2, 2):
        middle = [axis @ w / w.sum() for axis, w in zip(axes, weights, strict=True)]
        x, y = map(_bell, frame_size(belief), middle, slack * reach)
        weights = y @ belief * x + 1e-30, belief @ x * y + 1e-30
    mean, square = np.transpose(
        [[axis, axis**2] @ w / w.sum() for axis, w in zip(axes, weights, strict=True)]
    )
    return np.array([mean, np.sqrt(np.maximum(square - mean**2, 1))])


def from_colours(frames: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Upright boxes (N, 4), as `from_joints` gives them, and a box's width and height in sizes."""
    sample = [small_codes(frames[row]) for row in thin(len(frames), 300)]
    sizes = np.array([frame_size(codes) for codes in sample])
    blobs = np.stack([sizes / 2, sizes / 5], axis=1)  # at first, the middle of the picture
    for _ in range(3):  # better blobs give better colours
        colours, reach = _learn_colours(sample, blobs), np.median(blobs[:, 1], axis=0)
        found = np.array([locate(belief_in(colours, codes), reach) for codes in sample])
        blobs = found * [[1], [1.5]]
    reach, boxes = np.median(found[:, 1], axis=0), []
    extent = np.minimum(BOX * np.maximum(reach, 0.7 * reach.max()), sizes[0])
    for codes in map(small_codes, frames):
        middle, deviation = locate(belief_in(colours, codes), reach)
        size = np.clip(deviation[1] / reach[1], 0.5, 2) * extent.max() / np.sqrt(codes.size)
        boxes.append([*middle / frame_size(codes), 0, np.log(size)])
    return np.array(boxes), extent / extent.max()
