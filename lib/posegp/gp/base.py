"""What the four GP regressors share: prediction, block by block."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from posegp._checks import check_table
from posegp.gp.mixture import Mixture
from posegp.gp.scaling import blocks


class MixtureRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A regressor whose prediction is a `Mixture`. Working memory does not grow with the rows."""

    flat_targets_: bool

    def _block_width(self) -> int:
        """The most numbers that an array in `_components` holds for each row of X."""
        raise NotImplementedError

    def _components(self, X: np.ndarray, spread: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Weights, means and variances in Y's units. Without `spread`, variances may be skipped."""
        raise NotImplementedError

    def _mixtures(self, X: Any, spread: bool) -> Any:
        X = check_table(self, X)
        for rows in blocks(len(X), max(self._block_width(), X.shape[1])):
            yield Mixture(*self._components(X[rows], spread), flat=self.flat_targets_)

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean for each row of X, shaped like Y; with `return_std`, its spread too.

        The spread is that of a new observation, so it includes the noise.
        """
        if not return_std:
            return np.concatenate([part.mean for part in self._mixtures(X, False)])
        means, stds = zip(*((part.mean, part.std) for part in self._mixtures(X, True)), strict=True)
        return np.concatenate(means), np.concatenate(stds)

    def predict_distribution(self, X: Any) -> Mixture:
        """The whole predictive distribution for each row of X."""
        return Mixture.concatenate(list(self._mixtures(X, True)))
