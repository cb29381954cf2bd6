"""The close look: examine where each joint was found to be, and move it.

A wrist looks much the same wherever it is, so this stage carries over to poses that were never
seen. It is trained by displacing true poses by the earlier stages' own held-out errors.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from posegp._parallel import parallel_map
from posegp.features.cells import cell_maps, channel_gains, patches
from posegp.tracking.sparse import FoldedGP, fit_sparse

# The sides of the coarse and the fine cells; the share of an error that one step learns to mend,
# since short, sure steps beat one long one; the longest error, in pixels; and the steps.
VIDEO, MASK = ((12, 4), 0.3, 4.0, 2), ((8, 3), 0.45, np.inf, 4)
PATCHES = 5, 5, 2  # cells along each side of a patch: coarse, fine, and of a network's map
TRIALS = 8000  # displaced poses that each joint's GP learns from, at most
POINTS = 800  # inducing points
WIDTH, NOISE = 1.0, 0.1
DEEP, DEPTH = 2.0, 32  # the gain on a network's map, and how many of its channels are read


@dataclass(frozen=True, eq=False)
class Refiner:
    """For each joint, a GP from its patch to its correction.

    Attributes:
        helps: (J,) whether the joint is moved at all.
        size: the window's width and height, in the joints' pixels.
        sides, gains, exposed: how its maps of cells are made.
        steps: how many times each joint is moved.
        context: the weight of one pixel of the other joints' positions, beside the patches.
    """

    gps: list[FoldedGP]
    helps: np.ndarray
    size: np.ndarray
    sides: tuple[int, ...]
    gains: np.ndarray
    exposed: bool = True
    steps: int = 2
    context: float = 0.8

    def maps(self, windows: Any, deep: Sequence[Any]) -> list[np.ndarray]:
        """The coarse and the fine cells of windows, and a network's maps if there are any."""
        maps = cell_maps(windows, self.sides, self.exposed)
        for cells in maps:
            cells *= self.gains
        return maps if deep[0] is None else [*maps, DEEP * np.array([d[..., :DEPTH] for d in deep])]

    def look(
        self, maps: list[np.ndarray], rows: np.ndarray, poses: np.ndarray, joint: int
    ) -> np.ndarray:
        """Coarse and fine patches around one joint of each pose, and where the other joints lie."""
        here = poses[:, joint]
        others = (poses - here[:, None]).reshape(len(poses), -1)
        seen = [patches(m, rows, (here + 0.5) / self.size, PATCHES[k]) for k, m in enumerate(maps)]
        return np.hstack([*seen, others * self.context / np.sqrt(poses.shape[1])], dtype=np.float32)

    def __call__(
        self, windows: np.ndarray, deep: Sequence[Any], poses: np.ndarray, fold: int | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Corrected poses (N, J, 2), and the novelty (N, J) of the patches they end on."""
        poses, rows, novelty = poses.copy(), np.arange(len(poses)), np.empty(poses.shape[:2])
        maps = self.maps(windows, deep)
        for _ in range(self.steps):
            for joint, gp in enumerate(self.gps):
                move, novelty[:, joint] = gp.predict(self.look(maps, rows, poses, joint), fold)
                poses[:, joint] += self.helps[joint] * move
        return poses, novelty


def fit_refiner(
    examples: Sequence[Any], size: np.ndarray, errors: np.ndarray, rng: Any, n_jobs: int | None
) -> Refiner:
    """Learn from `Example`s, whose poses are in the pixels of `size`, and held-out `errors`."""
    windows, poses, deep, folds = zip(*examples, strict=True)
    truth, fold = np.array(poses), np.array(folds)
    # A mask's window has no more pixels than `size`, and no finder has brought its joints near.
    sides, share, furthest, steps = VIDEO if windows[0].shape[1] > size[0] else MASK
    gains = channel_gains(cell_maps(windows[:: len(windows) // 50 + 1], sides[:1], True)[0])
    trial = Refiner([], np.ones(truth.shape[1], bool), size, sides, gains, steps=steps)
    maps = trial.maps(windows, deep)
    rows = np.resize(rng.permutation(len(truth)), min(TRIALS, 4 * len(truth)))
    errors = share * rng.choice(np.nan_to_num(errors), len(rows)).clip(-furthest, furthest)
    starts = np.where(np.isnan(truth), np.nanmean(truth, axis=0), truth)[rows]
    starts += errors * rng.choice([-1, 1], (len(rows), 1, 2)) + rng.normal(0, 0.5, starts.shape)
    moves = truth[rows] - starts

    def fit(joint: int, seed: np.random.Generator) -> FoldedGP:
        X = trial.look(maps, rows, starts, joint)
        return fit_sparse(X, [moves[:, joint]], fold[rows], POINTS, WIDTH, NOISE, seed)[0]

    tasks = enumerate(rng.spawn(truth.shape[1]))
    return replace(trial, gps=parallel_map(fit, tasks, n_jobs, "threads"))
