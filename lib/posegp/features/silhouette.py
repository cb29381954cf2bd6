"""A silhouette's outline and bulk, described in a window that follows its centre and size."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import cv2
import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from posegp._checks import check_count
from posegp._parallel import parallel_map
from posegp.features.frames import BLOCK, FrameTransformer, check_frames, resize
from posegp.features.masks import as_masks
from posegp.features.sift import orientation_maps

SIDE = 64  # of the window, in its own pixels
REACH = 2.6  # from the window's centre to its edge, in root-mean-square radii of the figure
SMALL = 0.01  # a hole or a piece below this share of the figure's area is damage


def _without_small(mask: np.ndarray, area: float) -> np.ndarray:
    """The 0/1 mask without its pieces of fewer pixels than `area`; the largest always stays."""
    count, pieces = cv2.connectedComponents(mask, connectivity=4)
    if count <= 2:
        return mask
    areas = np.bincount(pieces.ravel())[1:]
    return np.append(False, areas >= min(area, areas.max())).view(np.uint8).take(pieces)


def centre_figure(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mend one non-empty bool mask and resample it around its centroid.

    Returns:
        The window, (64, 64) uint8 from 0 to 255, and `(x, y, scale)`: the window's pixel p lies
        at `(x, y) + scale * p` in the mask.
    """
    pixels = np.ascontiguousarray(mask).view(np.uint8)
    left, top, width, height = cv2.boundingRect(pixels)
    figure = pixels[top : top + height, left : left + width]
    figure = cv2.copyMakeBorder(figure, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    small = SMALL * cv2.countNonZero(figure)
    figure = 1 - _without_small(1 - _without_small(figure, small), small)
    moments = cv2.moments(figure)
    area = moments["m00"]
    centre = np.array([moments["m10"], moments["m01"]]) / area
    radius = np.sqrt((moments["mu20"] + moments["mu02"]) / area + 1 / 6)  # pixels are squares
    scale = 2 * REACH * radius / SIDE
    corner = centre - scale * (SIDE - 1) / 2

    # Sample finely and then average, so that thin limbs keep their true weight.
    fine = 1 if scale < 1 else 2 if scale < 4 else 4
    start = corner - scale * (fine - 1) / (2 * fine)
    warp = np.column_stack([np.eye(2) * scale / fine, start])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    window = cv2.warpAffine(figure * 255, warp, (fine * SIDE, fine * SIDE), flags=flags)
    return resize(window, (SIDE, SIDE)), np.append(corner + np.array([left, top]) - 1, scale)


@lru_cache(maxsize=64)
def pooling(length: int, cells: int) -> np.ndarray:
    """Weights (cells, length) that average one side of an image over overlapping cells."""
    offsets = (np.arange(length) + 0.5) * cells / length - (np.arange(cells)[:, None] + 0.5)
    weights = np.exp(-2 * offsets**2) * (np.abs(offsets) < 2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def describe_windows(windows: np.ndarray, cells: int) -> np.ndarray:
    """Describe windows (N, 64, 64) from `centre_figure`: float32 (N, 9 cells^2)."""
    pools = pooling(SIDE, cells)
    rows = []
    for window in windows:
        image = window * np.float32(1 / 255)
        outline = pools @ orientation_maps(image, 1.0) @ pools.T
        bulk = pools @ image @ pools.T
        # The square root stops the long straight trunk from drowning a hand.
        rows.append(np.append(np.sqrt(outline), 0.25 * bulk))
    return np.stack(rows)


def _describe(masks: np.ndarray, first_frame: int, cells: int) -> np.ndarray:
    windows = [centre_figure(mask)[0] for mask in as_masks(masks, first_frame)]
    return describe_windows(np.stack(windows), cells)


@dataclass(repr=False, eq=False)
class SilhouetteDescriptor(ClassNamePrefixFeaturesOutMixin, FrameTransformer):
    """Masks (N, H, W) of any size to float32 (N, 9 cells^2), whatever their position and scale.

    Small holes are filled and specks dropped. A grid is centred on the figure and scaled to its
    radius, and each cell reports how much outline faces each of eight ways, and how full it is.
    Features reshape to (N, 9, cells, cells). Nothing is learned.

    Args:
        cells: the number of cells along each side of the grid.
        n_jobs: blocks of masks worked on at once.
    """

    _learns = False

    cells: int = 10
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the masks' shape and the settings."""
        check_frames(X)
        check_count("cells", self.cells, SIDE, "the window's side")
        return self

    @property
    def _n_features_out(self) -> int:
        return 9 * self.cells**2

    def transform(self, X: Any) -> np.ndarray:
        """Describe each mask. An empty one is an error that names its frame."""
        masks = check_frames(X)
        check_count("cells", self.cells, SIDE, "the window's side")
        tasks = ((masks[i : i + BLOCK], i, self.cells) for i in range(0, len(masks), BLOCK))
        return np.concatenate(parallel_map(_describe, tasks, self.n_jobs, prefer="threads"))
