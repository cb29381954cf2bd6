"""Search for the pose that explains the features: Tian, Li and Sclaroff's eqs. 5 and 6."""

from dataclasses import dataclass

import numpy as np

from posegp.gp.conjugate import minimize_batch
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
        """Eq. 6 and its gradient at the states of the problems numbered `rows`."""
        q, p = self.space.Z.shape[1], self.space.Y.shape[1]
        Z, Y, camera = states[:, :q], states[:, q:], states[:, q + p :]
        prior, d_Z, d_pose = self.space.cost(Z, Y[:, :p])
        misfit, d_Y = self.network.misfit(Y, self.targets[rows])
        step = Y - self.previous[rows]
        d_Y += 2 * self.w2 * step + np.concatenate([d_pose, camera], axis=1)
        value = prior + misfit + step**2 @ self.w2 + np.vecdot(camera, camera) / 2
        return value, np.concatenate([d_Z, d_Y], axis=1)

    def curvature(self, states: np.ndarray) -> np.ndarray:
        """The Gauss-Newton estimate (B, n, n) of the cost's second derivatives."""
        q, p = self.space.Z.shape[1], self.space.Y.shape[1]
        Z, (count, n) = states[:, :q], states.shape
        residual = np.tile(np.eye(p, n, q), (count, 1, 1))  # the derivative of y - mean(z)
        residual[:, :, :q] = -self.space.jacobian(Z)
        H = residual.mT @ residual / self.space.predict(Z)[1][:, None, None]
        forward = self.network.jacobian(states[:, q:])
        H[:, q:, q:] += 2 * forward.mT @ forward
        reach = self.space.posterior.kernel.length_scale
        return H + np.diag(np.append(np.full(q, 1 + p / reach**2), 1 + 2 * self.w2))

    def solve(self, starts: np.ndarray, max_iter: int) -> tuple[np.ndarray, np.ndarray]:
        """The states (B, n) that SCG reaches from `starts`, and their costs (B,).

        The cost is a narrow valley: y must stay close to mean(z). SCG therefore works in
        coordinates that make the valley round at the start, and needs far fewer steps.
        """
        stretch = np.linalg.inv(np.linalg.cholesky(self.curvature(starts)))

        def objective(moves: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            own = stretch if len(rows) == len(stretch) else stretch[rows]
            value, gradient = self.cost(starts[rows] + (moves[:, None] @ own)[:, 0], rows)
            return value, (own @ gradient[:, :, None])[:, :, 0]

        found = minimize_batch(objective, np.zeros_like(starts), max_iter, gtol=0.02)
        return starts + (found.x[:, None] @ stretch)[:, 0], found.value
