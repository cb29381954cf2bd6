"""SIFT's cells with colour beside them, for a whole window or for a patch around one joint."""

from typing import Any

import cv2
import numpy as np

from posegp.features.sift import BINS, orientation_maps
from posegp.features.silhouette import pooling

EXPOSURE = 0.45  # the root-mean-square brightness that pictures are brought to
REACHES = (1, 2, 4)  # how far apart, in cells, the nine samples of each ring of surroundings lie


def _channels(window: np.ndarray, exposed: bool) -> np.ndarray:
    """Eight gradient directions, brightness and, given colour, two hues: (9 or 11, H, W)."""
    white = (cv2.norm(window) / np.sqrt(window.size) + 1) / EXPOSURE if exposed else 255
    image = window * np.float32(1 / white)
    if image.ndim == 2:
        return np.concatenate([orientation_maps(image, 0.7), [image]])
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    red, green, blue = cv2.split(image)
    total = red + green + blue + np.float32(0.15)  # dividing by it cancels the lighting
    hues = (red - green) / total, ((red + green) / 2 - blue) / total
    return np.concatenate([orientation_maps(grey, 0.7), [grey, *hues]])


def _pool(channels: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    narrow = channels.reshape(-1, channels.shape[2]) @ across.T
    return down @ narrow.reshape(*channels.shape[:2], -1)


def cell_maps(windows: Any, sides: tuple[int, ...], exposed: bool) -> list[np.ndarray]:
    """For each side of cell, float32 (N, h, w, channels), with each cell's contrast evened out.

    If `exposed`, each window is first brought to one brightness, as a camera would do it.
    """
    shape = windows[0].shape
    pools = [[pooling(n, max(round(n / side), 1)) for n in shape[:2]] for side in sides]
    depth = BINS + (3 if len(shape) == 3 else 1)
    maps = [np.empty((len(windows), len(down), len(across), depth), "f") for down, across in pools]
    for row, window in enumerate(windows):
        channels = _channels(window, exposed)
        for level, pair in zip(maps, pools, strict=True):
            cells = _pool(channels, *pair)
            edges = cells[:BINS]
            edges /= np.sqrt(np.einsum("kyx,kyx->yx", edges, edges)) + np.float32(0.01)
            np.sqrt(edges, out=edges)
            level[row] = cells.transpose(1, 2, 0)
    return maps


def channel_gains(cells: np.ndarray) -> np.ndarray:
    """Factors that give brightness and the hues a set spread beside the gradients'."""
    spread = np.maximum(cells.reshape(-1, cells.shape[-1]).std(axis=0), 0.03)
    spread[:BINS] = spread[:BINS].mean()
    return (np.array([1] * BINS + [0.5, 2, 1])[: len(spread)] / spread).astype(np.float32)


def patches(maps: np.ndarray, rows: Any, shares: np.ndarray, side: int) -> np.ndarray:
    """The side x side cells of `maps[rows]` centred on `shares` (N, 2) of its width and height."""
    _, height, width, channels = maps.shape
    corner = shares * (width, height) - side / 2
    whole = np.floor(corner).astype(int)
    right, below = (corner - whole).astype(np.float32).T[..., None, None, None]
    x = np.clip(whole[:, 0, None, None] + np.arange(side + 1), 0, width - 1)
    y = np.clip(whole[:, 1, None, None] + np.arange(side + 1)[:, None], 0, height - 1)
    places = (np.reshape(rows, (-1, 1, 1)) * height + y) * width + x
    block = maps.reshape(-1, channels).take(places, axis=0)
    block = block[:, :-1] + below * np.diff(block, axis=1)
    return (block[:, :, :-1] + right * np.diff(block, axis=2)).reshape(len(shares), -1)


def surroundings(cells: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Describe some cells of a map (h, w, C), given by their flat `places`: (N, 27 C).

    Each gets three grids of 3 x 3 samples. A wider grid samples a more blurred map, as an eye does.
    """
    (height, width, channels), pad = cells.shape, max(REACHES)
    levels = [cells] + [cv2.GaussianBlur(cells, (0, 0), 0.45 * reach) for reach in REACHES[1:]]
    padded = np.array([cv2.copyMakeBorder(m, *[pad] * 4, cv2.BORDER_REPLICATE) for m in levels])
    height, stride = height + 2 * pad, width + 2 * pad
    grid = np.add.outer([-stride, 0, stride], [-1, 0, 1]).ravel()
    taps = np.ravel([k * height * stride + reach * grid for k, reach in enumerate(REACHES)])
    middles = (places // width + pad) * stride + places % width + pad
    found = padded.reshape(-1, channels).take(middles[:, None] + taps, axis=0)
    return found.reshape(len(places), -1)
