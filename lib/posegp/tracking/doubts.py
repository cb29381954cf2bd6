"""Labels that could mislead training or flatter its report: repeated, bunched or wrong."""

import numpy as np

from posegp._folds import fold_numbers

FOLDS = 4
FAR = 12  # times the median
NEIGHBOURS = 5  # labels at most this many frames apart are one bunch


def repeated(glances: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Whether each row repeats an earlier one: the same labels on much the same picture."""
    flat = np.nan_to_num(joints, nan=np.inf).reshape(len(joints), -1).round(6)
    _, first, kind = np.unique(flat, axis=0, return_index=True, return_inverse=True)
    earlier = first[kind]
    return (earlier != np.arange(len(flat))) & (np.abs(glances - glances[earlier]).mean(axis=1) < 3)


def count_bunches(clips: np.ndarray, times: np.ndarray, glances: np.ndarray) -> int:
    """The runs of labels that are near in time, and far more alike than most pairs of frames."""
    steps = np.square(np.diff(glances, axis=0)).sum(axis=1)
    jumps = steps > 2 * glances.var(axis=0).sum() / 4  # a quarter of two random frames' step
    return int(1 + np.sum((np.diff(clips) != 0) | (np.diff(times) > NEIGHBOURS) | jumps))


def folds(clips: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each row's fold. Rows are in order of clip and time.

    A clip that has most of the labels is divided at its long gaps first.
    """
    most = clips == np.bincount(clips).argmax()
    if most.sum() > max(2 * len(clips) / 3, 1):
        own = np.cumsum(np.r_[0, np.diff(times) > 10 * np.median(np.diff(times[most]))])
        clips = np.where(most, clips.max() + 1 + own, clips)
    return fold_numbers(len(clips), clips, FOLDS)


def doubtful(errors: np.ndarray, relative: np.ndarray, least: float) -> np.ndarray:
    """Which labels (N, J) lie far from a held-out answer, given its `relative` error (N, J, 1).

    Far is beyond `least`, and many times the usual miss: of any joint, and of this one when it is
    this sure.
    """
    misses = np.linalg.norm(errors, axis=2)
    surprises = misses / relative[..., 0]
    return (misses > max(FAR * np.nanmedian(misses), least)) & (
        surprises > FAR * np.nanmedian(surprises, 0)
    )
