"""The ensemble's memory: the poses of the training rows that look most like a new one.

A GP goes on past its data, so a small shift in the features, such as another body brings, carries
it off a pose that it has seen. A copied pose cannot be carried off.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from posegp._arrays import smallest
from posegp.gp import Mixture


@dataclass(frozen=True, eq=False)
class Nearest:
    """One Gaussian on each of the `count` nearest rows' poses.

    Attributes:
        poses: (G, P) standardised.
        usual: the median squared distance from a held-out row to its nearest.
        variances: (P,) of the error at about that distance.
        fade: the furthest neighbour's weight is exp(-fade) of an exact match's.
        floor: added to distances, in units of `usual`, since even an exact match is not certain.
    """

    poses: np.ndarray
    count: int
    usual: float
    variances: np.ndarray
    fade: float = 6.0
    floor: float = 0.1

    @classmethod
    def fit(cls, poses: np.ndarray, count: int, sq: np.ndarray, truth: np.ndarray) -> "Nearest":
        """From held-out rows' poses, and distances (N, G) that are infinite to their own fold."""
        rounding = 1e-6 * np.mean(sq, where=np.isfinite(sq), dtype=float)  # if rows have twins
        usual = float(max(np.median(sq.min(axis=1)), rounding)) or 1.0
        rough = cls(poses, min(count, len(poses)), usual, np.ones(poses.shape[1]))
        return replace(rough, variances=np.mean((rough(sq).mean - truth) ** 2, axis=0) + 1e-6)

    def __call__(self, sq: np.ndarray) -> Mixture:
        rows = smallest(sq, self.count)
        far = np.take_along_axis(sq, rows, axis=1).astype(float) / self.usual
        furthest = far.max(axis=1, keepdims=True, where=np.isfinite(far), initial=1e-12)
        weights = softmax(-self.fade * far / furthest, axis=1)
        growth = np.sqrt(self.floor + np.minimum(far, 100))
        return Mixture(weights, self.poses[rows], growth[..., None] * self.variances)

    def trust(self, sq: np.ndarray) -> np.ndarray:
        """What to multiply this member's share by (N,): more, the closer the match."""
        return 1 / (self.floor + np.minimum(sq.min(axis=1).astype(float) / self.usual, 1e6))
