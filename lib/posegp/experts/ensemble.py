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
from posegp._folds import make_folds
from posegp._parallel import one_thread, parallel_map
from posegp.experts import partition
from posegp.experts.expert import MOST_ARD_FEATURES, Guess
from posegp.experts.held_out import Loss, checked_stretches, fit_and_check, tune_kernel
from posegp.experts.relevance import Weighting, feature_relevance
from posegp.experts.sequence import Timing
from posegp.experts.stacking import Blend
from posegp.experts.vote import VoteGate, beyond_nearest
from posegp.gp.base import MixtureRegressor
from posegp.gp.kernel import SHAPES, Kernel, sq_distances
from posegp.gp.mixture import Mixture
from posegp.gp.prior import Prior
from posegp.gp.scaling import Scaler, working_dtype
from posegp.gp.training import fit_kernel

MOST_GLOBAL_ROWS, MOST_ARD_ROWS = 4000, 1000


class EnsembleGPRegressor(MixtureRegressor):
    """A blend of global GPs and local experts that adapts to the data, video or plain table.

    1. Features are weighted by how well the pose explains them (`relevance.py`).
    2. A global GP gets the kernel with the least held-out error (`held_out.py`). With at most 128
       features, a second one learns a length scale for each. Both see at most 4,000 rows.
    3. Local experts cover the poses, behind a non-linear gate (`vote.py`).
    4. Held-out predictions set these members' shares and correct their spreads (`stacking.py`),
       and decide how far `predict_sequence` trusts time (`sequence.py`).

    The error in question is absolute when the outputs look like joints, and otherwise squared.

    Args:
        n_jobs: experts fitted at once, as in joblib.
        relevance: do step 1.
        tune: choose the global kernel by held-out error, not by marginal likelihood.
        matern: allow the Matérn kernel as well as the squared exponential.
        n_partitions: how many times the poses are divided among local experts; 0 for none.
        calibrate: correct the spreads.
        random_state: seeds the partitions.

    Attributes:
        relevance_: (D,) each feature's weight, from 0 to 1.
        blend_: its `shares` are the weights of each global GP, then of each partition.
        experts_: the global GPs, then the local experts, as in the columns of the `Mixture`.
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
    ) -> None:
        self.n_jobs = n_jobs
        self.relevance = relevance
        self.tune = tune
        self.matern = matern
        self.n_partitions = n_partitions
        self.calibrate = calibrate
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> "EnsembleGPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P). `groups` gives each row's clip."""
        for name in ("relevance", "tune", "matern", "calibrate"):
            check_choice(name, getattr(self, name), (True, False))
        if self.n_partitions != 0:
            check_count("n_partitions, unless 0,", self.n_partitions)
        X, Y = check_training_data(self, X, y)
        if len(X) < 2:
            raise ValueError("Nothing can be held out with n_samples=1. Give at least 2 rows.")
        groups, rng = check_groups(groups, len(X)), check_random_state(self.random_state)
        folds = np.zeros(len(X), dtype=int)
        for k, (_, held) in enumerate(make_folds(len(X), groups, 4)):
            folds[held] = k
        self.y_scaler_ = Scaler.fit(Y)
        poses, loss = self.y_scaler_(Y), Loss.of(self.y_scaler_)
        places, sample = poses * loss.metric, partition.evenly(len(X), MOST_GLOBAL_ROWS)
        self._fit_weighting(X[sample], places[sample], folds[sample], rng)

        # Plan the GPs as (rows, outputs, how to choose the kernel). For the gates' sake, the first
        # has further outputs: which expert each row belongs to.
        labels, neighborhoods = _partitions(places, self.n_partitions, rng)
        one_hots = [np.eye(label.max() + 1, dtype=np.float32)[label[sample]] for label in labels]
        shapes = SHAPES if self.matern else SHAPES[:1]
        tuned = partial(tune_kernel, folds=folds[sample], loss=loss, shapes=shapes)
        likely = partial(fit_kernel, shape=shapes[-1], prior=Prior(), tol=1e-3)
        plan = [(sample, np.hstack([poses[sample], *one_hots]), tuned if self.tune else likely)]
        if X.shape[1] <= MOST_ARD_FEATURES:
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
            members = self._members(guesses, gaps)
            self.blend_ = Blend.fit(members, truth, loss, self.calibrate)
            whole, ends = self.blend_(members), np.cumsum([0, *map(len, stretches)])
            clips = [whole[start:end] for start, end in pairwise(ends)]
            self.timing_ = Timing.fit(clips, truth, self.n_global_, loss)
        return self

    def predict_sequence(self, X: Any) -> np.ndarray:
        """Predict one clip, whose rows are in time order at the training clips' frame rate."""
        clip, scaler = self.predict_distribution(X), self.y_scaler_
        scaled = (clip.means - scaler.mean) / scaler.scale, clip.variances / scaler.scale**2
        return shaped_like_targets(self, scaler.undo(self.timing_(Mixture(clip.weights, *scaled))))

    def _fit_weighting(
        self, X: np.ndarray, places: np.ndarray, folds: np.ndarray, rng: Any
    ) -> None:
        scaler, dtype = Scaler.fit(X, "auto"), working_dtype(X)
        self.relevance_ = np.ones(X.shape[1])
        if self.relevance:
            explained = feature_relevance(scaler(X, dtype), places, folds, rng)
            if explained.any():
                self.relevance_ = np.sqrt(explained / explained.max())
        if X.shape[1] <= MOST_ARD_FEATURES:  # the second GP may yet find a use for any of them
            self.relevance_ = np.maximum(self.relevance_, 1e-3)
        self.weighting_ = Weighting.of(scaler, self.relevance_, dtype)

    def _teams(self, guesses: list[Guess], one_hots: list[np.ndarray]) -> Iterator[tuple[Any, ...]]:
        """For each partition, its gate's scores (N, T) and its experts' means and variances."""
        scores, local = guesses[0][0][:, len(self.y_scaler_.mean) :], guesses[self.n_global_ :]
        for start, end in pairwise(np.cumsum([0, *(one_hot.shape[1] for one_hot in one_hots)])):
            means, variances = np.stack(local[start:end], axis=2)
            yield scores[:, start:end], means, variances

    def _members(self, guesses: list[Guess], gaps: np.ndarray) -> list[Mixture]:
        """One mixture for each global GP, then one for each partition."""
        p, ones = len(self.y_scaler_.mean), np.ones((len(gaps), 1))
        members = [
            Mixture(ones, m[:, None, :p], v[:, None, :p]) for m, v in guesses[: self.n_global_]
        ]
        teams = self._teams(guesses, [gate.members for gate in self.gates_])
        for gate, (scores, means, variances) in zip(self.gates_, teams, strict=True):
            members.append(Mixture(gate(scores, gaps), means, variances))
        return members

    def _block_width(self) -> int:
        return max(len(self.X_), len(self.experts_) * len(self.y_scaler_.mean))

    def _components(self, X: np.ndarray, spread: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        Z = self.weighting_(X)
        sq, guesses = sq_distances(self.X_, Z), []
        owns = [np.searchsorted(self.rows_, expert.rows) for expert in self.experts_]
        for expert, own in zip(self.experts_, owns, strict=True):
            inputs = self.X_[own] if expert.kernel.ard else self.X_  # else the distances suffice
            guesses.append(expert.predict(expert.kernel(inputs, Z, sq[own]).T, spread))
        whole = self.blend_(self._members(guesses, beyond_nearest(sq[owns[0]].T)))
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
