"""Fergie and Galata's gate: a sparse logistic regression from features to experts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from posegp._checks import (
    check_finite,
    check_groups,
    check_number,
    check_same_length,
    check_table,
    check_targets_given,
)
from posegp._folds import make_folds
from posegp.experts import lasso
from posegp.gp.scaling import Scaler, blocks

PATH = 0.5 ** np.arange(15)  # penalties, as fractions of the least that zeroes every weight
TOL, PATH_TOL = 3e-5, 2e-3  # on the objective: for the answer, and for the steps towards it


class SparseLogisticGate(ClassifierMixin, BaseEstimator):
    """Minimises mean log loss + `alpha` x the L1 norm of the weights (eqs. 10 to 12).

    The paper's lambda is N x `alpha`. We add an unpenalised intercept, without which a class in
    the middle of a feature's range could never win.

    Args:
        alpha: the penalty, or "cv" to choose it by log loss on folds that keep neighbouring
            frames together.
        standardize: penalise the weights of standardised features, so that units do not matter.
            "auto" is as in `Scaler`.
        random_state: unused, since the fit is deterministic.

    Attributes:
        coef_: (T, D) weights, in X's units. intercept_: (T,). alpha_: the penalty used.
        alphas_, cv_losses_: the penalties tried and their held-out log losses, with "cv".
    """

    def __init__(
        self, alpha: float | str = "cv", standardize: bool | str = True, random_state: Any = None
    ) -> None:
        self.alpha = alpha
        self.standardize = standardize
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> "SparseLogisticGate":
        """Learn from X (N, D) and class labels y (N,). `groups` gives each row's clip."""
        Z, labels, scaler, prices = self._prepare(X, y)
        groups = check_groups(groups, len(labels))
        W = lasso.null_weights(Z, labels, len(self.classes_))
        urges = np.abs(lasso.loss_gradient(Z, labels, W)).max(axis=1)
        alphas = PATH * max((urges[1:] / prices[1:]).max(), 1e-30)
        if isinstance(self.alpha, str) and self.alpha == "cv":
            self.cv_losses_ = self._cross_validate(Z, labels, groups, np.outer(alphas, prices))
            self.alphas_ = alphas[: len(self.cv_losses_)]
            self.alpha_ = float(alphas[self.cv_losses_.argmin() if len(self.alphas_) else 5])
        else:
            self.alpha_ = check_number('alpha, unless "cv",', self.alpha, allow_zero=True)
        for alpha in alphas[2::2][alphas[2::2] > 2 * self.alpha_]:
            W = lasso.solve(Z, labels, alpha * prices, W, 5 * PATH_TOL)
        W = lasso.solve(Z, labels, self.alpha_ * prices, W, TOL)
        self.coef_ = W[1:].T / scaler.scale
        self.intercept_ = W[0] - self.coef_ @ scaler.mean
        return self

    def path(self, X: Any, y: Any, alphas: Any) -> np.ndarray:
        """`coef_` (len(alphas), T, D) for each penalty, each fit started from the one before.

        Give the penalties from large to small. The gate itself is left as it was.
        """
        gate = SparseLogisticGate(standardize=self.standardize)
        Z, labels, scaler, prices = gate._prepare(X, y)
        fits = _walk(Z, labels, len(gate.classes_), np.outer(alphas, prices), TOL)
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
        # enough. Other units only change the price of each feature's weights.
        scaler = Scaler.fit(X)
        units = scaler if self.standardize is True else Scaler.fit(X, self.standardize)
        prices = np.append(0.0, units.scale / scaler.scale)
        Z = np.ones((1 + X.shape[1], len(X)), np.float32)
        for rows in blocks(len(X), 32 * X.shape[1]):
            Z[1:, rows] = scaler(X[rows], Z.dtype).T
        return Z, labels, scaler, prices

    def _cross_validate(
        self, Z: np.ndarray, labels: np.ndarray, groups: np.ndarray | None, penalties: np.ndarray
    ) -> np.ndarray:
        """Walk all folds down the path together, until the held-out loss has clearly turned up."""
        folds = []
        for train, test in make_folds(len(labels), groups):
            test = test[np.isin(labels[test], labels[train])]  # no penalty helps an unseen class
            if len(test):
                fits = _walk(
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


def _walk(
    Z: np.ndarray, labels: np.ndarray, n_classes: int, penalties: np.ndarray, tol: float
) -> Iterator[np.ndarray]:
    W = lasso.null_weights(Z, labels, n_classes)
    for penalty in penalties:
        W = lasso.solve(Z, labels, penalty, W, tol)
        yield W
