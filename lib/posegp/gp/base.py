"""What the GP regressors share: prediction, block by block."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from posegp._arrays import blocks
from posegp._checks import check_count, check_square_memory, check_table, shaped_like_targets
from posegp._linalg import product
from posegp._repeats import Repeats
from posegp._scaling import Scaler
from posegp.gp.any_kernel import hyperparameters, prior_variances
from posegp.gp.kernel import Kernel
from posegp.gp.mixture import Mixture
from posegp.gp.posterior import Posterior

Components = tuple[np.ndarray, np.ndarray, np.ndarray]


class MixtureRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A regressor whose prediction is a `Mixture`. Working memory does not grow with the rows."""

    flat_targets_: bool
    repeats_: Repeats | None

    def _block_width(self) -> int:
        """The most numbers that an array in `_components` holds for each row of X."""
        raise NotImplementedError

    def _components(self, X: np.ndarray, spread: bool) -> Components:
        """Weights, means and variances in Y's units. Without `spread`, variances may be skipped."""
        raise NotImplementedError

    def _mixtures(self, X: Any, spread: bool, **how: Any) -> Any:
        X = check_table(self, X)
        for rows in blocks(len(X), max(self._block_width(), X.shape[1])):
            weights, means, variances = self._components(X[rows], spread, **how)
            if self.repeats_:
                known, outputs = self.repeats_.find(X[rows])
                means[known], variances[known] = outputs[:, None], 1e-12 * variances[known]
            yield Mixture(weights, means, variances, self.flat_targets_)

    def _predict(self, X: Any, spread: bool, **how: Any) -> Any:
        if not spread:
            return np.concatenate([part.mean for part in self._mixtures(X, False)])
        parts = ((part.mean, part.std) for part in self._mixtures(X, True, **how))
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean for each row of X, shaped like Y; with `return_std`, its spread too.

        The spread is that of a new observation, so it includes the noise.
        """
        return self._predict(X, return_std)

    def predict_distribution(self, X: Any) -> Mixture:
        """The whole predictive distribution for each row of X."""
        return Mixture.concatenate(list(self._mixtures(X, True)))


class SingleGP(MixtureRegressor):
    """One GP for all outputs. `X_` holds the scaled inputs that its `posterior_` rests on."""

    X_: np.ndarray
    kernel_: Any
    posterior_: Posterior
    x_scaler_: Scaler
    y_scaler_: Scaler

    def predict(
        self, X: Any, return_std: bool = False, return_cov: bool = False, include_noise: bool = True
    ) -> Any:
        """The mean for each row of X, shaped like Y, and if asked its spread or its covariance.

        The covariance is (N, N), or (N, N, P) for several outputs. Both describe new observations;
        with `include_noise=False`, the function behind them.
        """
        if return_std and return_cov:
            raise ValueError("Ask for return_std or return_cov, not both.")
        if not return_cov:
            return self._predict(X, return_std, include_noise=include_noise)
        mean, covariance = self._joint(X, include_noise)
        covariance = covariance[..., None] * self.y_scaler_.scale**2
        covariance = covariance[..., 0] if mean.shape[1] == 1 else covariance
        return shaped_like_targets(self, mean), covariance

    def sample_y(
        self, X: Any, n_samples: int = 1, random_state: Any = 0, include_noise: bool = True
    ) -> np.ndarray:
        """Whole curves drawn from the posterior: (N, n_samples), or (N, P, n_samples)."""
        mean, covariance = self._joint(X, include_noise)
        shape = (len(mean), mean.shape[1] * check_count("n_samples", n_samples))
        variances, axes = np.linalg.eigh(covariance)  # without noise it is singular: no Cholesky
        draws = np.random.default_rng(random_state).normal(size=shape)
        draws = product(axes * np.sqrt(variances.clip(0)), draws).reshape(*mean.shape, -1)
        draws = mean[..., None] + self.y_scaler_.scale[:, None] * draws
        return draws[:, 0] if mean.shape[1] == 1 else draws

    @property
    def length_scale_(self) -> np.ndarray:
        """(D,) the length scale along each feature, in X's units; infinite for a constant one."""
        check_is_fitted(self)
        if isinstance(self.kernel_, Kernel):
            lengths = [self.kernel_.length_scale]
        elif len(lengths := list(hyperparameters(self.kernel_, "length_scale").values())) != 1:
            raise AttributeError(f"The kernel has {len(lengths)} length scales. See kernel_.")
        return np.where(self.x_scaler_.varies, lengths[0] * self.x_scaler_.scale, np.inf)

    @property
    def signal_std_(self) -> Any:
        """The prior spread of the function, for each output in its own units."""
        return self._in_output_units(self._prior(self.X_)[0] - getattr(self.kernel_, "bias", 0))

    @property
    def noise_std_(self) -> Any:
        """The spread of the noise, for each output in its own units."""
        return self._in_output_units(self._prior(self.X_)[1])

    def _in_output_units(self, variances: np.ndarray) -> Any:
        spreads = np.sqrt(np.mean(variances)) * self.y_scaler_.scale
        return shaped_like_targets(self, spreads[None])[0]

    def _prior(self, Z: np.ndarray) -> tuple[Any, Any]:
        if isinstance(kernel := self.kernel_, Kernel):
            return kernel.signal + kernel.bias, kernel.noise
        return prior_variances(kernel, Z)

    def _joint(self, X: Any, include_noise: bool) -> tuple[np.ndarray, np.ndarray]:
        """Means (N, P) in Y's units, and the standardised outputs' covariance (N, N)."""
        Z = self.x_scaler_(X := check_table(self, X))
        check_square_memory("A covariance matrix", len(Z), "return_std or fewer rows")
        k = self.kernel_(Z, self.X_)
        covariance = self.kernel_(Z, Z) - self.posterior_.explained(k, full=True)
        covariance.flat[:: len(Z) + 1] += include_noise * self._prior(Z)[1]
        mean = self.y_scaler_.undo(self.posterior_.mean(k))
        if self.repeats_:
            known, outputs = self.repeats_.find(X)
            mean[known], covariance[known], covariance[:, known] = outputs, 0, 0
        return mean, covariance

    def _block_width(self) -> int:
        return max(self.posterior_.weights.shape)

    def _components(self, X: np.ndarray, spread: bool, include_noise: bool = True) -> Components:
        Z, variances = self.x_scaler_(X), np.ones(len(X))
        k = self.kernel_(Z, self.X_)
        if spread:
            prior, noise = self._prior(Z)
            variances = self.posterior_.variance(k, (prior, include_noise * noise))
        means = self.y_scaler_.undo(self.posterior_.mean(k))
        return (
            np.ones((len(X), 1)),
            means[:, None],
            variances[:, None, None] * self.y_scaler_.scale**2,
        )
