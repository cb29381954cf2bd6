"""The prior on hyperparameters that the experts share."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Prior:
    """A weak prior on the hyperparameters, for standardised data.

    A few hundred points let a free length scale for each feature fit noise. So a feature pays
    `sparsity * log(1 + reach / length_scale)` nats: nothing when its length scale is far beyond
    `reach`, where it is switched off, and little more for being very relevant than slightly so.
    The logs of the signal and noise variances are normal around log 1 and log 0.1, with standard
    deviation `spread`, which keeps an expert with few or identical points sane.
    """

    sparsity: float = 2.0
    reach: float = 10.0
    spread: float = 3.0

    def cost(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log prior at `Kernel.theta`, up to a constant, and its gradient."""
        offset = (theta[:3] - np.log([1.0, 1.0, 0.1])) * [1, 0, 1] / self.spread
        relevance = self.reach * np.exp(-theta[3:])
        value = offset @ offset / 2 + self.sparsity * np.log1p(relevance).sum()
        return value, np.append(offset / self.spread, -self.sparsity * relevance / (1 + relevance))
