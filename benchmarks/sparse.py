"""`SparseGPRegressor` beside GPy and GPyTorch's SGPR: fit, then predict 2,000 rows with spreads.

All learn the hyperparameters and M inducing inputs by Titsias's bound, under the stopping rule of
`race`. The peers get standardised data, and start from k-means centres that cost them no time.
"""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from typing import Any

import gpytorch
import numpy as np
import torch
from sklearn.cluster import KMeans

import posegp
from benchmarks.measure import make_table
from benchmarks.race import MAX_ITER, TOL, Guess, Search, quality, race
from benchmarks.regression import gpy, torch_search, torch_start

# rows, features, inducing inputs, a length scale for each feature
SIZES = [(8000, 4, 100, False), (30_000, 10, 50, True), (100_000, 3, 50, False)]


def ours(X: np.ndarray, Y: np.ndarray, new: np.ndarray, ard: bool, m: int) -> Guess:
    model = posegp.SparseGPRegressor(m, ard=ard, max_iter=MAX_ITER, tol=TOL)
    return model.fit(X, Y).predict(new, return_std=True)


class SGPR(gpytorch.models.ExactGP):
    def __init__(self, X: Any, y: Any, ard: bool, inducing: Any) -> None:
        kernel, noise = torch_start(X.shape[1], ard)
        super().__init__(X, y, noise)
        self.kernel = gpytorch.kernels.InducingPointKernel(kernel, inducing, noise)

    def forward(self, X: Any) -> Any:
        return gpytorch.distributions.MultivariateNormal(X.new_zeros(len(X)), self.kernel(X))


def torch_sgpr(X: Any, Y: Any, new: Any, ard: bool, search: Search, inducing: Any) -> Guess:
    X, y, new, inducing = map(torch.tensor, (X, Y[:, 0], new, inducing))
    model = SGPR(X, y, ard, inducing)
    bound = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)  # for each row
    torch_search(lambda: -len(y) * bound(model(X), y), list(model.parameters()), search)
    with torch.no_grad():
        answer = model.likelihood(model.eval()(new))
        return answer.mean.numpy(), answer.stddev.numpy()


def run() -> Iterator[dict[str, Any]]:
    for n, d, m, ard in SIZES:
        X, Y = make_table(n + 2000, d, 1)
        problem = X[:n], Y[:n], X[n:], ard
        inducing = KMeans(m, random_state=0).fit(X[:5000]).cluster_centers_
        fits = {"GPyTorch": torch_sgpr, "GPy": gpy}
        peers = {name: partial(fit, *problem, inducing=inducing) for name, fit in fits.items()}
        row = race(partial(ours, *problem, m), peers, n, partial(quality, truth=Y[n:]))
        tracemalloc.start()  # in a run of its own, since tracing costs time
        ours(*problem, m)
        row["posegp peak (MiB)"] = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        yield {"N, D, M": f"{n}, {d}, {m}" + ", ARD" * ard} | row
