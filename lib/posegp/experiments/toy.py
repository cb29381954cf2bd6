"""Fergie and Galata's generated sine toy: recover y from x = y + 0.3 sin(2 pi y) + noise."""

from typing import Any

import numpy as np

from posegp.gp import Mixture

NOISE = 0.05  # standard deviation of the noise on x
EXTRA_VARIANCE = 10.0  # of each added feature that says nothing about y


def forward(y: np.ndarray) -> np.ndarray:
    """The noise-free x for each y. It folds back, so some x have three answers."""
    return y + 0.3 * np.sin(2 * np.pi * y)


def make_toy(
    n: int = 1000, noise_dims: int = 0, random_state: Any = 0
) -> tuple[np.ndarray, np.ndarray]:
    """X (n, 1 + noise_dims), of which only column 0 matters, and y (n,), uniform on [0, 1]."""
    rng = np.random.default_rng(random_state)
    y = rng.uniform(size=n)
    x = forward(y) + NOISE * rng.normal(size=n)
    return np.column_stack([x, np.sqrt(EXTRA_VARIANCE) * rng.normal(size=(n, noise_dims))]), y


def best_possible(X: np.ndarray, y: np.ndarray) -> dict[str, float]:
    """The `scores` of the true p(y | x), which no model can beat on average."""
    grid = (np.arange(400) + 0.5) / 400
    likelihood = np.exp(-0.5 * ((X[:, :1] - forward(grid)) / NOISE) ** 2)
    log_density = -0.5 * ((X[:, 0] - forward(y)) / NOISE) ** 2 - np.log(likelihood.mean(axis=1))
    return _scores(likelihood @ grid / likelihood.sum(axis=1) - y, log_density)


def scores(prediction: Mixture, y: np.ndarray) -> dict[str, float]:
    """Root mean squared error of the mean ("RMSE") and mean negative log density ("NLD")."""
    return _scores(prediction.mean - y, prediction.logpdf(y))


def _scores(errors: np.ndarray, log_density: np.ndarray) -> dict[str, float]:
    return {"RMSE": float(np.sqrt(np.mean(errors**2))), "NLD": float(-log_density.mean())}
