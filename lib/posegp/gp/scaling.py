"""Standardising columns, and walking over large tables in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from posegp._checks import check_choice

BLOCK_VALUES = 2**23  # numbers in one block's largest array: 64 MiB in float64
WIDE = 256  # from this many features on, float32 input is multiplied in float32


def blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices over the rows, such that a block's (rows, width) array is of a fixed size."""
    step = max(BLOCK_VALUES // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, n_rows, step))


@dataclass(frozen=True, eq=False)
class Scaler:
    """(values - mean) / scale, column by column. A column that never varied maps to zero."""

    mean: np.ndarray
    scale: np.ndarray
    varies: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, standardize: bool | str = True) -> "Scaler":
        """Learn from (N, D) values without copying them.

        `standardize=False` only centres. "auto" standardises, except that an image descriptor gets
        one scale for all columns: a corner that happened to be still in training would otherwise
        be magnified enormously. We take a table for a descriptor when it has 64 or more columns,
        no negative value, and a quarter of its columns reach a tenth of its largest value.

        A constant column gets a tiny scale: as an output, it is predicted with a tiny spread.
        """
        check_choice("standardize", standardize, ("auto", True, False))
        low, high = values.min(axis=0).astype(float), values.max(axis=0).astype(float)
        size = np.maximum(np.abs(low), np.abs(high))
        varies = high - low > 4 * np.finfo(values.dtype).eps * size
        mean = np.where(varies, values.mean(axis=0, dtype=float), low)
        scale = np.ones(len(mean))
        if standardize:
            span, squares = np.where(varies, high - low, 1.0), np.zeros(len(mean))
            for rows in blocks(len(values), 16 * len(mean)):
                part = (values[rows] - mean) / span  # so that squares neither overflow nor vanish
                squares += np.einsum("ij,ij->j", part, part)
            tiny = 1e-7 * np.where(size > 0, size, 1.0)
            scale = np.where(varies, span * np.sqrt(squares / len(values)), tiny)
        descriptor = varies.sum() >= 64 and low.min() >= 0
        if (
            standardize == "auto"
            and descriptor
            and np.quantile(high[varies], 0.75) > high.max() / 10
        ):
            scale[:] = np.sqrt(np.mean(scale[varies] ** 2))
        return cls(mean, scale, varies)

    @classmethod
    def identity(cls, n_columns: int) -> "Scaler":
        """A scaler that changes nothing."""
        return cls(np.zeros(n_columns), np.ones(n_columns), np.ones(n_columns, dtype=bool))

    def __call__(self, values: np.ndarray, dtype: type | np.dtype = np.float64) -> np.ndarray:
        """Standardised values, as a new array."""
        exact = np.result_type(values.dtype, dtype)
        scaled = np.subtract(values, self.mean.astype(exact), order="C")
        scaled *= (self.varies / self.scale).astype(exact)
        return scaled.astype(dtype, copy=False)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        """Back to the columns' own units."""
        return scaled * self.scale + self.mean


def working_dtype(X: np.ndarray) -> np.dtype:
    """float32 halves the cost of distances between long vectors. Short ones stay exact."""
    return X.dtype if X.shape[1] >= WIDE else np.dtype(np.float64)
