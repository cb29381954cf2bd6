"""Sums of one curve for each feature. They cost so little that they can learn from every row."""

from dataclasses import dataclass, replace

import numpy as np

from posegp._arrays import blocks, thin
from posegp._linalg import cholesky, product, solve, whiten
from posegp._scaling import Scaler
from posegp.ensemble.held_out import Loss, Rows, hill_climb
from posegp.experts.expert import Guess
from posegp.gp.inducing import Sums, total

MOST_FEATURES, MOST_RAMPS, MOST_KNOTS = 1500, 400, 65


@dataclass(frozen=True, eq=False)
class Basis:
    """A constant, and the scaled features or else ramps from 0 to 1 between their `knots`."""

    scaler: Scaler
    knots: np.ndarray | None = None  # (K, D) quantiles

    def __call__(self, X: np.ndarray) -> np.ndarray:
        Z = self.scaler(X)
        if self.knots is not None:
            gaps = np.diff(self.knots, axis=0)
            step, column = np.nonzero(gaps)
            Z = np.clip((Z[:, column] - self.knots[step, column]) / gaps[step, column], 0, 1)
        # The constant is large, so that the penalty hardly touches the intercept.
        return np.pad(Z, [(0, 0), (0, 1)], constant_values=1000.0)


@dataclass(frozen=True, eq=False)
class Additive:
    """Ridge regression on a `basis`, which is a GP with a kernel of finite rank.

    Attributes:
        factor: the Cholesky factor of the normal equations.
        noise: (P,) the variance of a held-out error, beside that from the weights.
    """

    basis: Basis
    factor: np.ndarray
    weights: np.ndarray
    noise: np.ndarray

    @classmethod
    def fit(
        cls, basis: Basis, data: Rows, checked: np.ndarray, loss: Loss
    ) -> tuple["Additive", Guess]:
        """The model with the best penalty, and its guesses for the `checked` rows, held out."""
        X, Y, folds = data.X, data.Y, data.folds
        new, truth = basis(X[checked]), Y[checked]

        def sums(rows: np.ndarray) -> Sums:
            parts = (rows[part] for part in blocks(len(rows), 4 * new.shape[1]))
            return total(Sums.of(basis(X[part]), Y[part]) for part in parts)

        shares = [sums(np.flatnonzero(folds == fold)) for fold in range(folds.max() + 1)]
        every = total(shares)

        def fitted(sums: Sums, level: int) -> "Additive":
            penalties = np.full(new.shape[1], new.shape[1] * 4.0**level)
            # Ramps are penalised again in inverse proportion to their weights, which approaches
            # the lasso: a few steep ones are kept, and make a step.
            for _ in range(1 if basis.knots is None else 5):
                factor = cholesky(sums.gram + np.diag(penalties))[0]
                weights = solve(factor, sums.moments)
                sizes = np.linalg.norm(weights, axis=1) + 1e-12
                penalties = new.shape[1] * 4.0**level / np.maximum(sizes / sizes.mean(), 1e-2)
            return cls(basis, factor, weights, np.ones(Y.shape[1]))

        def held_out(level: int, spread: bool) -> np.ndarray:
            guess = np.empty((2, *truth.shape))
            for fold in np.unique(folds[checked]):
                asked = folds[checked] == fold
                guess[:, asked] = fitted(every - shares[fold], level)._predict(new[asked], spread)
            return guess

        (level,), _ = hill_climb(lambda at: loss(held_out(at, False)[0] - truth), (-12, -1, 6))
        means, variances = held_out(level, True)
        noise = np.mean((means - truth) ** 2 / variances, axis=0) + 1e-20
        return replace(fitted(every, level), noise=noise), (means, variances * noise)

    def predict(self, X: np.ndarray) -> Guess:
        return self._predict(self.basis(X), spread=True)

    def trust(self, variances: np.ndarray) -> np.ndarray:
        """What to multiply this member's share by (N,): a line runs away outside its data."""
        return self.noise[0] / variances[:, 0]

    def _predict(self, basis: np.ndarray, spread: bool) -> Guess:
        leverage = (whiten(self.factor, basis.T) ** 2).sum(axis=0) if spread else 0 * basis[:, 0]
        return product(basis, self.weights), np.outer(1 + leverage, self.noise)


def fit_additive(
    data: Rows, scaler: Scaler, checked: np.ndarray, rival: np.ndarray, loss: Loss
) -> dict[Additive, Guess]:
    """Straight lines and ramps, with their held-out guesses, if no worse than a GP's (`rival`).

    They stand by for data that defeats the GP. Where they are behind it, they only add risk.
    """
    (n, d), truth = data.X.shape, data.Y[checked]
    bases = [Basis(scaler)] if d < min(n, MOST_FEATURES) else []  # else the GP is the cheaper ridge
    if (count := min(MOST_RAMPS // d, MOST_KNOTS, n // 6)) > 3:
        sample, levels = scaler(data.X[thin(n, 4000)]), np.linspace(0, 1, count)
        bases.append(Basis(scaler, np.quantile(sample, levels, axis=0, method="nearest")))
    fits = (Additive.fit(basis, data, checked, loss) for basis in bases)
    bar = loss(rival - truth) * (1 + len(truth) ** -0.5)
    return {model: guess for model, guess in fits if loss(guess[0] - truth) < bar}
