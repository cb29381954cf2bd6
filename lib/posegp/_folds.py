"""Validation folds that neither video nor a sorted table can mislead."""

from typing import Any

import numpy as np

from posegp._checks import check_groups


def fold_numbers(n_rows: int, groups: Any, n_folds: int) -> np.ndarray:
    """The fold (N,) in which each row is tested, counted from 0.

    Without `groups` the rows are independent, and are dealt at random. With them, clips stay whole,
    so two clips give two folds. The exception is a clip that dwarfs the rest, such as a lone one:
    holding it out would leave little to learn from, so it is cut into chunks.
    """
    clips = check_groups(groups, n_rows)
    if clips is None:
        return np.random.default_rng(0).permutation(n_rows) % n_folds
    second, most = np.sort(np.bincount(clips, minlength=2))[-2:]
    if most > max(n_rows / 2, 2 * second):
        chunks = np.arange(most) * min(-(-2 * n_folds * most // n_rows), most) // most
        clips[clips == np.bincount(clips).argmax()] = clips.max() + 1 + chunks
    sizes, load = np.bincount(clips), np.zeros(n_folds)
    home = np.empty(len(sizes), dtype=int)
    for clip in np.argsort(-sizes, kind="stable"):  # longest first, to the lightest fold
        home[clip] = load.argmin()
        load[home[clip]] += sizes[clip]
    return home[clips]


def make_folds(
    n_rows: int, groups: Any = None, n_folds: int = 3
) -> list[tuple[np.ndarray, np.ndarray]]:
    """`fold_numbers` as (train, test) row numbers. One row gives no folds."""
    fold = fold_numbers(n_rows, groups, n_folds)
    tested = (fold == k for k in np.unique(fold) if n_rows > 1)
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]
