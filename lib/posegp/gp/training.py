"""Choosing hyperparameters by marginal likelihood, in as few large factorisations as possible."""

from dataclasses import replace
from operator import itemgetter

import numpy as np

from posegp.gp.kernel import Kernel, sq_distances
from posegp.gp.posterior import Posterior
from posegp.gp.prior import Prior
from posegp.gp.search import Search

OPTIMIZERS = ("lbfgs", "scg", None)
SMALL = 250  # more rows than this start from a fit to a third of them
TINY = 50  # so few rows give a likelihood with several peaks, and trying every guess is cheap
MANY_LENGTHS, FEW_STEPS = 256, 20


def fit_kernel(
    X: np.ndarray,
    Y: np.ndarray,
    ard: bool = False,
    shape: str = "se",
    prior: Prior | None = None,
    optimizer: str = "lbfgs",
    start: Kernel | None = None,
    sq: np.ndarray | None = None,
    tol: float = 1e-5,
    max_iter: int = 100,
    units: np.ndarray | None = None,
) -> Kernel:
    """The kernel that maximises the marginal likelihood (times `prior`) of Y (N, P) given X (N, D).

    X and Y should be centred. `sq` is `sq_distances(X, X)`, if at hand. The search ends when a
    step gains less than about `tol` nats for each value in Y.

    With `ard`, `units` (D,) are what the start and the prior take as each feature's natural size.

    Without a `start`, a fit to a third of the rows, at a 27th of the cost, supplies one.
    """
    if ard and units is not None:
        found = fit_kernel(X / units, Y, ard, shape, prior, optimizer, tol=tol, max_iter=max_iter)
        return replace(found, length_scale=(found.length_scale * units).squeeze()[()])
    Y = Y[:, Y.any(axis=0)]  # an all-zero output would drive every variance to zero
    if Y.size == 0:
        return start or Kernel(shape=shape)
    sq = sq_distances(X, X) if sq is None else sq
    unit, reach = float(np.mean(Y**2)), float(np.sqrt(sq.mean())) or 1.0
    n_lengths = X.shape[1] if ard else 1
    if n_lengths > MANY_LENGTHS and start is None:
        # So many length scales would go on to fit the noise: take a few steps from a common one.
        start, max_iter = fit_kernel(X, Y, False, shape, prior, optimizer, None, sq, tol), FEW_STEPS
    low = np.log([1e-4 * unit, 1e-6 * unit, 1e-8 * unit] + [1e-4 * reach] * n_lengths)
    high = np.log([1e5 * unit, 1e3 * unit, 1e1 * unit] + [1e4 * reach] * n_lengths)

    sizes = [len(X)]
    while start is None and sizes[0] > SMALL:
        sizes.insert(0, sizes[0] // 3)
    kernel = start
    for n in sizes:
        x, y, d, last = X, Y, sq, n == len(X)
        if not last:
            rows = np.random.default_rng(0).permutation(len(X))[:n]
            x, y, d = X[rows], Y[rows], sq[np.ix_(rows, rows)]
        starts = [kernel] if kernel else _guesses(x, y, d, shape, reach)
        # A sparse subsample can pass its noise off as signal, and log noise then sinks onto a
        # plateau that all the rows could not climb out of. A prior keeps it off.
        belief = prior if prior or last else Prior(sparsity=0.0, spread=2.0)
        # Each further length scale gains half a nat by chance alone: a 50th of that is noise.
        enough = tol * y.size * (1 if last else 20) + 0.01 * (n_lengths - 1)
        search = Search(starts[0], x, y, d, belief, low, high, enough)
        ends = []
        for first in starts[: None if n <= TINY and prior is None else 1]:
            theta = replace(first, length_scale=first.length_scale * np.ones(n_lengths)).theta
            ends.append(search.run(theta, optimizer, max_iter))
        kernel = starts[0].with_theta(min(ends, key=itemgetter(0))[1])
        if not last and kernel.noise > 0.7 * unit:  # too few rows to show any signal: a plateau
            kernel = None
    assert kernel is not None
    return kernel


def _guesses(
    X: np.ndarray, Y: np.ndarray, sq: np.ndarray, shape: str, reach: float
) -> list[Kernel]:
    """Kernels with a long, a middling and a short length scale, the most likely first.

    One more is long and noisy. Without it, noisy data would pick the short one, which takes every
    row for a stranger to the rest: a plateau that the search cannot leave.
    """
    unit = float(np.mean(Y**2)) or 1.0
    guesses = [Kernel(reach * f, unit, unit / 100, unit / 10, shape) for f in (1, 0.3, 0.08)]
    guesses.append(replace(guesses[0], noise=unit / 2))
    return sorted(
        guesses, key=lambda k: Posterior.fit(k, k(X, X, sq), Y).negative_log_likelihood(Y)
    )
