"""Fergie and Galata's gate: a sparse logistic regression from features to experts."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from posegp._arrays import blocks
from posegp._checks import (
    check_finite,
    check_groups,
    check_number,
    check_same_length,
    check_table,
    check_targets_given,
)
from posegp._folds import make_folds
from posegp._scaling import Scaler
from posegp.experts import lasso
from posegp.experts.fast.solver import solve_path

PATH = 0.5 ** np.arange(15)  # penalties, as fractions of the least that zeroes every weight
TOL, PATH_TOL = 3e-5, 2e-3  # on the objective: for the answer, and for the steps towards it


@dataclass(repr=False, eq=False)
class SparseLogisticGate(ClassifierMixin, BaseEstimator):
    """Minimises mean log loss + `alpha` x the L1 norm of the weights (eqs. 10 to 12).

    The paper's lambda is N x `alpha`. We add an unpenalised intercept, without which a class in
    the middle of a feature's range could never win.

    Args:
        alpha: the penalty, or "cv" to choose it by log loss on held-out rows or clips.
        standardize: penalise the weights of standardised features, so that units do not matter.
            "shared" keeps the features in proportion.
        random_state: unused, since the fit is deterministic.

    Attributes:
        coef_: (T, D) weights, in X's units. intercept_: (T,). alpha_: the penalty used.
        alphas_, cv_losses_: the penalties tried and their held-out log losses, with "cv".
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    alpha: float | str = "cv"
    standardize: bool | str = True
    random_state: Any = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> "SparseLogisticGate":
        """Learn from X (N, D) and class labels y (N,). `groups` gives each row's clip."""
        Z, labels, scaler, factors = self._prepare(X, y)
        groups = check_groups(groups, len(labels))
        error = lasso.log_loss(lasso.null_weights(Z, labels, len(self.classes_)).T @ Z, labels)[1]
        slopes = np.abs(lasso.loss_gradient(Z, error)).max(axis=1)
        alphas = PATH * max((slopes[1:] / factors[1:]).max(), 1e-30)
        if isinstance(self.alpha, str) and self.alpha == "cv":
            self.cv_losses_ = self._cross_validate(Z, labels, groups, np.outer(alphas, factors))
            self.alphas_ = alphas[: len(self.cv_losses_)]
            best = self.cv_losses_.argmin() if len(self.alphas_) else len(PATH) // 3
            self.alpha_ = float(alphas[best])
        else:
            self.alpha_ = check_number('alpha, unless "cv",', self.alpha, allow_zero=True)
        steps = [*alphas[2::2][alphas[2::2] > 2 * self.alpha_], self.alpha_]
        tols = [5 * PATH_TOL] * (len(steps) - 1) + [TOL]
        *_, W = solve_path(Z, labels, len(self.classes_), np.outer(steps, factors), tols)
        self.coef_ = W[1:].T / scaler.scale
        self.intercept_ = W[0] - self.coef_ @ scaler.mean
        return self

    def path(self, X: Any, y: Any, alphas: Any) -> np.ndarray:
        """`coef_` (len(alphas), T, D) for each penalty, each fit started from the one before.

        Give the penalties from large to small. The gate itself is left as it was.
        """
        gate = SparseLogisticGate(standardize=self.standardize)
        Z, labels, scaler, factors = gate._prepare(X, y)
        fits = solve_path(Z, labels, len(gate.classes_), np.outer(alphas, factors), TOL)
        return np.array([W[1:].T / scaler.scale for W in fits])

    def _prepare(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, Scaler, np.ndarray]:
        check_targets_given(self, y)
        X, y = check_table(self, X, fitting=True), column_or_1d(y, warn=True)
        check_same_length(len(X), y, "y")
        if y.dtype.kind == "f":
            check_finite(y, "y")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        # The solver always gets standardised features, where it converges fastest and float32 is
        # enough. Other units only multiply each feature's penalty by a factor.
        scaler = Scaler.fit(X)
        units = scaler if self.standardize is True else Scaler.fit(X, self.standardize)
        factors = np.append(0.0, units.scale / scaler.scale)
        Z = np.ones((1 + X.shape[1], len(X)), np.float32)
        for rows in blocks(len(X), 32 * X.shape[1]):
            Z[1:, rows] = scaler(X[rows], Z.dtype).T
        return Z, labels, scaler, factors

    def _cross_validate(
        self, Z: np.ndarray, labels: np.ndarray, groups: np.ndarray | None, penalties: np.ndarray
    ) -> np.ndarray:
        """Walk all folds down the path together, until the held-out loss has clearly turned up."""
        folds = []
        for train, test in make_folds(len(labels), groups):
            test = test[np.isin(labels[test], labels[train])]  # no penalty helps an unseen class
            if len(test):
                fits = solve_path(
                    Z.take(train, axis=1), labels[train], len(self.classes_), penalties, PATH_TOL
                )
                folds.append((fits, Z.take(test, axis=1), labels[test]))
        if not folds:  # every class lies within one fold, so nothing can be validated
            return np.empty(0)
        losses: list[float] = []
        while len(losses) < len(penalties):
            scores = [lasso.log_loss(next(fits).T @ z, held)[0] for fits, z, held in folds]
            losses.append(np.average(scores, weights=[len(held) for *_, held in folds]))
            if len(losses) > 3 and losses[-1] > min(losses[:-1]) - 1e-3:
                break
        return np.array(losses)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Eq. 10: each class's probability, (N, T)."""
        X = check_table(self, X)
        used = np.flatnonzero(self.coef_.any(axis=0))
        weights = self.coef_[:, used].T
        logits = [X[rows].take(used, axis=1) @ weights for rows in blocks(len(X), len(used))]
        return softmax(np.concatenate(logits) + self.intercept_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class for each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
