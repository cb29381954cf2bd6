"""`GPRegressor` with composite kernels beside scikit-learn's own GP, from the same start.

Fit, then predict 500 rows with spreads, under the stopping rule of `race`. Both likelihoods are
those of the standardised outputs. The data is generated.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as k

from benchmarks.measure import make_table
from benchmarks.race import MAX_ITER, TOL, Search, quality, race
from posegp import GPRegressor


def series(n: int, years: float) -> tuple[np.ndarray, np.ndarray]:
    """A trend, a yearly cycle, slow irregularities and noise."""
    rng = np.random.default_rng(0)
    t = rng.uniform(0, years, (n, 1))
    cycle = np.sin(2 * np.pi * t) + 0.4 * np.cos(4 * np.pi * t)
    return t, 6 * (t / years) ** 2 + cycle + 0.2 * np.sin(1.3 * t) + 0.1 * rng.normal(size=(n, 1))


YEARLY = k.ExpSineSquared(1.0, 1.0, periodicity_bounds="fixed")
MAUNA_LOA = (
    1.0 * k.RBF(20) + 0.3 * k.RBF(50) * YEARLY + 0.1 * k.RationalQuadratic() + 0.01 * k.RBF(0.1)
)
# rows, the table for a number of rows, the kernel without its noise
CASES = {
    "periodic + RBF": (200, partial(series, years=6), 1.0 * k.ExpSineSquared() + 1.0 * k.RBF(3)),
    "Mauna Loa": (500, partial(series, years=20), MAUNA_LOA),
    "Matérn x dot product": (800, partial(make_table, d=3, p=1), 1.0 * k.Matern() * k.DotProduct()),
    "ARD RBF + dot product": (
        1500,
        partial(make_table, d=5, p=1),
        1.0 * k.RBF(np.full(5, 2.0)) + 0.1 * k.DotProduct(),
    ),
}


def fit(model: Any, X: np.ndarray, y: np.ndarray, new: np.ndarray) -> tuple[Any, float]:
    return model.fit(X, y).predict(new, return_std=True), model.log_marginal_likelihood_value_


def ours(kernel: Any, problem: tuple) -> tuple[Any, float]:
    return fit(GPRegressor(kernel=kernel, max_iter=MAX_ITER, tol=TOL), *problem)


def scikit_learn(kernel: Any, problem: tuple, search: Search) -> tuple[Any, float]:
    return fit(GaussianProcessRegressor(kernel, optimizer=search, normalize_y=True), *problem)


def judge(truth: np.ndarray, answer: tuple[Any, float]) -> dict[str, float]:
    return {"log likelihood": answer[1]} | quality(answer[0], truth)


def run() -> Iterator[dict[str, Any]]:
    for name, (n, make, kernel) in CASES.items():
        X, Y = make(n + 500)
        task = kernel + k.WhiteKernel(0.1), (X[:n], Y[:n, 0], X[n:])
        peers = {"scikit-learn": partial(scikit_learn, *task)}
        row = race(partial(ours, *task), peers, n, partial(judge, Y[n:]))
        yield {"kernel, plus white noise": name, "N": n} | row
