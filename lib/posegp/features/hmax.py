"""HMAX (Serre, Wolf and Poggio 2005): match, pool, match again, pool again."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from posegp.features.frames import (
    FrameTransformer,
    check_frames,
    check_least,
    grey_image,
    map_blocks,
    working_shape,
)

ANGLES = (0, 45, 90, 135)  # degrees
FILTER_SIZES = tuple(range(7, 39, 2))  # sixteen; each pair of neighbours is a band
POOL_SIZES = tuple(range(8, 24, 2))  # one for each band; pools overlap by half
PATCH_SIDES = (4, 8, 12, 16)
DARK = 0.05  # added to the brightness that divides S1, so that black regions stay quiet


def gabor(size: int, angle: float) -> np.ndarray:
    """An S1 filter (size, size), of zero mean and unit length. At angle 0 it likes upright bars."""
    sigma = 0.0036 * size**2 + 0.35 * size + 0.18
    y, x = np.mgrid[:size, :size] - size // 2
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    across, along = x * cos + y * sin, y * cos - x * sin
    values = np.exp(-(across**2 + (0.3 * along) ** 2) / (2 * sigma**2))
    values *= np.cos(2 * np.pi * across / (sigma / 0.8))
    disc = np.hypot(x, y) <= size / 2
    values = (values - values[disc].mean()) * disc
    return values / np.linalg.norm(values)


@lru_cache(maxsize=32)
def _spectra(band: int, shape: tuple[int, int]) -> np.ndarray:
    """A band's filters in the frequency domain: the smaller as real part, the larger imaginary."""
    small, large = FILTER_SIZES[2 * band : 2 * band + 2]
    filters = [np.pad(gabor(small, angle), 1) + 1j * gabor(large, angle) for angle in ANGLES]
    return fft.fft2(filters, shape).astype(np.complex64)


def s1(image: np.ndarray, band: int) -> list[np.ndarray]:
    """|filter . window| / |window| at each pixel, for the band's two sizes: two of (4, H, W)."""
    sizes = FILTER_SIZES[2 * band : 2 * band + 2]
    pad = sizes[1] // 2
    height, width = image.shape
    shape = tuple(fft.next_fast_len(n + 2 * pad, real=True) for n in image.shape)
    below, beside = shape[0] - height - pad, shape[1] - width - pad
    padded = cv2.copyMakeBorder(image, pad, below, pad, beside, cv2.BORDER_REFLECT_101)
    both = fft.ifft(fft.fft2(padded) * _spectra(band, shape), axis=1, overwrite_x=True)
    both = fft.ifft(both[:, 2 * pad : 2 * pad + height], axis=2, overwrite_x=True)
    both = both[..., 2 * pad : 2 * pad + width]
    energy = image * image + np.float32(DARK**2)
    return [
        np.abs(part / np.sqrt(cv2.boxFilter(energy, -1, (size, size), normalize=False)))
        for part, size in zip((both.real, both.imag), sizes, strict=True)
    ]


def c1(pair: list[np.ndarray], band: int) -> np.ndarray:
    """The maximum over a band's two sizes and over each pool of positions: (h, w, 4)."""
    maps, step = np.maximum(*pair), POOL_SIZES[band] // 2
    for _ in range(2):  # down, then across
        count = maps.shape[1] // step
        halves = maps[:, : count * step].reshape(len(maps), count, step, -1).max(axis=2)
        maps = np.maximum(halves[:, :-1], halves[:, 1:]).transpose(0, 2, 1).copy()
    return maps.transpose(1, 2, 0)


def _c1_bands(image: np.ndarray) -> list[np.ndarray]:
    return [c1(s1(image, band), band) for band in range(len(POOL_SIZES))]


def _distances(maps: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """|window - patch|^2 - |patch|^2 for C1 maps (N, h, w, 4) and patches (K, s, s, 4)."""
    windows = sliding_window_view(maps, patches.shape[1:], axis=(1, 2, 3))
    flat = windows.reshape(-1, patches[0].size)
    distances = flat @ (-2 * patches.reshape(len(patches), -1).T)
    distances += np.einsum("ij,ij->i", flat, flat)[:, None]
    return distances.reshape(*windows.shape[:3], -1)


def _match(distances: np.ndarray, patches: np.ndarray, sharpness: float) -> np.ndarray:
    """The radial match, exp(-sharpness x mean squared difference), from `_distances`."""
    squared = np.maximum(distances + (patches**2).sum(axis=(1, 2, 3)), 0)
    return np.exp(squared * np.float32(-sharpness / patches[0].size))


def _fitting(bands: list[np.ndarray], patches: np.ndarray) -> list[np.ndarray]:
    return [maps for maps in bands if min(maps.shape[-3:-1]) >= patches.shape[1]]


def _describe(
    frames: np.ndarray, shape: tuple[int, int], patches: list[np.ndarray], sharpness: float
) -> np.ndarray:
    rows = []
    for start in range(0, len(frames), 4):  # enough for a full-speed product, few enough for cache
        each = [_c1_bands(grey_image(frame, shape)) for frame in frames[start : start + 4]]
        bands = [np.ascontiguousarray(band) for band in zip(*each, strict=True)]
        # The best match is the least distance, so only the winner needs an exponential.
        least = [
            np.min([_distances(maps, p).min(axis=(1, 2)) for maps in _fitting(bands, p)], axis=0)
            for p in patches
        ]
        rows.append(
            np.hstack([_match(d, p, sharpness) for d, p in zip(least, patches, strict=True)])
        )
    return np.concatenate(rows)


@dataclass(frozen=True, eq=False)
class HMAXLayers:
    """What each layer makes of one frame.

    Attributes:
        image: (H, W) the working image, from 0 to 1.
        s1: (16, 4, H, W) by filter size and angle.
        c1: eight bands of (h, w, 4), the last axis the angle.
        s2: for each patch, a list of its matches (h', w') in every band large enough to hold it.
        c2: (n_patches,) the features.
    """

    image: np.ndarray
    s1: np.ndarray
    c1: list[np.ndarray]
    s2: list[list[np.ndarray]]
    c2: np.ndarray


@dataclass(repr=False, eq=False)
class HMAX(ClassNamePrefixFeaturesOutMixin, FrameTransformer):
    """C2 features: frames (N, H, W[, 3]) to float32 (N, n_patches), each from 0 to 1.

    A feature says how well one patch of training image matches anywhere, at any scale. Frames of
    any size are resized to the working size that `fit` chose.

    Args:
        n_patches: the number of features, shared equally among patch sides 4, 8, 12 and 16.
        resolution: the shorter side of the working image, in pixels; at least 68.
        n_jobs: blocks of frames worked on at once.
        random_state: chooses the patches.

    Attributes:
        shape_: the working (height, width).
        patches_: for each side, (K, side, side, 4) cut from the finest C1 band of training frames.
        sharpness_: the match's beta, 1 / (2 x the variance of the patches' values).
    """

    n_patches: int = 512
    resolution: int = 80
    n_jobs: int | None = None
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cut patches at random places from random training frames."""
        frames = check_frames(X)
        check_least("n_patches", self.n_patches, len(PATCH_SIDES))
        check_least("resolution", self.resolution, (PATCH_SIDES[-1] + 1) * POOL_SIZES[0] // 2)
        random = check_random_state(self.random_state)
        self.shape_ = working_shape(frames.shape[1:], self.resolution)
        chosen = random.permutation(len(frames))[: self.n_patches]
        maps = np.stack([c1(s1(grey_image(frames[i], self.shape_), 0), 0) for i in chosen])
        self.patches_ = []
        shares = np.array_split(np.arange(self.n_patches) % len(maps), len(PATCH_SIDES))
        for side, sources in zip(PATCH_SIDES, shares, strict=True):
            windows = sliding_window_view(maps, (side, side, len(ANGLES)), axis=(1, 2, 3))
            top, left = (random.randint(n, size=len(sources)) for n in windows.shape[1:3])
            self.patches_.append(np.ascontiguousarray(windows[sources, top, left, 0]))
        variance = np.concatenate([patches.ravel() for patches in self.patches_]).var()
        self.sharpness_ = 0.5 / max(float(variance), 1e-8)
        return self

    @property
    def _n_features_out(self) -> int:
        return sum(map(len, self.patches_))

    def transform(self, X: Any) -> np.ndarray:
        """Describe each frame."""
        check_is_fitted(self)
        # A frame is many small calls that hold the interpreter lock, and is worth sending away.
        settings = self.shape_, self.patches_, self.sharpness_
        return map_blocks(_describe, check_frames(X), self.n_jobs, *settings, prefer="processes")

    def layers(self, frame: Any) -> HMAXLayers:
        """Every layer's response to one frame (H, W[, 3])."""
        check_is_fitted(self)
        image = grey_image(check_frames([frame])[0], self.shape_)
        pairs = [s1(image, band) for band in range(len(POOL_SIZES))]
        bands = [c1(pair, band) for band, pair in enumerate(pairs)]
        s2: list[list[np.ndarray]] = []
        for patches in self.patches_:
            matches = [
                _match(_distances(maps[None], patches)[0], patches, self.sharpness_)
                for maps in _fitting(bands, patches)
            ]
            s2 += [[match[..., k] for match in matches] for k in range(len(patches))]
        c2 = np.array([max(match.max() for match in matches) for matches in s2])
        return HMAXLayers(image, np.concatenate(pairs), bands, s2, c2)
