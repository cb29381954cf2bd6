"""The recommended model: global GPs beside local experts, with held-out clips as the judge."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from posegp._arrays import sq_distances, thin
from posegp._checks import (
    check_choice,
    check_count,
    check_groups,
    check_training_data,
    shaped_like_targets,
)
from posegp._folds import fold_numbers
from posegp._parallel import one_thread, parallel_map
from posegp._repeats import without_copies
from posegp._scaling import Scaler, pose_scaler
from posegp.ensemble.additive import fit_additive
from posegp.ensemble.ard import fit_ard
from posegp.ensemble.gating import LabelScores, VoteGate, beyond_nearest, divide
from posegp.ensemble.held_out import (
    Loss,
    Rows,
    checked_stretches,
    fit_and_check,
    regress,
    tune_kernel,
)
from posegp.ensemble.nearest import Nearest
from posegp.ensemble.noise import Noise
from posegp.ensemble.stacking import Blend, cover_factor, widen
from posegp.ensemble.timing import Timing
from posegp.ensemble.weighting import choose_scaling, choose_weights
from posegp.experts.expert import Guess, learn_kernel
from posegp.experts.partition import default_count
from posegp.gp import Mixture, Prior
from posegp.gp.base import Components, MixtureRegressor
from posegp.gp.training import Search

MOST_GLOBAL_ROWS = 4000


@dataclass(repr=False, eq=False)
class EnsembleGPRegressor(MixtureRegressor):
    """A blend of global GPs and local experts, in which held-out rows make every choice.

    1. Features are scaled or ranked, and weighted by relevance if that helps (`weighting.py`).
    2. A global GP on up to 4,000 rows gets the kernel of least held-out error (`held_out.py`).
       A GP with a length scale for each feature (`ard.py`), a straight line and a sum of steps
       (`additive.py`) join it if they do about as well.
    3. Local experts cover the poses, behind a non-linear gate (`gating.py`).
    4. The nearest training rows offer their own poses (`nearest.py`).
    5. Held-out predictions set these members' shares and correct their spreads (`stacking.py`,
       `noise.py`), and decide how far `predict_sequence` trusts time (`timing.py`).

    Exact copies of a row count once.

    Args:
        n_jobs: experts fitted at once, as in joblib.
        relevance: try weighting the features.
        tune: choose the global kernel by held-out error, not by marginal likelihood.
        matern: allow the Matérn kernel as well as the squared exponential.
        n_partitions: how many times the poses are divided among local experts; 0 for none.
        calibrate: correct the spreads.
        random_state: seeds the partitions.
        n_neighbors: how many nearest rows offer their poses; 0 for none.
        loss: the error to minimise. "squared" suits tables: each output counts in its own spread.
            "absolute" suits joints: all outputs count in their common unit. None takes "absolute"
            if `fit` is given `groups`, and otherwise "squared".

    Attributes:
        relevance_: (D,) each feature's weight, from 0 to 1; all 1 if weighting did not help.
        blend_: its `shares` are the weights of each global GP, each of `additive_`, each partition
            and the neighbours. The `Mixture`'s components come in that order. A member with no
            share is not asked, and its components are placeholders.
        experts_: the `n_global_` global GPs, then the local experts.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    n_jobs: int | None = None
    relevance: bool = True
    tune: bool = True
    matern: bool = True
    n_partitions: int = 2
    calibrate: bool = True
    random_state: Any = 0
    n_neighbors: int = 8
    loss: str | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> "EnsembleGPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P).

        `groups` gives each row's clip. Without it the rows count as independent, which video's are
        not: for a single clip, pass a constant.
        """
        for name in ("relevance", "tune", "matern", "calibrate"):
            check_choice(name, getattr(self, name), (True, False))
        for name in ("n_partitions", "n_neighbors"):
            if getattr(self, name) != 0:
                check_count(f"{name}, unless 0,", getattr(self, name))
        check_choice("loss", self.loss, ("squared", "absolute", None))
        X, Y = check_training_data(self, X, y)
        if len(X) < 2:
            raise ValueError("Nothing can be held out with n_samples=1. Give at least 2 rows.")
        groups = check_groups(groups, len(X))
        rows, self.repeats_ = without_copies(X, Y)
        if 1 < len(rows) < len(X):
            X, Y, groups = X[rows], Y[rows], None if groups is None else groups[rows]
        n_folds = int(np.clip(400 // len(X), 4, 10))  # few rows can afford more, and need them
        folds = fold_numbers(len(X), groups, n_folds)
        absolute = groups is not None if self.loss is None else self.loss == "absolute"
        groups = np.zeros(len(X), dtype=int) if groups is None else groups
        self.y_scaler_ = Scaler.fit(Y)
        loss = Loss(self.y_scaler_.scale / pose_scaler(Y).scale, 1 if absolute else 2)
        stretches = checked_stretches(len(X), groups)
        sample = thin(len(X), MOST_GLOBAL_ROWS)
        sample = np.union1d(sample, np.unique(folds, return_index=True)[1])  # miss no small fold
        data = Rows(X, self.y_scaler_(Y), folds)
        with one_thread():
            checked = np.concatenate(stretches)
            members, trust = self._fit_members(data, sample, checked, loss)
            whole = self._fit_blend(members, trust, data[checked], loss)
            first = self.n_global_ + len(self.additive_)
            self.timing_ = Timing.fit(whole, stretches, data.Y, groups, folds, first, loss)
        return self

    def _fit_members(
        self, data: Rows, sample: np.ndarray, checked: np.ndarray, loss: Loss
    ) -> tuple[list[Mixture], np.ndarray]:
        """Steps 1 to 4. Returns `_members` for the `checked` rows, each made without its fold."""
        scaling, optimism = self._fit_weighting(data, sample, loss)
        known, held = (data[rows].mapped(self.weighting_) for rows in (sample, checked))
        rng, places = check_random_state(self.random_state), data.Y * loss.metric
        counts = np.array([1.0, 0.6, 1.5]) * default_count(len(places))  # each its own fineness
        counts = np.resize(counts.round().clip(1).astype(int), int(self.n_partitions))
        teams = [divide(places, count, rng) for count in counts]
        labels = [one_hot[sample] for one_hot, _ in teams]

        shapes = ("se", "matern") if self.matern else ("se",)
        likely = partial(learn_kernel, search=Search(tol=1e-3, prior=Prior()), shape=shapes[-1])
        tuned = partial(tune_kernel, folds=known.folds, loss=loss, shapes=shapes)
        plan = [(sample, tuned if self.tune else likely, labels)]
        plan += [(rows, likely, []) for _, team in teams for rows in team]
        tasks = ((r, data[r].mapped(self.weighting_), held, *how) for r, *how in plan)
        experts, found, scores = zip(*parallel_map(fit_and_check, tasks, self.n_jobs), strict=True)
        guesses = [(held.Y + optimism * (means - held.Y), spread) for means, spread in found]
        self.experts_, self.n_global_, rival = list(experts), 1, guesses[0][0]
        if ard := fit_ard(sample, known, held, rival, loss):
            self.experts_.insert(1, ard[0])
            guesses.insert(1, ard[1])
            self.n_global_ = 2
        additive = fit_additive(data, scaling, checked, rival, loss)
        self.additive_ = list(additive)
        self.rows_ = np.unique(np.concatenate([expert.rows for expert in experts]))
        self.X_ = self.weighting_(data.X[self.rows_])

        sq = sq_distances(held.X, known.X)
        sq[held.folds[:, None] == known.folds] = np.inf  # no vote from a row's own fold
        self.scores_ = [LabelScores(*regress(experts[0], one_hot)) for one_hot in labels]
        logs = [gate.log(score) for gate, score in zip(self.scores_, scores[0], strict=True)]
        self.gates_, gaps = [], beyond_nearest(sq)
        for (one_hot, _), log, (means, _) in zip(teams, logs, self._teams(guesses), strict=True):
            own, errors = one_hot[checked].argmax(axis=1), means - held.Y[:, None]
            self.gates_.append(VoteGate.fit(one_hot[sample], log, gaps, own, errors, loss))
        count = self.n_neighbors
        self.nearest_ = Nearest.fit(known.Y, count, sq, held.Y) if count else None
        return self._members(guesses, list(additive.values()), logs, sq)

    def _fit_weighting(self, data: Rows, sample: np.ndarray, loss: Loss) -> tuple[Scaler, float]:
        """Step 1. Returns a plain scaler for the features, and `choose_weights`' optimism."""
        plain = choose_scaling(data, loss)
        self.relevance_, optimism = np.ones(data.X.shape[1]), 1.0
        if self.relevance:
            self.relevance_, optimism = choose_weights(data[sample].mapped(plain), loss)
        self.weighting_ = plain.times(self.relevance_)
        return plain.scaler if plain.quantiles is None else Scaler.fit(data.X), optimism

    def _fit_blend(
        self, members: list[Mixture], trust: np.ndarray, held: Rows, loss: Loss
    ) -> Mixture:
        """Step 5, without time. Returns the finished predictions for the `held` rows."""
        self.blend_ = Blend.fit(members, trust, held.Y, loss, self.calibrate)
        whole, self.noise_, self.cover_factor_ = self.blend_(members, trust), None, 1.0
        if self.calibrate:
            self.noise_, factors = Noise.fit(held.mapped(self.weighting_), whole)
            self.cover_factor_ = cover_factor(whole := widen(whole, factors), held.Y)
        return widen(whole, self.cover_factor_)

    def predict_sequence(self, X: Any) -> np.ndarray:
        """Predict one clip, whose rows are in time order at the training clips' frame rate.

        Where held-out clips gained by it, the path is drawn towards the training movements.
        """
        clip, scaler = self.predict_distribution(X), self.y_scaler_
        scaled = (clip.means - scaler.mean) / scaler.scale, clip.variances / scaler.scale**2
        return shaped_like_targets(self, scaler.undo(self.timing_(Mixture(clip.weights, *scaled))))

    def _teams(self, guesses: list[Guess]) -> list[np.ndarray]:
        """For each partition, its experts' means and variances, (2, N, T, P)."""
        local = iter(guesses[self.n_global_ :])
        return [np.stack(list(islice(local, len(s.offsets))), axis=2) for s in self.scores_]

    def _members(
        self, guesses: list[Guess], additive: list[Guess], scores: list[np.ndarray], sq: np.ndarray
    ) -> tuple[list[Mixture], np.ndarray]:
        """Each member's mixture, and the trust in each, row by row.

        `sq` (N, G) holds the distances to the global GPs' rows.
        """
        ones, gaps = np.ones((len(sq), 1)), beyond_nearest(sq)
        whole = guesses[: self.n_global_] + additive
        members = [Mixture(ones, means[:, None], variances[:, None]) for means, variances in whole]
        for gate, score, team in zip(self.gates_, scores, self._teams(guesses), strict=True):
            members.append(Mixture(gate(score, gaps), *team))
        trust = np.ones((len(members), len(sq)))
        for i, model in enumerate(self.additive_):
            trust[self.n_global_ + i] = model.trust(additive[i][1])
        if self.nearest_ is None:
            return members, trust
        return [*members, self.nearest_(sq)], np.vstack([trust, self.nearest_.trust(sq)])

    def _block_width(self) -> int:
        return max(len(self.X_), (len(self.experts_) + self.n_neighbors) * len(self.y_scaler_.mean))

    def _components(self, X: np.ndarray, spread: bool) -> Components:
        Z = self.weighting_(X)
        sq = sq_distances(self.X_, Z)
        guesses: list[Guess] = []
        owns = [np.searchsorted(self.rows_, expert.rows) for expert in self.experts_]
        sizes = [1] * self.n_global_ + [0] * len(self.additive_)  # the experts in each member
        sizes += [len(score.offsets) for score in self.scores_]
        asked = np.repeat(self.blend_.shares[: len(sizes)] > 0, sizes)
        for i, (expert, own) in enumerate(zip(self.experts_, owns, strict=True)):
            if i > 0 and not asked[i]:
                guesses.append(guesses[0])
                continue
            kernel = expert.kernel
            k = (kernel(self.X_[own], Z) if kernel.ard else kernel.from_distances(sq[own])).T
            guesses.append(expert.predict(k, spread))
            if i == 0:
                scores = [score(k) for score in self.scores_]
        shares = self.blend_.shares[self.n_global_ :]
        additive = [
            m.predict(X) if s else guesses[0] for m, s in zip(self.additive_, shares, strict=False)
        ]
        near = np.ascontiguousarray(sq[owns[0]].T)
        whole, scaler = self.blend_(*self._members(guesses, additive, scores, near)), self.y_scaler_
        factor = self.cover_factor_ * (self.noise_(Z, whole) if self.noise_ and spread else 1.0)
        return whole.weights, scaler.undo(whole.means), whole.variances * factor * scaler.scale**2
