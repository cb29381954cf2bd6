"""Centring and scaling columns."""

from dataclasses import dataclass, replace

import numpy as np

from posegp._arrays import blocks
from posegp._checks import check_choice


@dataclass(frozen=True, eq=False)
class Scaler:
    """(values - mean) / scale, column by column. A column that never varied maps to zero."""

    mean: np.ndarray
    scale: np.ndarray
    varies: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, standardize: bool | str = True) -> "Scaler":
        """Learn from (N, D) values without copying them.

        True gives each column a spread of 1, "shared" is `shared()`, and False only centres.
        A constant column gets a tiny scale: as an output, it is predicted with a tiny spread.
        """
        check_choice("standardize", standardize, (True, "shared", False))
        low, high = values.min(axis=0).astype(float), values.max(axis=0).astype(float)
        size = np.maximum(np.abs(low), np.abs(high))
        varies = high - low > 1e-15 * size  # more than float64's rounding
        mean = values.mean(axis=0, dtype=float).astype(np.result_type(values.dtype, "f"))
        mean, scale = np.where(varies, mean, low), np.ones(len(mean))
        if standardize:
            span, squares = np.where(varies, high - low, 1.0), np.zeros(len(mean))
            for rows in blocks(len(values), 16 * len(mean)):
                part = (values[rows] - mean) / span  # so that squares neither overflow nor vanish
                squares += np.einsum("ij,ij->j", part, part)
            tiny = 1e-7 * np.where(size > 0, size, 1.0)
            scale = np.where(varies, span * np.sqrt(squares / len(values)), tiny)
        scaler = cls(mean, scale, varies)
        return scaler.shared() if standardize == "shared" else scaler

    @classmethod
    def identity(cls, n_columns: int) -> "Scaler":
        """A scaler that changes nothing."""
        return cls(np.zeros(n_columns), np.ones(n_columns), np.ones(n_columns, dtype=bool))

    @property
    def is_uneven(self) -> bool:
        """Whether the scales differ by enough, a tenth, for `shared` to be another answer."""
        scales = self.scale[self.varies]
        return len(scales) > 1 and scales.std() > 0.1 * scales.mean()

    def shared(self, least: float = 0.0) -> "Scaler":
        """One scale for all columns, which keeps the proportions of a pose or an image descriptor.

        Standardised, the head's tremor would count as much as a wrist's sweep, and a corner of the
        picture that happened to be still would be magnified enormously. A column with under
        `least` of the largest spread is stretched to that.
        """
        if not self.varies.any():
            return self
        share = np.where(self.varies, self.scale / self.scale[self.varies].max(), 1.0)
        share = np.maximum(share, least)
        return replace(self, scale=self.scale * np.sqrt(np.mean(share[self.varies] ** 2)) / share)

    def __call__(self, values: np.ndarray, dtype: type | np.dtype = np.float64) -> np.ndarray:
        """Standardised values, as a new array."""
        exact = np.result_type(values.dtype, dtype)
        scaled = np.subtract(values, self.mean.astype(exact), order="C")
        scaled *= (self.varies / self.scale).astype(exact)
        return scaled.astype(dtype, copy=False)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        """Back to the columns' own units."""
        return scaled * self.scale + self.mean


def pose_scaler(poses: np.ndarray, least: float = 0.1) -> Scaler:
    """Keeps a pose's proportions, but lets no column shrink so far that it passes for noise."""
    return Scaler.fit(poses).shared(least)
