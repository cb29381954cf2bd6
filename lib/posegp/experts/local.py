"""Fergie and Galata's model: local GP experts, weighted by a gate (eqs. 13 to 15)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from posegp._arrays import thin, working_dtype
from posegp._checks import check_choice, check_count, check_groups, check_training_data
from posegp.experts.expert import ExpertRegressor, inverse_variance
from posegp.experts.fast.covariances import covariances
from posegp.experts.gate import SparseLogisticGate
from posegp.gp.base import Components
from posegp.gp.prior import Prior

MOST_GATE_ROWS = 20_000


@dataclass(repr=False, eq=False)
class LocalGPRegressor(ExpertRegressor):
    """A mixture of GPs, each trained on one neighbourhood of poses.

    Args:
        n_experts: T. By default it follows the number of rows, from 1 up to 32.
        expert_size: S, the rows that each expert learns from. By default an expert takes up to half
            as many again as are nearest to it, thinned to at most 1,000. It takes at least three
            for each feature, up to 400 or a third of all rows.
        centers: "kmeans" or "random".
        gate: "logistic" (eq. 10), "inverse_variance" (eq. 7's weights), or any classifier with
            `predict_proba`. It learns from at most 20,000 rows.
        top_k: ask only the k experts that the gate likes best. "inverse_variance" must still ask
            all of them to find out.
        ard: give each feature its own length scale; "auto" tries both on held-out rows.
        prior: on each expert's hyperparameters: "default" is `posegp.gp.Prior()`, and None is
            the paper's plain marginal likelihood.
        standardize: as in `GPRegressor`.
        n_jobs: experts fitted at once, as in joblib.
        random_state: seeds the centres.

    Attributes:
        experts_: a list of `Expert`.
        n_merged_: how many of the T centres fell on another, as when the poses have few values.
        ard_, standardize_: the choices that "auto" made.
        centers_: (T, P) their centres, in Y's units.
        labels_: (N,) the expert nearest to each training pose, which the gate learns to predict.
        gate_: the fitted classifier; None with "inverse_variance".
    """

    n_experts: int | None = None
    expert_size: int | None = None
    centers: str = "kmeans"
    gate: Any = "logistic"
    top_k: int | None = None
    ard: bool | str = "auto"
    prior: Prior | str | None = "default"
    standardize: bool | str = "auto"
    n_jobs: int | None = None
    random_state: Any = 0

    def fit(
        self, X: Any, y: Any, groups: Any = None, like: ExpertRegressor | None = None
    ) -> "LocalGPRegressor":
        """Learn from X (N, D) and y, (N,) or (N, P). `groups` gives each row's clip.

        `like` is a model fitted to the same rows, whose experts are taken over.
        """
        if not hasattr(self.gate, "predict_proba"):
            name = "gate, unless a classifier with predict_proba,"
            check_choice(name, self.gate, ("logistic", "inverse_variance"))
        if self.top_k is not None:
            check_count("top_k", self.top_k, self.n_experts, "n_experts")
        X, Y = check_training_data(self, X, y)
        groups = check_groups(groups, len(X))
        rows = self._fit_experts(X, Y, groups, like)
        self.rows_ = np.unique(np.concatenate([expert.rows for expert in self.experts_]))
        self.X_ = self.x_scaler_(X[self.rows_], working_dtype(X))
        self.gate_ = gate = self._new_gate()
        if gate is not None:
            rows = rows[thin(len(rows), MOST_GATE_ROWS)]
            clips = groups is not None and has_fit_parameter(gate, "groups")
            gate.fit(X[rows], self.labels_[rows], **({"groups": groups[rows]} if clips else {}))
        return self

    def _new_gate(self) -> Any:
        if self.gate == "inverse_variance":
            return None
        if self.gate == "logistic" or len(self.experts_) == 1:  # others refuse a single class
            return SparseLogisticGate("cv", self.standardize_)
        gate = clone(self.gate)
        unseeded = [
            k for k, v in gate.get_params().items() if k.endswith("random_state") and v is None
        ]
        return gate.set_params(**dict.fromkeys(unseeded, self.random_state))

    def _block_width(self) -> int:
        return max(len(self.X_), self.centers_.size)

    def _components(self, X: np.ndarray, spread: bool) -> Components:
        """Eq. 13: the gate's probabilities p(c_i | x), and each expert's mean and variance."""
        weights = np.ones((len(X), len(self.experts_)))
        if self.gate_ is not None:
            weights[:] = 0
            weights[:, self.gate_.classes_] = self.gate_.predict_proba(X)
            weights = self._keep_top(weights)

        means, variances = np.empty((2, len(X), *self.centers_.shape))
        # Each k is expert.kernel(new[rows], the inputs of expert.rows), as in eqs. 14 and 15.
        new = self.x_scaler_(X, self.X_.dtype)
        asked = covariances(self.experts_, self.rows_, self.X_, new, weights > 0)
        for i, (expert, (rows, k)) in enumerate(zip(self.experts_, asked, strict=True)):
            means[:, i], variances[:, i] = expert.mean, expert.scale**2  # where it is not asked
            if len(k):
                means[rows, i], variances[rows, i] = expert.predict(k, spread or self.gate_ is None)
        if self.gate_ is None:
            weights = self._keep_top(inverse_variance(variances))
        return self._in_units(weights, means, variances)

    def _keep_top(self, weights: np.ndarray) -> np.ndarray:
        if self.top_k is not None:
            np.put_along_axis(weights, np.argsort(-weights, axis=1)[:, self.top_k :], 0.0, axis=1)
        return weights / weights.sum(axis=1, keepdims=True)
