"""Noise that varies: a second GP learns where the held-out errors were larger than promised."""

from dataclasses import dataclass

import numpy as np

from posegp._arrays import thin
from posegp.ensemble.held_out import Rows
from posegp.ensemble.stacking import z_scores
from posegp.ensemble.weighting import strongest
from posegp.gp import GPRegressor, Mixture, Prior

MOST_CUES, MOST_ROWS = 8, 500


@dataclass(frozen=True, eq=False)
class Noise:
    """From some of the features, predicted means and spreads, to a log variance.

    Attributes:
        halves: for each half of the folds, the columns and the GP that it taught.
    """

    halves: list[tuple[np.ndarray, GPRegressor]]

    @classmethod
    def fit(cls, held: Rows, mixture: Mixture) -> tuple["Noise | None", np.ndarray | float]:
        """The model, and its factors for these rows, each by the other half's GP.

        There is none, unless what each half teaches clearly holds in the other.
        """
        Z, Y = held.X, held.Y
        sides = [np.flatnonzero(held.folds % 2 == side) for side in range(2)]
        if not Y.any() or min(map(len, sides)) < 2 * MOST_CUES:
            return None, 1.0
        # The small constant keeps a lucky hit from counting as a huge negative logarithm.
        sizes = np.log(np.mean(z_scores(mixture, Y) ** 2, axis=1, keepdims=True) + 1e-4)
        cues, sizes, guess, halves = _cues(Z, mixture), sizes - sizes.mean(), np.empty(len(Y)), []
        for own, other in (sides, sides[::-1]):
            own = own[thin(len(own), MOST_ROWS)]
            columns = strongest(cues[own], sizes[own], MOST_CUES)
            gp = GPRegressor(ard=True, prior=Prior(), tol=1e-3).fit(
                cues[own][:, columns], sizes[own, 0]
            )
            guess[other] = gp.predict(cues[other][:, columns])
            halves.append((columns, gp))
        gains = sizes[:, 0] ** 2 - (sizes[:, 0] - guess) ** 2
        clear = gains.sum() > np.linalg.norm(gains)  # by a standard error
        return (cls(halves), np.exp(guess)[:, None, None]) if clear else (None, 1.0)

    def __call__(self, Z: np.ndarray, mixture: Mixture) -> np.ndarray:
        """What to multiply the mixture's variances by, (N, 1, 1)."""
        cues = _cues(Z, mixture)
        logs = [gp.predict(cues[:, columns]) for columns, gp in self.halves]
        return np.exp(np.mean(logs, axis=0))[:, None, None]


def _cues(Z: np.ndarray, mixture: Mixture) -> np.ndarray:
    spread = np.log(mixture.std).mean(axis=1, keepdims=True)
    return np.hstack([Z, mixture.mean, spread], dtype=Z.dtype)
