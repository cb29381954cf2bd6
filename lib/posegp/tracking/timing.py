"""Using time: how much, and how to do it to a video that never ends."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from scipy.ndimage import maximum_filter

from posegp.sequences.motions import Clip, Motions
from posegp.sequences.smoothing import choose_strength, smooth

REACH = 32  # frames further apart than this say nothing about each other
CUT = 2  # times the neighbouring changes of the picture


def _smooth_joints(joints: np.ndarray, relative: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Smooth (N, J, d), each joint with its own strength. NaN frames are skipped over."""
    missing = np.isnan(joints)
    variances = np.where(missing, np.inf, relative**2 * np.maximum(strength, 1e-9)[:, None])
    start = np.nanmean(joints, axis=0)
    means = np.nan_to_num(joints - start)
    path = smooth(means.reshape(len(means), -1), variances.reshape(len(means), -1), 1.0)
    return np.where(missing | (strength == 0)[:, None], joints, start + path.reshape(joints.shape))


def choose_smoothing(
    joints: np.ndarray,
    relative: np.ndarray,
    truth: np.ndarray,
    clips: np.ndarray,
    times: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each joint's best strength (J,) for held-out `joints` (N, J, d), and the joints smoothed.

    Rows are laid out at their frame numbers, so labels a second apart are not taken for
    neighbours. Where they are too sparse to show a gain, there is no smoothing.
    """
    linked = (np.diff(clips) == 0) & (np.diff(times) < REACH)
    runs = [
        run for run in np.split(np.arange(len(joints)), np.flatnonzero(~linked) + 1) if len(run) > 2
    ]

    def smoothed(strength: np.ndarray | float) -> np.ndarray:
        path = joints.copy()
        for run in runs:
            slots = times[run] - times[run[0]]
            laid_out = np.full((2, slots[-1] + 1, *joints.shape[1:]), np.nan)
            laid_out[0, slots], laid_out[1, slots] = joints[run], relative[run]
            each = strength * np.ones(joints.shape[1])
            path[run] = _smooth_joints(laid_out[0], laid_out[1], each)[slots]
        return path

    best = choose_strength(
        lambda at: np.nansum(np.linalg.norm(smoothed(at) - truth, axis=2), axis=0)
    )
    return best, smoothed(best)


def choose_motions(
    joints: np.ndarray,
    truth: np.ndarray,
    clips: np.ndarray,
    times: np.ndarray,
    folds: np.ndarray,
    error: Callable[[np.ndarray], float],
) -> tuple[Motions | None, np.ndarray]:
    """The training movements, if recalling them helps held-out `joints`; and those joints after."""
    linked, flat = (np.diff(clips) == 0) & (np.diff(times) == 1), joints.reshape(len(joints), -1)
    runs = np.split(np.arange(len(flat)), np.flatnonzero(~linked) + 1)
    held = [(Clip.of(flat[run]), folds[run]) for run in runs]
    poses, shape = truth.reshape(flat.shape), joints.shape
    motions, path = Motions.fit(poses, linked, folds, held, lambda p: error(p.reshape(shape)))
    return motions, path.reshape(shape)


def _settle(
    joints: np.ndarray, relative: np.ndarray, strength: np.ndarray, motions: Motions | None
) -> np.ndarray:
    """Smooth, recall the training movements, then draw straight lines through the blank frames."""
    seen = np.flatnonzero(np.isfinite(joints[:, 0, 0]))
    if not len(seen) or len(joints) == 1:
        return joints
    path = _smooth_joints(joints, relative, strength).reshape(len(joints), -1)
    columns = (motions(Clip.of(path)) if motions else path)[seen].T
    lines = [np.interp(np.arange(len(joints)), seen, column) for column in columns]
    return np.transpose(lines).reshape(joints.shape)


def links(glances: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Whether (N - 1,) each frame runs on into the next, with no gap in `times` and no cut.

    At a cut the picture changes far more than in the two steps on either side.
    """
    steps = np.nan_to_num(np.linalg.norm(np.diff(glances, axis=0), axis=1))
    around = maximum_filter(steps, footprint=[1, 1, 0, 1, 1], mode="constant")
    noise = np.sqrt(glances.shape[1]) / 2  # half a grey level
    return (np.diff(times) == 1) & ((steps <= CUT * around + noise) | (len(steps) < 2))


def smooth_stream(
    blocks: Iterable[Sequence[np.ndarray]], strength: np.ndarray, motions: Motions | None = None
) -> Iterator[tuple[np.ndarray, ...]]:
    """Smooth blocks of (joints, relative, ..., glances, times), lagging `REACH` frames.

    Each block that comes out ends with one more array: whether each frame had a neighbour.
    """

    def settled(rows: slice) -> tuple[np.ndarray, ...]:
        linked = links(*held[-2:])
        runs = np.split(np.arange(len(linked) + 1), np.flatnonzero(~linked) + 1)
        paths = [_settle(held[0][run], held[1][run], strength, motions) for run in runs]
        joined = np.r_[linked, False] | np.r_[False, linked]
        return tuple(part[rows] for part in (np.concatenate(paths), *held[1:], joined))

    held: list[np.ndarray] = []
    sent = 0  # the leading rows of `held` that have gone out already
    for block in blocks:
        held = [np.concatenate(p) for p in zip(held, block, strict=True)] if held else [*block]
        ready = len(held[0]) - REACH
        if ready > sent:
            yield settled(slice(sent, ready))
            held, sent = [a[max(ready - REACH, 0) :] for a in held], min(ready, REACH)
    if held:
        yield settled(slice(sent, None))
