"""A view for a person who moves about the picture: find their colours, and follow them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from posegp.features.frames import resize, working_shape
from posegp.tracking.views import MARGIN, SIDE, Cut, cut, frame_size, window_shape

LEVELS = 16  # of each of red, green and blue, when colours are counted
BOX = 5.3  # without 2D joints, the box's height in deviations of the person's colours


def _codes(image: np.ndarray) -> np.ndarray:
    """Each pixel's colour as one number."""
    planes = (image // (256 // LEVELS)).astype(np.int16)
    if image.ndim == 2:
        return planes * (LEVELS**2 + LEVELS + 1)
    return (planes[..., 0] * LEVELS + planes[..., 1]) * LEVELS + planes[..., 2]


def _small_codes(frame: np.ndarray) -> np.ndarray:
    return _codes(resize(frame, working_shape(frame.shape, SIDE)))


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


def _belief(colours: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Weights for pixels, counting only the colours that are clearly the person's."""
    return (np.maximum(colours - 1 / 3, 1e-3) ** 2).take(codes)


def _locate(belief: np.ndarray, reach: np.ndarray) -> np.ndarray:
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


@dataclass(frozen=True, eq=False)
class FollowingView:
    """A window that follows the middle and the height of the person's colours.

    Attributes:
        colours: (16³,) how strongly each colour belongs to the person, from 0 to 1.
        reach: the usual deviation (x, y) of those colours, in a frame whose shorter side is `SIDE`.
        extent: the box's usual width and height, in the same pixels.
        shape: the window's height and width.
        dim: fade the other colours out. It helps with 3D joints, which nothing else locates.
        backdrop: the grey that they fade to. Dark and pale clothes both stand out from the middle.
    """

    colours: np.ndarray
    reach: np.ndarray
    extent: np.ndarray
    shape: tuple[int, int]
    dim: bool
    backdrop: int = 128

    @classmethod
    def fit(cls, frames: list[np.ndarray], joints: np.ndarray) -> "FollowingView":
        """Learn the colours that gather at the 2D joints or, given 3D ones, near the middle."""
        step, flat = len(frames) // 300 + 1, joints.shape[2] == 2
        codes = [_small_codes(frame) for frame in frames[::step]]
        sizes = np.array([frame_size(code) for code in codes])
        blobs = np.stack([sizes / 2, sizes / 5], axis=1)
        if flat:
            pixels = joints[::step] * sizes[:, None]
            blobs = np.stack([np.nanmean(pixels, axis=1), np.nanstd(pixels, axis=1) + 2], axis=1)
        for _ in range(1 if flat else 3):  # better blobs give better colours
            colours, reach = _learn_colours(codes, blobs), np.median(blobs[:, 1], axis=0)
            found = np.array([_locate(_belief(colours, code), reach) for code in codes])
            blobs = found * [[1], [1.5]]
        reach = np.median(found[:, 1], axis=0)
        extent = np.minimum(BOX * np.maximum(reach, 0.7 * reach.max()), sizes[0])
        if flat:
            furthest = np.nanpercentile(np.abs(pixels - found[:, :1]), 99.5, axis=(0, 1))
            extent = 2 * (furthest + MARGIN * max(2 * furthest.max(), SIDE / 4))
        return cls(colours, reach, extent, window_shape(extent, 0.9 * SIDE), dim=not flat)

    def __call__(self, frame: np.ndarray) -> Cut:
        belief = _belief(self.colours, _small_codes(frame))
        middle, deviation = _locate(belief, self.reach)
        pixel = frame_size(frame) / frame_size(belief)
        zoom = np.clip(deviation[1] / self.reach[1], 0.5, 2)
        window, place = cut(frame, middle * pixel, zoom * self.extent * pixel, self.shape)
        if not self.dim:
            return window, place
        light = self.colours.take(_codes(window))
        light = light[..., None] if window.ndim == 3 else light
        return (window * light + self.backdrop * (1 - light)).astype(np.uint8), place
