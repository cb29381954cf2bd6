"""A cheap stand-in for the Hessian of the gate's log loss, laid out as in `experts/lasso.py`.

Image features rise and fall together, so a few directions are thousands of times steeper than the
rest, and plain gradient steps must be tiny. For each class we keep those directions' curvature
exactly, and one number for all the others: H = level * (I + V S V').
"""

import numpy as np

RANK = 8


class Curvature:
    """For features Z (M, N). Call `update` before the rest."""

    def __init__(self, Z: np.ndarray) -> None:
        sample = Z[:, :: max(Z.shape[1] // 1000, 1)]
        V = np.random.default_rng(0).standard_normal((len(Z), RANK), Z.dtype)
        for _ in range(2):  # power iteration; the intercept is always among the directions
            V = sample @ (sample.T @ V)
            V[:, 0] = np.arange(len(Z)) == 0
            V = np.linalg.qr(V).Q
        along = (V.T @ Z).T
        self.V, self._V_squares, self._row_squares = V, _outer(V), _outer(along)
        self._rest = max(1 - np.vdot(along, along) / Z.size, 0.01)

    def update(self, probabilities: np.ndarray) -> None:
        """Set the curvature for each class's probabilities (T, N)."""
        weights = (probabilities * (1 - probabilities) + 1e-5) / probabilities.shape[1]
        self._level = weights.sum(axis=1) * self._rest
        self._S = self._square((weights / self._level[:, None]) @ self._row_squares)

    def solve(self, G: np.ndarray, free: np.ndarray) -> np.ndarray:
        """inv(H) G (M, T), when only the `free` (M, T) weights may move."""
        return (G - self.offset(G, free)) / self._level

    def offset(self, change: np.ndarray, free: np.ndarray) -> np.ndarray:
        """The move of the `free` weights that best mimics `change`. By Woodbury's identity."""
        overlap = self._square(free.T.astype(change.dtype) @ self._V_squares)
        wanted = self._S @ (change.T @ self.V)[..., None]
        amounts = np.linalg.solve(np.eye(self.V.shape[1]) + self._S @ overlap, wanted)
        return free * (self.V @ amounts[..., 0].T.astype(change.dtype))

    def _square(self, flat: np.ndarray) -> np.ndarray:
        return flat.reshape(len(flat), self.V.shape[1], -1).astype(float)


def _outer(rows: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself, flattened."""
    return (rows[:, :, None] * rows[:, None]).reshape(len(rows), -1)
