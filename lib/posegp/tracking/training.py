"""Prepare the tracker's training set: choose the view, cut the windows, add altered copies."""

import numpy as np

from posegp._parallel import parallel_map
from posegp.features.frames import BLOCK
from posegp.tracking.cells import SIDES, cell_maps, channel_gains
from posegp.tracking.copies import altered_copy
from posegp.tracking.describe import Describer
from posegp.tracking.following import FollowingView
from posegp.tracking.sparse import fit_sparse
from posegp.tracking.views import FixedView, View, cut_all, into_frame, into_window

MOST_COPIES = 10  # rows for each labelled frame, itself included


def mean_distance(errors: np.ndarray) -> float:
    """The mean length of errors (N, J, d), over the labelled joints."""
    return float(np.nanmean(np.linalg.norm(errors, axis=2)))


def _held_out_error(
    view: View, frames: list[np.ndarray], joints: np.ndarray, fold: np.ndarray
) -> float:
    windows, places = cut_all(view, frames)
    cells = cell_maps(windows, SIDES[:1])[0]
    X, Y = (cells * channel_gains(cells)).reshape(len(cells), -1), into_window(joints, places)
    (gp,) = fit_sparse(X, [Y.reshape(len(Y), -1)], fold, 500, 1.0, 0.02, np.random.default_rng(0))
    return mean_distance(into_frame(gp.predict(X, fold)[0].reshape(Y.shape), places)[0] - joints)


def choose_view(frames: list[np.ndarray], joints: np.ndarray, fold: np.ndarray, crop: bool) -> View:
    """A fixed box, unless following the person is clearly better on held-out folds."""
    fixed = FixedView.fit(frames, joints if crop and joints.shape[2] == 2 else None)
    if not crop:
        return fixed
    if joints.shape[2] == 2:
        # Following relies on colours, so it is kept for a person whose every joint travels.
        roaming = np.nanvar(joints, axis=0).sum(axis=1).min()
        if roaming < 0.25 * np.nanvar(joints, axis=1).sum(axis=1).mean():
            return fixed
    following, step = FollowingView.fit(frames, joints), len(frames) // 800 + 1
    sample = frames[::step], joints[::step], fold[::step]
    better = _held_out_error(following, *sample) < 0.9 * _held_out_error(fixed, *sample)
    return following if better else fixed


def _block(
    windows: np.ndarray,
    joints: np.ndarray,
    describer: Describer,
    masks: bool,
    rng: np.random.Generator | None,
) -> list[np.ndarray]:
    if rng is not None:
        copies = [altered_copy(*pair, masks, rng) for pair in zip(windows, joints, strict=True)]
        windows, joints = map(np.array, zip(*copies, strict=True))
    return [joints, *describer(windows)]


def training_rows(
    windows: np.ndarray,
    joints: np.ndarray,
    describer: Describer,
    masks: bool,
    n_rows: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> list[np.ndarray]:
    """Joints, features and maps: first of the windows, then of whole sets of altered copies."""
    rounds = int(np.clip(round(n_rows / len(windows)), 1, MOST_COPIES))
    tasks = (
        (windows[rows], joints[rows], describer, masks, rng.spawn(1)[0] if altered else None)
        for altered in range(rounds)
        for rows in (slice(start, start + BLOCK) for start in range(0, len(windows), BLOCK))
    )
    blocks = parallel_map(_block, tasks, n_jobs, "threads")
    return [np.concatenate(parts) for parts in zip(*blocks, strict=True)]
