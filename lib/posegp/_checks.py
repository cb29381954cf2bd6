"""Input validation: every message names what arrived and what to change."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import psutil
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

_TABLE: dict[str, Any] = {"dtype": (np.float64, np.float32), "ensure_all_finite": False}


class TooLargeError(MemoryError, ValueError):
    """The job was refused before it began, because it cannot fit in memory."""


def list_rows(rows: np.ndarray, most: int = 8) -> str:
    """Such as "row 3" or "rows 3, 7, 9 and 12 more"."""
    shown = ", ".join(str(row) for row in rows[:most])
    rest = f" and {len(rows) - most} more" if len(rows) > most else ""
    return f"{'row' if len(rows) == 1 else 'rows'} {shown}{rest}"


def check_finite(values: np.ndarray, name: str) -> None:
    """Refuse NaN and infinity, naming the rows. Makes no copy of `values`."""
    table = values.reshape(len(values), -1)
    with np.errstate(all="ignore"):
        suspects = np.flatnonzero(~np.isfinite(np.einsum("ij->i", table)))
    bad = suspects[~np.isfinite(table[suspects]).all(axis=1)]  # a finite row's sum can overflow
    if len(bad):
        raise ValueError(
            f"{name} contains NaN or infinity in {list_rows(bad)} (counting from 0). "
            "Drop those rows or fill in the values."
        )


def in_seconds(table: Any) -> Any:
    """Dates as seconds since 1970 (UTC) and durations as seconds, whatever unit they come in."""
    if hasattr(table, "select_dtypes"):  # a data frame
        if any(dtype.kind in "mM" for dtype in table.dtypes):
            return table.apply(in_seconds)
    elif getattr(getattr(table, "dtype", None), "kind", "") in ("m", "M"):
        values = np.asarray(table, table.dtype.base)  # a time zone becomes UTC
        start = np.zeros((), f"{values.dtype.kind}8[s]")
        return (values - start) / np.timedelta64(1, "s")
    return table


def check_table(
    model: BaseEstimator, X: Any, *, fitting: bool = False, name: str = "X", gaps: bool = False
) -> Any:
    """Return X as a finite float (N, D) array; float32 and memory maps are not copied.

    When `fitting`, the model records the columns; otherwise it must be fitted, on the same ones.
    With `gaps`, NaN is allowed.
    """
    if not fitting:
        check_is_fitted(model)
    # scikit-learn's conversions take longer than a small fit's sums, so ready arrays skip them.
    ready = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in _TABLE["dtype"]
    X = validate_data(model, in_seconds(X), reset=fitting, skip_check_array=ready, **_TABLE)
    if not gaps:
        check_finite(X, name)
    elif len(bad := np.flatnonzero(np.isinf(X).any(axis=1))):
        raise ValueError(
            f"{name} contains infinity in {list_rows(bad)} (counting from 0). "
            "Mark a missing value with NaN."
        )
    return X


def check_targets_given(model: BaseEstimator, Y: Any) -> None:
    if Y is None:
        raise ValueError(
            f"{type(model).__name__} requires y to be passed, but the target y is None."
        )


def check_same_length(n_rows: int, values: Any, name: str) -> None:
    if len(values) != n_rows:
        raise ValueError(
            f"X has {n_rows} rows but {name} has {len(values)}: inconsistent numbers of samples. "
            f"Give one row of {name} for each row of X."
        )


def check_training_data(model: BaseEstimator, X: Any, Y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return X (N, D) and float64 Y (N, P), and record Y's shape for `shaped_like_targets`."""
    check_targets_given(model, Y)
    X = check_table(model, X, fitting=True)
    if not (type(Y) is np.ndarray and Y.dtype == float and Y.size and Y.ndim in (1, 2)):
        lax = {"ensure_2d": False, "ensure_all_finite": False}
        Y = check_array(in_seconds(Y), dtype=np.float64, input_name="y", **lax)
    check_same_length(len(X), Y, "Y")
    check_finite(Y, "Y")
    model.flat_targets_ = Y.ndim == 1
    return X, Y.reshape(len(Y), -1)


def shaped_like_targets(model: BaseEstimator, values: np.ndarray) -> np.ndarray:
    """Turn (N, 1) into (N,) if the model was fitted on a flat Y."""
    return values[:, 0] if model.flat_targets_ else values


def check_groups(groups: Any, n_rows: int) -> np.ndarray | None:
    """Return each row's clip as 0, 1, ... in order of first appearance, or None."""
    if groups is None:
        return None
    labels = np.asarray(groups)
    if labels.ndim != 1:
        raise ValueError(f"groups must hold one label a row, but has shape {labels.shape}.")
    check_same_length(n_rows, labels, "groups")
    _, first, codes = np.unique(labels.astype(str), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def clip_rows(groups: Any, n_rows: int) -> list[np.ndarray]:
    """Each clip's row numbers, in order. Without `groups`, the rows are one clip."""
    clips = check_groups(groups, n_rows)
    if clips is None:
        return [np.arange(n_rows)]
    return np.split(np.argsort(clips, kind="stable"), np.cumsum(np.bincount(clips))[:-1])


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse a setting that is not among `choices`."""
    if (not np.isscalar(value) and value is not None) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_count(name: str, value: Any, most: int | None = None, of: str = "n_samples") -> int:
    """Refuse a setting that is not a whole number from 1 to `most`, the number of `of`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more; got {value!r}.")
    if most is not None and int(value) > most:
        raise ValueError(f"{name}={value} is more than {of}={most}. Lower {name}.")
    return int(value)


def check_number(name: str, value: Any, *, allow_zero: bool = False) -> float:
    """Refuse a setting that is not a finite number above zero (or, if allowed, zero)."""
    number = float(value) if isinstance(value, Real) else np.nan
    if not (0 < number < np.inf or (allow_zero and number == 0)):
        least = "0 or more" if allow_zero else "above 0"
        raise ValueError(f"{name} must be a finite number, {least}; got {value!r}.")
    return number


def check_square_memory(what: str, n_rows: int, instead: str, matrices: int = 4) -> None:
    """Refuse at once a job that holds more N x N float64 matrices than memory has room for."""
    needed = matrices * 8 * n_rows**2
    if needed > 2**28 and needed > (free := psutil.virtual_memory().available):
        raise TooLargeError(
            f"{what} on {n_rows:,} rows needs about {needed / 2**30:,.1f} GiB of memory, "
            f"and {free / 2**30:.1f} GiB is free. Use {instead} instead."
        )
