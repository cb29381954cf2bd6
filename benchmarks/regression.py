"""`GPRegressor` beside GPy, GPyTorch, scikit-learn and libKriging: fit, then predict 500 rows.

Every library stops when an iteration gains less than 1e-5 nats for each value of Y, or after 100
iterations: see `race`. Every peer gets standardised data, a sensible start, and exact Cholesky
inference with one factorisation for all outputs. All predict spreads too.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import GPy
import gpytorch
import numpy as np
import pylibkriging
import torch
from scipy.linalg import lapack
from scipy.special import expit, logit
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from benchmarks.measure import make_table, timed
from benchmarks.race import MAX_ITER, TOL, Guess, Search, quality, race
from posegp import GPRegressor

# rows, features, outputs, a length scale for each feature
SIZES = [
    (100, 1, 1, False),
    (100, 10, 14, True),
    (300, 3, 1, False),
    (300, 50, 14, True),
    (300, 1000, 60, False),
    (500, 5, 1, True),
    (1000, 10, 1, False),
    (1000, 20, 14, True),
    (1000, 1000, 60, False),
    (1000, 1000, 14, True),
    (3000, 10, 1, True),
    (3000, 1000, 60, False),
]


def ours(X: np.ndarray, Y: np.ndarray, new: np.ndarray, ard: bool) -> Guess:
    return GPRegressor(ard=ard, max_iter=MAX_ITER, tol=TOL).fit(X, Y).predict(new, return_std=True)


def gpy(X: Any, Y: Any, new: Any, ard: bool, search: Search, inducing: Any = None) -> Guess:
    kernel = GPy.kern.RBF(X.shape[1], lengthscale=np.sqrt(X.shape[1]), ARD=ard)
    if inducing is None:
        model = GPy.models.GPRegression(X, Y, kernel, noise_var=0.1)
    else:
        model = GPy.models.SparseGPRegression(X, Y, kernel, Z=inducing.copy())
        model.likelihood.variance = 0.1
    # `_objective_grads` is what GPy's own `optimize` hands to L-BFGS-B.
    model.optimizer_array = search(model._objective_grads, model.optimizer_array.copy())[0]
    mean, variance = model.predict(new)
    return mean, np.sqrt(variance)


def scikit_learn(X: np.ndarray, Y: np.ndarray, new: np.ndarray, ard: bool, search: Search) -> Guess:
    length = np.full(X.shape[1] if ard else 1, np.sqrt(X.shape[1])).squeeze()[()]
    kernel = ConstantKernel() * RBF(length) + WhiteKernel(0.1)
    model = GaussianProcessRegressor(kernel, optimizer=search).fit(X, Y)
    return model.predict(new, return_std=True)


def torch_start(n_features: int, ard: bool) -> tuple[Any, Any]:
    """GPyTorch's kernel and noise."""
    torch.set_num_threads(1)
    smooth = gpytorch.kernels.RBFKernel(ard_num_dims=n_features if ard else None)
    kernel = gpytorch.kernels.ScaleKernel(smooth).double()
    noise = gpytorch.likelihoods.GaussianLikelihood().double()
    smooth.lengthscale, kernel.outputscale, noise.noise = n_features**0.5, 1.0, 0.1
    return kernel, noise


def torch_search(cost: Any, parameters: list[Any], search: Search) -> None:
    """Leave the parameters where `cost()` is least."""

    def objective(theta: np.ndarray) -> tuple[float, np.ndarray]:
        vector_to_parameters(torch.tensor(theta), parameters)
        value = cost()
        gradients = torch.autograd.grad(value, parameters)
        return value.item(), np.concatenate([part.numpy().ravel() for part in gradients])

    best = search(objective, parameters_to_vector(parameters).detach().numpy())[0]
    vector_to_parameters(torch.tensor(best), parameters)


def torch_gp(X: Any, Y: Any, new: Any, ard: bool, search: Search) -> Guess:
    X, Y, new = map(torch.as_tensor, (X, Y, new))
    kernel, noise = torch_start(X.shape[1], ard)

    def cost() -> torch.Tensor:
        misfit, log_det = kernel(X).add_diagonal(noise.noise).inv_quad_logdet(Y, logdet=True)
        return (misfit + Y.shape[1] * log_det) / 2

    with gpytorch.settings.fast_computations(False, False, False):
        torch_search(cost, [*kernel.parameters(), *noise.parameters()], search)
        with torch.no_grad():
            k = kernel(X, new).to_dense()
            solved = kernel(X).add_diagonal(noise.noise).solve(k)
            variance = kernel.outputscale + noise.noise - (k * solved).sum(dim=0)
            return (solved.T @ Y).numpy(), variance.sqrt().numpy()


def libkriging(X: np.ndarray, Y: np.ndarray, new: np.ndarray, ard: bool, search: Search) -> Guess:
    """Its likelihood takes the length scales and the signal's share of the variance."""
    X, y, new = np.asfortranarray(X), Y[:, 0].copy(), np.asfortranarray(new)

    def at(lengths: np.ndarray, share: float) -> Any:
        values = {"theta": np.asfortranarray(lengths[None]), "sigma2": share, "nugget": 1 - share}
        values |= {"is_sigma2_estim": True, "is_nugget_estim": True}
        return pylibkriging.Kriging(y, X, "gauss", optim="none", parameters=values, noise="nugget")

    def objective(theta: np.ndarray) -> tuple[float, np.ndarray]:
        lengths, share = np.exp(theta[:-1]), expit(theta[-1])
        value, gradient, _ = model.logLikelihoodFun(np.r_[lengths, share], True)
        return -value, -gradient.ravel() * np.r_[lengths, share * (1 - share)]

    lengths = np.full(X.shape[1], np.sqrt(X.shape[1]))
    model = at(lengths, 0.9)
    theta = search(objective, np.r_[np.log(lengths), logit(0.9)], [(-12, 12)] * (X.shape[1] + 1))[0]
    return at(np.exp(theta[:-1]), expit(theta[-1])).predict(new)[:2]


def bare_lapack(K: np.ndarray) -> None:
    """What one evaluation of the likelihood's gradient cannot avoid."""
    lapack.dpotri(lapack.dpotrf(K.T, lower=True)[0], lower=True, overwrite_c=True)


def run() -> Iterator[dict[str, Any]]:
    for n, d, p, ard in SIZES:
        X, Y = make_table(n + 500, d, p)
        problem = X[:n], Y[:n], X[n:], ard
        fits = {"libKriging": libkriging, "scikit-learn": scikit_learn}
        fits |= {"GPyTorch": torch_gp, "GPy": gpy}
        if p > 1 or (d > 1 and not ard):
            del fits["libKriging"]  # it has one output, and a length scale for each feature
        if ard and n * n * d > 10**8:
            del fits["scikit-learn"]  # its gradient is an N x N x D array: gigabytes
        if not ard and n * n * d > 10**9:
            del fits["GPy"]  # and so are its distances, with one length scale
        peers = {name: partial(fit, *problem) for name, fit in fits.items()}
        yield {
            "N, D, P": f"{n}, {d}, {p}" + ", ARD" * ard,
            **race(partial(ours, *problem), peers, n * p, partial(quality, truth=Y[n:])),
            "one factor and inverse (s)": timed(partial(bare_lapack, np.eye(n) + 0.5), 0.2)[0],
        }
