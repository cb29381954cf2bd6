"""The recommended model: global GPs beside local experts, with held-out clips as the judge."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice, pairwise
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from posegp._checks import (
    check_choice,
    check_count,
    check_groups,
    check_training_data,
    shaped_like_targets,
)
from posegp._folds import fold_numbers
from posegp._parallel import one_thread, parallel_map
from posegp.experts import partition
from posegp.experts.expert import MOST_ARD_FEATURES, Guess
from posegp.experts.held_out import Loss, checked_stretches, fit_and_check, tune_kernel
from posegp.experts.nearest import Nearest
from posegp.experts.relevance import choose_weighting
from posegp.experts.sequence import Timing
from posegp.experts.stacking import Blend
from posegp.experts.vote import VoteGate, beyond_nearest
from posegp.gp.base import MixtureRegressor
from posegp.gp.kernel import SHAPES, Kernel, sq_distances
from posegp.gp.mixture import Mixture
from posegp.gp.prior import Prior
from posegp.gp.scaling import Scaler
from posegp.gp.training import fit_kernel

MOST_GLOBAL_ROWS, MOST_ARD_ROWS = 4000, 1000


class EnsembleGPRegressor(MixtureRegressor):
    """A blend of global GPs and local experts that adapts to the data, video or plain table.

    1. Features are weighted by how well the pose explains them, or, if they are few and all of
       use, whitened (`relevance.py`).
    2. A global GP gets the kernel with the least held-out error (`held_out.py`). With at most 128
       weighted features, a second one learns a length scale for each. Both see about 4,000 rows
       at most.
    3. Local experts cover the poses, behind a non-linear gate (`vote.py`).
    4. The nearest training rows offer their own poses (`nearest.py`).
    5. Held-out predictions set these members' shares and correct their spreads (`stacking.py`),
       and decide how far `predict_sequence` trusts time (`sequence.py`, `motions.py`).

    The error in question is absolute when the outputs look like joints, and otherwise squared.

    Args:
        n_jobs: experts fitted at once, as in joblib.
        relevance: do step 1.
        tune: choose the global kernel by held-out error, not by marginal likelihood.
        matern: allow the Matérn kernel as well as the squared exponential.
        n_partitions: how many times the poses are divided among local experts; 0 for none.
        calibrate: correct the spreads.
        random_state: seeds the partitions.
        n_neighbors: how many nearest rows offer their poses; 0 for none.

    Attributes:
        relevance_: (D,) how well the pose explains each feature, from 0 to 1.
        blend_: its `shares` are the weights of each global GP, each partition and the neighbours.
        experts_: the global GPs, then the local experts: the first columns of the `Mixture`.
    """

    def __init__(
        self,
        n_jobs: int | None = None,
        relevance: bool = True,
        tune: bool = True,
        matern: bool = True,
        n_partitions: int = 2,
        calibrate: bool = True,
        random_state: Any = 0,
        n_neighbors: int = 8,
    ) -> None:
        self.n_jobs = n_jobs
        self.relevance = relevance
        self.tune = tune
        self.matern = matern
        self.n_partitions = n_partitions
        self.calibrate = calibrate
        self.random_state = random_state
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any, groups: Any = None) -> "EnsembleGPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P). `groups` gives each row's clip."""
        for name in ("relevance", "tune", "matern", "calibrate"):
            check_choice(name, getattr(self, name), (True, False))
        for name in ("n_partitions", "n_neighbors"):
            if getattr(self, name) != 0:
                check_count(f"{name}, unless 0,", getattr(self, name))
        X, Y = check_training_data(self, X, y)
        if len(X) < 2:
            raise ValueError("Nothing can be held out with n_samples=1. Give at least 2 rows.")
        groups, rng = check_groups(groups, len(X)), check_random_state(self.random_state)
        folds = fold_numbers(len(X), groups, 4)
        groups = np.zeros(len(X), dtype=int) if groups is None else groups
        self.y_scaler_ = Scaler.fit(Y)
        poses, loss = self.y_scaler_(Y), Loss.of(self.y_scaler_)
        places, sample = poses * loss.metric, partition.evenly(len(X), MOST_GLOBAL_ROWS)
        sample = np.union1d(sample, np.unique(folds, return_index=True)[1])  # miss no small fold
        self.weighting_, self.relevance_ = choose_weighting(
            X[sample], places[sample] if self.relevance else None, folds[sample], loss.power == 1
        )

        # Plan the GPs as (rows, outputs, how to choose the kernel). For the gates' sake, the first
        # has further outputs: which expert each row belongs to.
        labels, neighborhoods = _partitions(places, self.n_partitions, rng)
        one_hots = [np.eye(label.max() + 1, dtype=np.float32)[label[sample]] for label in labels]
        shapes = SHAPES if self.matern else SHAPES[:1]
        tuned = partial(tune_kernel, folds=folds[sample], loss=loss, shapes=shapes)
        likely = partial(fit_kernel, shape=shapes[-1], prior=Prior(), tol=1e-3)
        plan = [(sample, np.hstack([poses[sample], *one_hots]), tuned if self.tune else likely)]
        if X.shape[1] <= MOST_ARD_FEATURES and self.weighting_.mixing is None:
            plan.append((sample, poses[sample], partial(_fit_ard, self.relevance_)))
        self.n_global_ = len(plan)
        plan += [(rows, poses[rows], likely) for rows in neighborhoods]

        stretches = checked_stretches(len(X), groups)
        checked = np.concatenate(stretches)
        Z, weigh = self.weighting_(X[checked]), self.weighting_
        tasks = ((r, weigh(X[r]), y, how, folds[r], Z, folds[checked]) for r, y, how in plan)
        results = parallel_map(fit_and_check, tasks, self.n_jobs)
        self.experts_, guesses = [fitted for fitted, _ in results], [guess for _, guess in results]
        self.rows_ = np.unique(np.concatenate([sample, *neighborhoods]))
        self.X_ = weigh(X[self.rows_])

        with one_thread():
            sq = sq_distances(Z, self.X_[np.searchsorted(self.rows_, sample)])
            sq[folds[checked][:, None] == folds[sample]] = np.inf  # no vote from a row's own fold
            truth, gaps = poses[checked], beyond_nearest(sq)
            teams = zip(one_hots, labels, self._teams(guesses, one_hots), strict=True)
            self.gates_ = [
                VoteGate.fit(one_hot, scores, gaps, label[checked], means - truth[:, None], loss)
                for one_hot, label, (scores, means, _) in teams
            ]
            self.nearest_ = None
            if self.n_neighbors:
                self.nearest_ = Nearest.fit(poses[sample], self.n_neighbors, sq, truth)
            members = self._members(guesses, sq)
            wary = self.nearest_ is not None and self.weighting_.mixing is not None
            self.blend_ = Blend.fit(*members, truth, loss, self.calibrate, wary)
            whole = self.blend_(*members)
            self.timing_ = Timing.fit(whole, stretches, poses, groups, folds, self.n_global_, loss)
        return self

    def predict_sequence(self, X: Any) -> np.ndarray:
        """Predict one clip, whose rows are in time order at the training clips' frame rate.

        Where held-out clips gained by it, the path is drawn towards the training movements.
        """
        clip, scaler = self.predict_distribution(X), self.y_scaler_
        scaled = (clip.means - scaler.mean) / scaler.scale, clip.variances / scaler.scale**2
        return shaped_like_targets(self, scaler.undo(self.timing_(Mixture(clip.weights, *scaled))))

    def _teams(self, guesses: list[Guess], one_hots: list[np.ndarray]) -> Iterator[tuple[Any, ...]]:
        """For each partition, its gate's scores (N, T) and its experts' means and variances."""
        scores, local = guesses[0][0][:, len(self.y_scaler_.mean) :], guesses[self.n_global_ :]
        for start, end in pairwise(np.cumsum([0, *(one_hot.shape[1] for one_hot in one_hots)])):
            means, variances = np.stack(local[start:end], axis=2)
            yield scores[:, start:end], means, variances

    def _members(self, guesses: list[Guess], sq: np.ndarray) -> tuple[list[Mixture], np.ndarray]:
        """A mixture for each global GP, each partition and the neighbours; and the trust in each.

        `sq` (N, G) holds the distances to the global GP's rows.
        """
        p, ones, gaps = len(self.y_scaler_.mean), np.ones((len(sq), 1)), beyond_nearest(sq)
        members = [
            Mixture(ones, m[:, None, :p], v[:, None, :p]) for m, v in guesses[: self.n_global_]
        ]
        teams = self._teams(guesses, [gate.members for gate in self.gates_])
        for gate, (scores, means, variances) in zip(self.gates_, teams, strict=True):
            members.append(Mixture(gate(scores, gaps), means, variances))
        trust = np.ones((len(members), len(sq)))
        if self.nearest_ is None:
            return members, trust
        return [*members, self.nearest_(sq)], np.vstack([trust, self.nearest_.trust(sq)])

    def _block_width(self) -> int:
        return max(len(self.X_), (len(self.experts_) + self.n_neighbors) * len(self.y_scaler_.mean))

    def _components(self, X: np.ndarray, spread: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        Z = self.weighting_(X)
        sq, guesses = sq_distances(self.X_, Z), []
        owns = [np.searchsorted(self.rows_, expert.rows) for expert in self.experts_]
        for expert, own in zip(self.experts_, owns, strict=True):
            inputs = self.X_[own] if expert.kernel.ard else self.X_  # else the distances suffice
            guesses.append(expert.predict(expert.kernel(inputs, Z, sq[own]).T, spread))
        whole = self.blend_(*self._members(guesses, np.ascontiguousarray(sq[owns[0]].T)))
        scaler = self.y_scaler_
        return whole.weights, scaler.undo(whole.means), whole.variances * scaler.scale**2


def _partitions(
    places: np.ndarray, n_partitions: int, rng: Any
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Each partition's label for every row, and the rows of all their experts."""
    labels, neighborhoods = [], []
    for fineness in islice(cycle([1.0, 0.6, 1.5]), n_partitions):
        count = max(round(fineness * partition.default_count(len(places))), 1)
        centers = partition.choose_centers(places, count, "kmeans", rng)
        labels.append(partition.nearest(places, centers))
        neighborhoods += partition.default_members(centers, places, labels[-1])
    return labels, neighborhoods


def _fit_ard(relevance: np.ndarray, X: np.ndarray, Y: np.ndarray, sq: np.ndarray) -> Kernel:
    """Learn a length scale for each feature afresh, as if `relevance` had not been applied."""
    rows = partition.evenly(len(X), MOST_ARD_ROWS)
    prior = Prior(sparsity=min(10 * X.shape[1] / len(rows), 1.0))  # ample rows need little help
    return fit_kernel(X[rows], Y[rows], ard=True, prior=prior, tol=1e-4, units=relevance)
