"""Placing rows that the GPLVM has not seen: eq. 2, with one variance for the whole map.

Eq. 4 is as small as the training rows' errors, and a new take lies further off the map than that.
Eq. 2 would then rather move to where the variance is large than find the nearest pose. With the
variance of held-out rows in its place, eq. 2 is least squares, which Gauss-Newton steps solve.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.special import log_softmax, logsumexp

from posegp._arrays import blocks
from posegp.latent.dynamics import Dynamics, accelerations
from posegp.latent.gaps import seen_distances
from posegp.latent.space import LatentSpace


@dataclass(frozen=True, eq=False)
class Projection:
    """The cost |y - mean(z)|² / (2 noise) + |z|² / 2 for each row of Y (N, P), gaps left out."""

    space: LatentSpace
    Y: np.ndarray
    noise: float

    def costs(self, Z: np.ndarray, rows: Any = slice(None)) -> np.ndarray:
        """The cost of each of these `rows`, at its point in Z."""
        misfit = np.nansum((self.Y[rows] - self.space.mean(Z)) ** 2, axis=1)
        return (misfit / self.noise + np.vecdot(Z, Z)) / 2

    def slopes(self, Z: np.ndarray, rows: Any = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """Their gradients (N, Q), and second derivatives (N, Q, Q) were the mean linear in z."""
        Y, gradient, curvature = self.Y[rows], [], []
        for p in blocks(len(Z), max(len(self.space.Z), Z.shape[1] * Y.shape[1])):
            J = self.space.jacobian(Z[p]) * np.isfinite(Y[p, :, None])
            gradient.append(np.einsum("np,npq->nq", np.nan_to_num(self.space.mean(Z[p]) - Y[p]), J))
            curvature.append(J.mT @ J)
        return (
            np.vstack(gradient) / self.noise + Z,
            np.vstack(curvature) / self.noise + np.eye(Z.shape[1]),
        )

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """log p(y) (N,), by Laplace's approximation to the integral over z round the best point.

        Here z is a Gaussian with the training `points`' mean and covariance. Some takes lie much
        further off the map than others, so the noise is a mixture of sizes.
        """
        Z, centred, eye = self.each_row(), points - points.mean(axis=0), np.eye(points.shape[1])
        spread = centred.T @ centred / len(points) + 1e-6 * eye
        offsets = Z - points.mean(axis=0)
        prior = np.vecdot(offsets, np.linalg.solve(spread, offsets.T).T)
        misfit = np.nansum((self.Y - self.space.mean(Z)) ** 2, axis=1) / self.noise
        curvature, count = self.slopes(Z)[1] - eye, np.isfinite(self.Y).sum(axis=1)
        powers, terms = np.arange(-2, 7), []
        for size in 2.0**powers:
            narrowing = np.linalg.slogdet(eye + spread @ curvature / size)[1]
            width = count * np.log(2 * np.pi * self.noise * size)
            terms.append(-(misfit / size + width + prior + narrowing) / 2)
        return logsumexp(np.transpose(terms) + log_softmax(-1.0 * abs(powers)), axis=1)

    def each_row(self, max_iter: int = 20) -> np.ndarray:
        """The best point (N, Q) for each row on its own, from the nearest active row's."""
        known, rows = self.space.Y, np.arange(len(self.Y))
        parts = (seen_distances(self.Y[p], known) for p in blocks(len(rows), len(known)))
        Z = self.space.Z[np.concatenate([part.argmin(axis=1) for part in parts])]
        costs, stride = self.costs(Z), np.ones((len(Z), 1))
        for _ in range(max_iter):
            gradient, curvature = self.slopes(Z[rows], rows)
            step = stride[rows] * np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
            gain = costs[rows] - self.costs(Z[rows] - step, rows)
            won = gain > 0
            Z[rows[won]] -= step[won]
            costs[rows[won]] -= gain[won]
            stride[rows[~won]] /= 3  # a step that fails is shortened
            if not len(rows := rows[np.vecdot(step, gradient) > 0.01]):  # nats still to gain
                break
        return Z

    def states(self, dynamics: Dynamics, clips: list[np.ndarray], banned: Any = 0) -> np.ndarray:
        """Each row's place (N,) in the run of training states that its clip most resembles."""
        known = self.space.mean(np.hsplit(dynamics.states, 2)[0])
        weight, path = dynamics.evidence / (self.noise * known.shape[1]), np.empty(len(self.Y), int)
        for rows in clips:
            parts = (seen_distances(self.Y[rows[p]], known) for p in blocks(len(rows), len(known)))
            path[rows] = dynamics.follow(weight * part + 1e9 * banned for part in parts)
        return path

    def in_time(self, dynamics: Dynamics, clips: list[np.ndarray], banned: Any = 0) -> np.ndarray:
        """Each clip's best track, from its `states`. Where nothing is seen, it bends as they do."""
        path = self.states(dynamics, clips, banned)
        Z = np.hsplit(dynamics.states[path], 2)[0]
        for rows in clips:
            bends = dynamics.stiffness * accelerations([np.arange(len(rows))])
            usual = dynamics.stiffness * dynamics.speed * dynamics.changes[path[rows[1:-1]]]
            Z[rows] = replace(self, Y=self.Y[rows]).track(Z[rows], bends, usual)
        return Z.copy()

    def track(self, Z: np.ndarray, bends: Any, usual: Any = 0.0, max_iter: int = 8) -> np.ndarray:
        """The best points for all the rows together, when |bends Z - usual|² / 2 is added."""

        def cost(Z: np.ndarray) -> float:
            return self.costs(Z).sum() + np.sum((bends @ Z - usual) ** 2) / 2

        stiffness, value = sparse.kron(bends.T @ bends, sparse.eye_array(Z.shape[1])), cost(Z)
        for _ in range(max_iter):
            gradient, curvature = self.slopes(Z)
            gradient += bends.T @ (bends @ Z - usual)
            H = stiffness + sparse.bsr_array((curvature, np.arange(len(Z)), np.arange(len(Z) + 1)))
            step = spsolve(H.tocsc(), gradient.ravel(), "NATURAL").reshape(Z.shape)
            trials = ((Z - step / 3**k, cost(Z - step / 3**k)) for k in range(5))
            Z, lower = next((trial for trial in trials if trial[1] < value), (Z, value))
            gain, value = value - lower, lower
            if gain < 0.01 * len(Z):
                break
        return Z
