"""`GPRegressor` beside GPy, GPyTorch and scikit-learn: fit, then predict 500 rows with spreads.

Every peer gets standardised data, a sensible start, exact Cholesky inference with one
factorisation for all outputs, and L-BFGS with a stopping rule as loose as ours.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import GPy
import gpytorch
import numpy as np
import torch
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from benchmarks.measure import make_table, timed
from posegp import GPRegressor

# rows, features, outputs, a length scale for each feature
SIZES = [
    (100, 1, 1, False),
    (100, 10, 14, True),
    (300, 3, 1, False),
    (300, 50, 14, True),
    (300, 1000, 60, False),
    (1000, 10, 1, False),
    (1000, 20, 14, True),
    (1000, 1000, 60, False),
    (1000, 1000, 14, True),
    (3000, 10, 1, True),
    (3000, 1000, 60, False),
]
TOL, MAX_ITER = 1e-5, 100
Guess = tuple[np.ndarray, np.ndarray]


def ours(X: np.ndarray, Y: np.ndarray, new: np.ndarray, ard: bool) -> Guess:
    return GPRegressor(ard=ard).fit(X, Y).predict(new, return_std=True)


def gpy(X: np.ndarray, Y: np.ndarray, new: np.ndarray, ard: bool) -> Guess:
    kernel = GPy.kern.RBF(X.shape[1], lengthscale=np.sqrt(X.shape[1]), ARD=ard)
    model = GPy.models.GPRegression(X, Y, kernel, noise_var=0.1)
    model.optimize("lbfgsb", max_iters=MAX_ITER, bfgs_factor=TOL / np.finfo(float).eps)
    mean, variance = model.predict(new)
    return mean, np.sqrt(variance)


def scikit_learn(X: np.ndarray, Y: np.ndarray, new: np.ndarray, ard: bool) -> Guess:
    def optimizer(objective: Any, start: np.ndarray, bounds: np.ndarray) -> tuple[Any, float]:
        def per_value(theta: np.ndarray) -> list[Any]:
            return [part / Y.size for part in objective(theta)]

        options = {"maxiter": MAX_ITER, "ftol": TOL}
        end = minimize(per_value, start, jac=True, bounds=bounds, options=options)
        return end.x, end.fun * Y.size

    length = np.full(X.shape[1] if ard else 1, np.sqrt(X.shape[1])).squeeze()[()]
    kernel = ConstantKernel() * RBF(length) + WhiteKernel(0.1)
    model = GaussianProcessRegressor(kernel, optimizer=optimizer).fit(X, Y)
    mean, std = model.predict(new, return_std=True)
    return mean.reshape(len(new), -1), std.reshape(len(new), -1)


def torch_gp(X: Any, Y: Any, new: Any, ard: bool) -> Guess:
    X, Y, new = map(torch.as_tensor, (X, Y, new))
    smooth = gpytorch.kernels.RBFKernel(ard_num_dims=X.shape[1] if ard else None)
    kernel = gpytorch.kernels.ScaleKernel(smooth).double()
    noise = gpytorch.likelihoods.GaussianLikelihood().double()
    smooth.lengthscale, kernel.outputscale, noise.noise = X.shape[1] ** 0.5, 1.0, 0.1
    search = torch.optim.LBFGS(
        [*kernel.parameters(), *noise.parameters()],
        max_iter=MAX_ITER,
        tolerance_change=TOL,
        line_search_fn="strong_wolfe",
    )

    def objective() -> torch.Tensor:
        search.zero_grad()
        K = kernel(X).add_diagonal(noise.noise)
        misfit, log_det = K.inv_quad_logdet(Y, logdet=True)
        value = (misfit + Y.shape[1] * log_det) / (2 * Y.numel())
        value.backward()
        return value

    with gpytorch.settings.fast_computations(False, False, False):
        search.step(objective)
        with torch.no_grad():
            k = kernel(X, new).to_dense()
            solved = kernel(X).add_diagonal(noise.noise).solve(k)
            variance = kernel.outputscale + noise.noise - (k * solved).sum(dim=0)
            return (solved.T @ Y).numpy(), variance.sqrt().numpy()[:, None]


def bare_lapack(K: np.ndarray) -> None:
    """What one evaluation of the likelihood's gradient cannot avoid."""
    lapack.dpotri(lapack.dpotrf(K.T, lower=True)[0], lower=True, overwrite_c=True)


def quality(guess: Guess, truth: np.ndarray) -> tuple[float, float]:
    return np.sqrt(np.mean((guess[0] - truth) ** 2)), -norm.logpdf(truth, *guess).mean()


def run() -> Iterator[dict[str, Any]]:
    torch.set_num_threads(1)
    for n, d, p, ard in SIZES:
        X, Y = make_table(n + 500, d, p)
        problem = X[:n], Y[:n], X[n:], ard
        seconds, guess = timed(partial(ours, *problem))
        peers = {"GPyTorch": torch_gp, "GPy": gpy, "scikit-learn": scikit_learn}
        if ard and n * n * d > 10**8:
            del peers["scikit-learn"]  # its gradient is an N x N x D array: gigabytes
        if not ard and n * n * d > 10**9:
            del peers["GPy"]  # and so are its distances, with one length scale
        best, best_guess, name = np.inf, None, ""
        for peer, fit in peers.items():
            # Later peers are stopped once they are behind the best, or take five times our time.
            limit = max(min(best, 5 * seconds), 3) if name else 0
            took, answer = timed(partial(fit, *problem), limit=limit)
            if took < best:
                best, best_guess, name = took, answer, peer
        (rmse, nld), (peer_rmse, peer_nld) = quality(guess, Y[n:]), quality(best_guess, Y[n:])
        yield {
            "N, D, P": f"{n}, {d}, {p}" + ", ARD" * ard,
            "posegp (s)": seconds,
            "fastest peer": name,
            "peer (s)": best,
            "ratio": best / seconds,
            "RMSE": rmse,
            "peer RMSE": peer_rmse,
            "NLD": nld,
            "peer NLD": peer_nld,
            "one factor and inverse (s)": timed(partial(bare_lapack, np.eye(n) + 0.5), 0.2)[0],
        }
