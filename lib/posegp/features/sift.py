"""Upright SIFT descriptors (Lowe 2004) on a regular grid."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils.validation import check_is_fitted

from posegp._checks import check_number
from posegp.features.frames import (
    FrameTransformer,
    check_frames,
    check_least,
    grey_image,
    map_blocks,
    working_shape,
)

CELLS = 4  # along each side of a descriptor
BINS = 8  # gradient directions
BATCH = 8  # frames at once: few enough for the cache, and enough that threads seldom wait


def orientation_maps(images: np.ndarray, blur: float) -> np.ndarray:
    """Share each gradient between its two nearest directions: (..., H, W) to (8, ..., H, W).

    Direction k points 45 k degrees anticlockwise from the right, from dark to light.
    """
    slopes = np.empty((2, images.size // np.prod(images.shape[-2:]), *images.shape[-2:]), "f")
    for image, right, up in zip(images.reshape(slopes.shape[1:]), *slopes, strict=True):
        image = cv2.GaussianBlur(image, (0, 0), blur) if blur else image
        cv2.Sobel(image, cv2.CV_32F, 1, 0, right, ksize=1)
        cv2.Sobel(image, cv2.CV_32F, 0, 1, up, ksize=1, scale=-1)
    strength, angle = (part.ravel() for part in cv2.cartToPolar(*slopes.reshape(2, 1, -1)))
    angle *= np.float32(BINS / (2 * np.pi))
    lower = np.floor(angle)
    share = (angle - lower) * strength
    bins = lower.astype(np.int32)
    pixels = np.arange(images.size)
    maps = np.zeros(BINS * images.size, np.float32)
    maps[(bins & (BINS - 1)) * images.size + pixels] = strength - share
    maps[((bins + 1) & (BINS - 1)) * images.size + pixels] = share
    return maps.reshape(BINS, *images.shape)


def cell_weights(length: int, centres: np.ndarray, cell: float) -> np.ndarray:
    """How much each pixel along one axis adds to each cell of each descriptor: (4 G, length)."""
    offset = (np.arange(length) - centres[:, None, None]) / cell
    middles = np.arange(CELLS)[:, None] - (CELLS - 1) / 2
    weights = np.maximum(1 - np.abs(offset - middles), 0) * np.exp(-2 * (offset / CELLS) ** 2)
    weights[..., [0, -1]] = 0  # the outermost pixels have no central difference
    return weights.reshape(-1, length).astype(np.float32)


def normalise(histograms: np.ndarray, floor: float) -> np.ndarray:
    """Scale the last axis to unit length, cap it at 0.2, and restore the length, in place.

    A histogram much shorter than `floor` stays short, so a blank wall's noise is not amplified.
    """
    length = np.sqrt(np.einsum("...i,...i", histograms, histograms))[..., None]
    np.minimum(histograms, 0.2 * length, out=histograms)
    capped = np.sqrt(np.einsum("...i,...i", histograms, histograms))[..., None]
    histograms *= length / (capped * np.hypot(length, np.float32(floor)) + np.float32(1e-20))
    return histograms


def _describe(
    frames: np.ndarray, rows: np.ndarray, columns: np.ndarray, blur: float, floor: float
) -> np.ndarray:
    # SIFT's window and its sharing between cells both factor into a row part and a column part,
    # so two matrix products give every histogram of the grid.
    shape = rows.shape[1], columns.shape[1]
    images, parts = np.stack([grey_image(frame, shape) for frame in frames]), []
    for start in range(0, len(images), BATCH):
        parts.append(rows @ orientation_maps(images[start : start + BATCH], blur) @ columns.T)
    cells = np.hstack(parts).reshape(BINS, len(frames), len(rows) // CELLS, CELLS, -1, CELLS)
    histograms = cells.transpose(1, 2, 4, 3, 5, 0).reshape(len(frames), -1, CELLS * CELLS * BINS)
    return normalise(histograms, floor).reshape(len(frames), -1)


@dataclass(repr=False, eq=False)
class SiftGrid(ClassNamePrefixFeaturesOutMixin, FrameTransformer):
    """SIFT descriptors at fixed places: frames (N, H, W[, 3]) to float32 (N, 128 G).

    Features reshape to (N, *grid_shape_, 4, 4, 8): grid row and column, cell row and column, and
    direction. Frames of any size are resized to the working size that `fit` chose.

    Args:
        resolution: the shorter side of the working image, in pixels.
        step: the distance between descriptors, in working pixels.
        cell: the side of each of a descriptor's 4 x 4 cells, in working pixels.
        blur: the Gaussian blur before gradients are taken, in working pixels. OpenCV uses 1.52.
        contrast: the slope, in grey levels (of 255) per working pixel, below which a descriptor
            fades instead of being scaled to unit length. 0 gives Lowe's descriptor.
        n_jobs: blocks of frames worked on at once.

    Attributes:
        shape_: the working (height, width).
        grid_shape_: the number of descriptors down and across.
        centres_: (G, 2) each descriptor's x, y in the pixels of the frames given to `fit`.
    """

    resolution: int = 96
    step: int = 18
    cell: float = 6.0
    blur: float = 1.0
    contrast: float = 1.0
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        """Lay out the grid for frames shaped like these."""
        frames = check_frames(X)
        check_least("resolution", self.resolution, 8)
        check_least("step", self.step, 1)
        check_number("cell", self.cell)
        check_number("blur", self.blur, allow_zero=True)
        check_number("contrast", self.contrast, allow_zero=True)
        self.shape_ = working_shape(frames.shape[1:], self.resolution)
        down, across = self._axes()
        self.grid_shape_ = len(down), len(across)
        centres = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        self.centres_ = (centres + 0.5) * np.divide(frames.shape[1:3], self.shape_)[::-1] - 0.5
        return self

    def _axes(self) -> list[np.ndarray]:
        counts = [max(length // self.step, 1) for length in self.shape_]
        return [
            (length - (count - 1) * self.step) // 2 + self.step * np.arange(count)
            for length, count in zip(self.shape_, counts, strict=True)
        ]

    @property
    def _n_features_out(self) -> int:
        return len(self.centres_) * CELLS * CELLS * BINS

    def transform(self, X: Any) -> np.ndarray:
        """Describe each frame."""
        check_is_fitted(self)
        rows, columns = (
            cell_weights(length, centres, self.cell)
            for length, centres in zip(self.shape_, self._axes(), strict=True)
        )
        floor = self.contrast / 255 * CELLS * self.cell**2
        return map_blocks(_describe, check_frames(X), self.n_jobs, rows, columns, self.blur, floor)
