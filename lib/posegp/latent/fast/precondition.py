"""Coordinates in which a cost bends about equally in every direction. The minimum is the same."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.linalg import blas
from scipy.sparse import eye_array
from scipy.sparse.linalg import splu

from posegp._linalg import cholesky
from posegp.gp import Kernel

if TYPE_CHECKING:
    from posegp.latent.inversion import Inversion

Map = Callable[[np.ndarray], np.ndarray]


def for_training(Z: np.ndarray, n_outputs: int, bends: Any = None) -> tuple[Map, Map]:
    """For eq. 1 at the points Z: from a step to a move of the unknowns, and back for a gradient.

    Near points that move together cost little, so each coordinate moves a cluster. The factors are
    rough values of 1 / sqrt(curvature), and halve the iterations. `bends` make jagged moves
    costly, so those are damped.
    """
    spread = np.asfortranarray(cholesky(Kernel(signal=0.1)(Z, Z), 1.0)[0]) * (0.07 / n_outputs**0.5)
    units = np.array([6.0, 35.0, 1.4, 1.4]) / np.sqrt(len(Z) * n_outputs + 100)  # for `theta`
    damp: Map = np.asarray
    if bends is not None:
        damp = splu((eye_array(len(Z)) + bends.T @ bends * (0.001 / n_outputs)).tocsc()).solve

    def move(step: np.ndarray) -> np.ndarray:
        points = blas.dtrmm(1.0, spread, step[4:].reshape(Z.shape), lower=True)
        return np.append(units * step[:4], damp(points))

    def pull(gradient: np.ndarray) -> np.ndarray:
        points = damp(gradient[4:].reshape(Z.shape))
        return np.append(units * gradient[:4], blas.dtrmm(1.0, spread, points, lower=1, trans_a=1))

    return move, pull


def for_inversion(problem: "Inversion", states: np.ndarray) -> np.ndarray:
    """For eqs. 5 and 6: matrices (B, n, n) that take a step to a move of each state.

    The cost is a narrow valley, since y must stay close to mean(z). The Gauss-Newton estimate of
    its second derivatives makes the valley round.
    """
    space, (count, n) = problem.space, states.shape
    q, p = space.Z.shape[1], space.Y.shape[1]
    residual = np.tile(np.eye(p, n, q), (count, 1, 1))  # the derivative of y - mean(z)
    residual[:, :, :q] = -space.jacobian(states[:, :q])
    H = residual.mT @ residual / space.predict(states[:, :q])[1][:, None, None]
    forward = problem.network.jacobian(states[:, q:])
    H[:, q:, q:] += 2 * forward.mT @ forward
    reach = space.posterior.kernel.length_scale
    H += np.diag(np.append(np.full(q, 1 + p / reach**2), 1 + 2 * problem.w2))
    return np.linalg.inv(np.linalg.cholesky(H))
