"""The second stage: look closely at where each joint was guessed to be, and move it.

A wrist looks much the same wherever it is, so this stage carries over to poses that the first
has never seen. It is trained by displacing true poses by the first stage's own held-out errors.
"""

from dataclasses import dataclass, replace

import numpy as np

from posegp._parallel import parallel_map
from posegp.tracking.cells import patches
from posegp.tracking.sparse import FoldedGP, fit_sparse

TRIALS = 8000  # displaced poses that each joint's GP learns from, at most
POINTS = 800  # inducing points
WIDTH, NOISE = 1.0, 0.1
ERROR_SHARE = 0.45  # learn on shrunken errors: several short, sure steps beat one long one


@dataclass(frozen=True, eq=False)
class Refiner:
    """For each joint, a GP from its patch to its correction.

    Attributes:
        helps: (J,) whether the joint is moved at all.
        size: the window's width and height.
        steps: how many times each joint is moved.
        context: the weight of one pixel of the other joints' positions, beside the patches.
    """

    gps: list[FoldedGP]
    helps: np.ndarray
    size: np.ndarray
    steps: int = 4
    context: float = 0.8

    def look(
        self, maps: list[np.ndarray], rows: np.ndarray, poses: np.ndarray, joint: int
    ) -> np.ndarray:
        """Coarse and fine patches around one joint of each pose, and where the other joints lie."""
        here = poses[:, joint]
        others = (poses - here[:, None]).reshape(len(poses), -1)
        seen = [patches(level, rows, (here + 0.5) / self.size) for level in maps]
        return np.hstack([*seen, others * self.context / np.sqrt(poses.shape[1])], dtype=np.float32)

    def __call__(
        self, maps: list[np.ndarray], poses: np.ndarray, fold: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Corrected poses (N, J, 2), and the novelty (N, J) of the patches they end on."""
        poses, rows, novelty = poses.copy(), np.arange(len(poses)), np.empty(poses.shape[:2])
        for _ in range(self.steps):
            for joint, gp in enumerate(self.gps):
                move, novelty[:, joint] = gp.predict(self.look(maps, rows, poses, joint), fold)
                poses[:, joint] += self.helps[joint] * move
        return poses, novelty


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

    A joint is left alone unless correcting it helps on held-out folds.
    """
    rows = np.resize(rng.permutation(len(truth)), min(TRIALS, 4 * len(truth)))
    errors = ERROR_SHARE * np.nan_to_num(guessed - truth)[rng.integers(len(truth), size=len(rows))]
    starts = np.where(np.isnan(truth), guessed, truth)[rows]
    starts += errors * rng.choice([-1, 1], (len(rows), 1, 2)) + rng.normal(0, 0.5, starts.shape)
    moves, trial = truth[rows] - starts, Refiner([], np.ones(truth.shape[1], bool), size)
    tasks = (
        (trial.look(maps, rows, starts, j), [moves[:, j]], fold[rows], POINTS, WIDTH, NOISE, seed)
        for j, seed in enumerate(rng.spawn(truth.shape[1]))
    )
    trial = replace(trial, gps=[gp for (gp,) in parallel_map(fit_sparse, tasks, n_jobs, "threads")])
    poses = np.array([guessed[:n_real], trial(maps, guessed[:n_real], fold[:n_real])[0]])
    before, after = np.nansum(np.linalg.norm(poses - truth[:n_real], axis=3), axis=1)
    return replace(trial, helps=after < before)
