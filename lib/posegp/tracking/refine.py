"""The second stage: look closely at where each joint was guessed to be, and move it.

A wrist looks much the same wherever it is, so this stage carries over to poses that the first
has never seen. It is trained by knocking true poses off by the first stage's own held-out errors.
"""

from dataclasses import dataclass

import numpy as np

from posegp._parallel import parallel_map
from posegp.tracking.cells import patches
from posegp.tracking.sparse import SparseGP, fit_sparse

TRIALS = 8000  # knocked-off poses that each joint's GP learns from, at most
POINTS = 800
WIDTH, NOISE, CONTEXT = 1.0, 0.1, 0.8
MOST_STEPS = 3


def _look(
    maps: list[np.ndarray], size: np.ndarray, rows: np.ndarray, poses: np.ndarray, joint: int
) -> np.ndarray:
    """Coarse and fine patches around one joint of each pose, and where the other joints lie."""
    here = poses[:, joint]
    others = (poses - here[:, None]).reshape(len(poses), -1) * CONTEXT / np.sqrt(poses.shape[1])
    seen = [patches(level, rows, (here + 0.5) / size) for level in maps]
    return np.hstack([*seen, others], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Refiner:
    """For each joint, a GP from patch to correction, and the number of times to apply it."""

    gps: list[SparseGP]
    steps: np.ndarray
    size: np.ndarray  # the window's width and height

    def path(
        self, maps: list[np.ndarray], poses: np.ndarray, fold: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Poses (steps + 1, N, J, 2) from the guess on, and the last patches' novelty (N, J)."""
        path = np.repeat(poses[None], MOST_STEPS + 1, axis=0)
        rows, novelty = np.arange(len(poses)), np.empty(poses.shape[:2])
        for step in range(MOST_STEPS):
            for joint, gp in enumerate(self.gps):
                if step < max(self.steps[joint], 1):
                    X = _look(maps, self.size, rows, path[step], joint)
                    move, novelty[:, joint] = gp.predict(X, fold)
                    path[step + 1 :, :, joint] += move * (step < self.steps[joint])
        return path, novelty


def fit_refiner(
    maps: list[np.ndarray],
    size: np.ndarray,
    truth: np.ndarray,
    guessed: np.ndarray,
    fold: np.ndarray,
    n_real: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Refiner:
    """Learn from true and held-out poses (N, J, 2), of which the first `n_real` are not copies.

    A joint keeps as many steps as help on held-out folds, which may be none.
    """
    rows = np.resize(rng.permutation(len(truth)), min(TRIALS, 4 * len(truth)))
    errors = np.nan_to_num(guessed - truth)[rng.integers(len(truth), size=len(rows))]
    starts = np.where(np.isnan(truth), guessed, truth)[rows]
    starts += errors * rng.choice([-1, 1], (len(rows), 1, 2)) + rng.normal(0, 0.5, starts.shape)
    moves = truth[rows] - starts
    tasks = (
        (_look(maps, size, rows, starts, j), moves[:, j], fold[rows], POINTS, WIDTH, [NOISE], seed)
        for j, seed in enumerate(rng.spawn(truth.shape[1]))
    )
    gps = parallel_map(fit_sparse, tasks, n_jobs, "threads")
    trial = Refiner(gps, np.full(len(gps), MOST_STEPS), size)
    path = trial.path(maps, guessed[:n_real], fold[:n_real])[0]
    distances = np.nansum(np.linalg.norm(path - truth[:n_real], axis=3), axis=1)
    return Refiner(gps, distances.argmin(axis=0), size)
