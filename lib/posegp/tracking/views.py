"""Where the tracker looks: each view cuts a small window of fixed size out of a frame.

A view returns the window and its place `(x, y, scale_x, scale_y)`: the window's pixel p lies at
`(x, y) + scale * p` in the frame. Places and 2D joints are in shares of the frame's width and
height, from 0 to 1, so that the frame's size never matters.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np

from posegp.features.frames import resize, to_grey
from posegp.features.silhouette import centre_figure

SIDE = 96  # a window of video has about SIDE x SIDE pixels
MARGIN = 0.15  # around the joints, as a share of their extent

Cut = tuple[np.ndarray, np.ndarray]


def frame_size(frame: np.ndarray) -> np.ndarray:
    """(width, height)."""
    return np.array(frame.shape[1::-1])


def window_shape(extent: np.ndarray, side: float) -> tuple[int, int]:
    """The height and width of about side² pixels that suit a box of this width and height."""
    stretch = np.sqrt(np.clip(extent[1] / extent[0], 1 / 6, 6))
    return round(side * stretch), round(side / stretch)


def _place(frame: np.ndarray, corner: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.ravel([corner + 0.5, scale] / frame_size(frame))


def cut(frame: np.ndarray, middle: np.ndarray, extent: np.ndarray, shape: tuple[int, int]) -> Cut:
    """Resample a box, measured from the frame's top-left corner. It may overhang the frame."""
    scale = extent / shape[::-1]
    corner = middle - extent / 2 + scale / 2 - 0.5
    low = np.clip(np.floor(corner - scale), 0, frame_size(frame) - 1).astype(int)
    high = np.maximum(np.ceil(corner + extent + scale).astype(int), low + 1)
    part, start, step = frame[low[1] : high[1], low[0] : high[0]], corner - low, scale
    while step.min() >= 1.5 and min(part.shape[:2]) >= 2:  # average before skipping pixels
        height, width = part.shape[0] // 2, part.shape[1] // 2
        part = resize(part[: 2 * height, : 2 * width], (height, width))
        start, step = start / 2 - 0.25, step / 2
    warp = np.column_stack([np.diag(step), start])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    window = cv2.warpAffine(part, warp, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return window, _place(frame, corner, scale)


@dataclass(frozen=True, eq=False)
class SilhouetteView:
    """A window that follows a mask's centre and size."""

    def __call__(self, frame: np.ndarray) -> Cut:
        window, (x, y, scale) = centre_figure(frame > frame.max() // 2)
        return window, _place(frame, np.array([x, y]), np.full(2, scale))


@dataclass(frozen=True, eq=False)
class FixedView:
    """The same part of every frame: all that the joints ever reached.

    Attributes:
        middle, extent: the box, in shares of the frame's width and height.
        shape: the window's height and width.
        aspects: the training frames' ratios of width to height.
        usual: the mean training window, in grey.
    """

    middle: np.ndarray
    extent: np.ndarray
    shape: tuple[int, int]
    aspects: np.ndarray
    usual: np.ndarray

    @classmethod
    def fit(cls, frames: list[np.ndarray], joints: np.ndarray | None) -> "FixedView":
        """Box the joints (N, J, 2). Without them, take the whole frame."""
        sizes = np.array([frame_size(frame) for frame in frames])
        low, high = np.zeros(2), np.ones(2)
        if joints is not None:
            low, high = np.nanpercentile(joints, [0.5, 99.5], axis=(0, 1)).clip(0, 1)
            margin = MARGIN * max(*(high - low) * sizes[0], sizes[0].min() / 4) / sizes[0]
            low, high = np.maximum(low - margin, 0), np.minimum(high + margin, 1)
        shape = window_shape((high - low) * sizes[0], SIDE)
        aspects = np.unique(sizes[:, 0] / sizes[:, 1])
        view = cls((low + high) / 2, high - low, shape, aspects, np.zeros(shape))
        sample = [to_grey(view(frame)[0]) for frame in frames[:: len(frames) // 50 + 1]]
        return replace(view, usual=np.mean(sample, axis=0).astype(np.uint8))

    def __call__(self, frame: np.ndarray) -> Cut:
        size = frame_size(frame)
        mismatch = np.abs(np.log(self.aspects * size[1] / size[0]))
        scenes = [size]
        if mismatch.min() > 0.02:
            # A frame of a new shape was stretched, or has gained or lost a border at the sides or
            # at top and bottom. The reading that looks most like the training frames wins.
            aspect = self.aspects[mismatch.argmin()]
            scenes += [size[1] * np.array([aspect, 1]), size[0] / np.array([1, aspect])]
        cuts = [
            cut(frame, size / 2 + (self.middle - 0.5) * scene, self.extent * scene, self.shape)
            for scene in scenes
        ]
        return cuts[0] if len(cuts) == 1 else max(cuts, key=self._likeness)

    def _likeness(self, candidate: Cut) -> float:
        return cv2.matchTemplate(to_grey(candidate[0]), self.usual, cv2.TM_CCOEFF_NORMED).item()


class View(Protocol):
    """Takes a uint8 frame that is not blank."""

    def __call__(self, frame: np.ndarray) -> Cut: ...


def cut_all(view: View, frames: Iterable[np.ndarray]) -> Cut:
    """Windows (N, H, W[, 3]) and places (N, 4)."""
    windows, places = zip(*map(view, frames), strict=True)
    return np.array(windows), np.array(places)


def into_window(joints: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Frames' joints (N, J, 2) in their windows' pixels. 3D joints stay as they are."""
    return (joints - places[:, None, :2]) / places[:, None, 2:] if joints.shape[2] == 2 else joints


def into_frame(joints: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The way back, and the factors (N, 1, 2 or 3) by which it scales differences."""
    if joints.shape[2] == 3:
        return joints, np.ones((len(joints), 1, 3))
    return places[:, None, :2] + places[:, None, 2:] * joints, places[:, None, 2:]
