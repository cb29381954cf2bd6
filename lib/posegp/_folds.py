"""Validation folds that neither video nor a sorted table can mislead."""

from typing import Any

import numpy as np

from posegp._checks import check_groups

LONGEST_RUN = 50  # rows dealt together when no clips are given: a second or two of video


def make_folds(
    n_rows: int, groups: Any = None, n_folds: int = 3
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return (train, test) row numbers; every row is tested once. One row gives no folds.

    Clips stay whole, so two clips give two folds, and a lone clip is cut into chunks. Without
    `groups`, short runs of rows go to the folds in turn: a run keeps most neighbouring frames
    together, and dealing in turn spreads a sorted table over all folds.
    """
    if n_rows < 2:
        return []
    clips = check_groups(groups, n_rows)
    if clips is None:
        run = int(np.clip(n_rows // (12 * n_folds), 1, LONGEST_RUN))
        fold = np.arange(n_rows) // run % n_folds
    elif clips.max() == 0:
        fold = np.arange(n_rows) * min(2 * n_folds, n_rows) // n_rows % n_folds
    else:
        sizes, load = np.bincount(clips), np.zeros(n_folds)
        home = np.empty(len(sizes), dtype=int)
        for clip in np.argsort(-sizes, kind="stable"):  # longest first, to the lightest fold
            home[clip] = load.argmin()
            load[home[clip]] += sizes[clip]
        fold = home[clips]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def fold_numbers(n_rows: int, groups: Any, n_folds: int) -> np.ndarray:
    """The fold (N,) of `make_folds` in which each row is tested."""
    numbers = np.zeros(n_rows, dtype=int)
    for number, (_, test) in enumerate(make_folds(n_rows, groups, n_folds)):
        numbers[test] = number
    return numbers
