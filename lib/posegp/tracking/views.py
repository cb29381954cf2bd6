"""Where the tracker looks: each view cuts a small window of fixed size out of a frame.

A view returns the window and its place (3, 2): the window's pixel (x, y) lies at
`(x, y, 1) @ place` in the frame. Places and 2D joints are in shares of the frame's width and
height, from 0 to 1, so that the frame's size never matters.
"""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from posegp.features.frames import resize
from posegp.features.silhouette import centre_figure

SIDE = 96  # a window of video has about SIDE x SIDE pixels

Cut = tuple[np.ndarray, np.ndarray]


def frame_size(frame: np.ndarray) -> np.ndarray:
    """(width, height)."""
    return np.array(frame.shape[1::-1])


def window_shape(extent: np.ndarray, side: float, zoom: int = 1) -> tuple[int, int]:
    """The height and width of about side² pixels that suit a box of this width and height."""
    stretch = np.sqrt(np.clip(extent[1] / extent[0], 1 / 6, 6))
    return zoom * round(side * stretch), zoom * round(side / stretch)


def _place(frame: np.ndarray, corner: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.vstack([axes, corner + 0.5]) / frame_size(frame)


def turning(angle: float) -> np.ndarray:
    """The matrix that turns rows (x, y) from the x axis towards the y axis."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def cut(frame: np.ndarray, middle: np.ndarray, sides: np.ndarray, shape: tuple[int, int]) -> Cut:
    """Resample a box, measured from the frame's top-left corner. It may overhang the frame.

    The rows of `sides` (2, 2) run along its top and down its left.
    """
    axes = sides / np.array(shape)[::-1, None]
    corner, extent = middle - (sides - axes).sum(axis=0) / 2 - 0.5, np.abs(sides).sum(axis=0)
    pixel = np.abs(axes).sum(axis=0)
    first = middle - extent / 2 + pixel / 2 - 0.5
    low = np.clip(np.floor(first - pixel), 0, frame_size(frame) - 1).astype(int)
    high = np.maximum(np.ceil(first + extent + pixel).astype(int), low + 1)
    part, start, step = frame[low[1] : high[1], low[0] : high[0]], corner - low, axes
    # Average before skipping pixels.
    while np.hypot(*step.T).min() >= 1.5 and min(part.shape[:2]) >= 2:
        height, width = part.shape[0] // 2, part.shape[1] // 2
        part = resize(part[: 2 * height, : 2 * width], (height, width))
        start, step = start / 2 - 0.25, step / 2
    warp = np.vstack([step, start]).T
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    window = cv2.warpAffine(part, warp, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return window, _place(frame, corner, axes)


@dataclass(frozen=True, eq=False)
class SilhouetteView:
    """A window that follows a mask's centre and size."""

    def __call__(self, frame: np.ndarray) -> Cut:
        window, (x, y, scale) = centre_figure(frame > frame.max() // 2)
        return window, _place(frame, np.array([x, y]), scale * np.eye(2))


@dataclass(frozen=True, eq=False)
class WholeView:
    """All of the frame, in a window of this height and width."""

    shape: tuple[int, int]

    def __call__(self, frame: np.ndarray) -> Cut:
        return cut(frame, frame_size(frame) / 2, np.diag(frame_size(frame)), self.shape)


class View(Protocol):
    """Takes a uint8 frame that is not blank."""

    def __call__(self, frame: np.ndarray) -> Cut: ...


def halved(windows: np.ndarray) -> np.ndarray:
    """Windows (N, H, W[, 3]) at half their size."""
    return np.array([resize(w, (w.shape[0] // 2, w.shape[1] // 2)) for w in windows])


def halved_places(places: np.ndarray, halve: bool = True) -> np.ndarray:
    """The places of those halved windows."""
    return np.array([[2, 0, 0], [0, 2, 0], [0.5, 0.5, 1]]) @ places if halve else places


def into_window(joints: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Frames' joints (N, J, 2) in their windows' pixels. 3D joints stay as they are."""
    if joints.shape[2] == 3:
        return joints
    return (joints - places[:, 2:]) @ np.linalg.inv(places[:, :2])


def into_frame(joints: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The way back, and the factors (N, 1, 2 or 3) by which it scales differences."""
    if joints.shape[2] == 3:
        return joints, np.ones((len(joints), 1, 3))
    return places[:, 2:] + joints @ places[:, :2], np.linalg.norm(places[:, :2], axis=1)[:, None]
