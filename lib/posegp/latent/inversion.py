"""Search for the pose that explains the features: Tian, Li and Sclaroff's eqs. 5 and 6."""

from dataclasses import dataclass

import numpy as np

from posegp.gp.conjugate import minimize_batch
from posegp.latent.fast import precondition
from posegp.latent.network import Network
from posegp.latent.space import LatentSpace


@dataclass(frozen=True, eq=False)
class Inversion:
    """A batch of problems. Each state is one row: latent point z, scaled pose y, then any camera.

    Attributes:
        network, targets: the feature term is |network(y, camera) - target|², w1 included.
        previous, w2: the temporal term is the sum of w2 (y - previous)²; eq. 5 has w2 = 0.
    """

    space: LatentSpace
    network: Network
    targets: np.ndarray
    previous: np.ndarray
    w2: np.ndarray

    def cost(self, states: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Eq. 6 (or 5) and its gradient at the states of the problems numbered `rows`.

        That is eq. 2 + w1 C_Alt + w2 C_temporal, and a standard normal prior on any camera.
        """
        q, p = self.space.Z.shape[1], self.space.Y.shape[1]
        Z, Y, camera = states[:, :q], states[:, q:], states[:, q + p :]
        prior, d_Z, d_pose = self.space.cost(Z, Y[:, :p])
        misfit, d_Y = self.network.misfit(Y, self.targets[rows])
        step = Y - self.previous[rows]
        d_Y += 2 * self.w2 * step + np.concatenate([d_pose, camera], axis=1)
        value = prior + misfit + step**2 @ self.w2 + np.vecdot(camera, camera) / 2
        return value, np.concatenate([d_Z, d_Y], axis=1)

    def solve(self, starts: np.ndarray, max_iter: int) -> tuple[np.ndarray, np.ndarray]:
        """The states (B, n) that SCG reaches from `starts`, and their costs (B,)."""
        stretch = precondition.for_inversion(self, starts)

        def objective(moves: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            own = stretch if len(rows) == len(stretch) else stretch[rows]
            value, gradient = self.cost(starts[rows] + (moves[:, None] @ own)[:, 0], rows)
            return value, (own @ gradient[:, :, None])[:, :, 0]

        # In these coordinates, a gradient of 0.02 leaves a fiftieth of a standard deviation to go.
        found = minimize_batch(objective, np.zeros_like(starts), max_iter, gtol=0.02)
        return starts + (found.x[:, None] @ stretch)[:, 0], found.value
