"""SIFT's cells with colour beside them, for a whole window or for a patch around one joint."""

import cv2
import numpy as np

from posegp.features.sift import BINS, orientation_maps
from posegp.features.silhouette import pooling

SIDES = (8, 3)  # of the coarse and of the fine cells, in window pixels
PATCH = 5  # cells along each side of a joint's patch


def _channels(window: np.ndarray) -> np.ndarray:
    """Eight gradient directions, brightness and, given colour, two hues: (9 or 11, H, W)."""
    image = window * np.float32(1 / 255)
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


def cell_maps(windows: np.ndarray, sides: tuple[int, ...] = SIDES) -> list[np.ndarray]:
    """For each side of cell, float32 (N, h, w, channels), with each cell's contrast evened out."""
    pools = [[pooling(n, max(round(n / side), 1)) for n in windows.shape[1:3]] for side in sides]
    each = ([_pool(c, *pair) for pair in pools] for c in map(_channels, windows))
    maps = []
    for level in zip(*each, strict=True):
        cells = np.stack(level)
        edges = cells[:, :BINS]
        edges /= np.sqrt(np.einsum("nkyx,nkyx->nyx", edges, edges))[:, None] + np.float32(0.01)
        np.sqrt(edges, out=edges)
        maps.append(np.ascontiguousarray(cells.transpose(0, 2, 3, 1)))
    return maps


def channel_gains(cells: np.ndarray) -> np.ndarray:
    """Factors that give brightness and the hues a set spread beside the gradients'."""
    spread = np.maximum(cells.reshape(-1, cells.shape[3]).std(axis=0), 0.03)
    spread[:BINS] = spread[:BINS].mean()
    return (np.array([1] * BINS + [0.5, 2, 1])[: len(spread)] / spread).astype(np.float32)


def patches(maps: np.ndarray, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The 5 x 5 cells of `maps[rows]` centred on `shares` (N, 2) of its width and height."""
    _, height, width, channels = maps.shape
    corner = shares * (width, height) - PATCH / 2
    whole = np.floor(corner).astype(int)
    right, below = (corner - whole).astype(np.float32).T[..., None, None, None]
    x = np.clip(whole[:, 0, None, None] + np.arange(PATCH + 1), 0, width - 1)
    y = np.clip(whole[:, 1, None, None] + np.arange(PATCH + 1)[:, None], 0, height - 1)
    block = maps.reshape(-1, channels).take((rows[:, None, None] * height + y) * width + x, axis=0)
    block = block[:, :-1] + below * np.diff(block, axis=1)
    return (block[:, :, :-1] + right * np.diff(block, axis=2)).reshape(len(rows), -1)
