"""Where the search for a `Kernel` starts, so that it ends at the best peak in few large steps."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from posegp._arrays import sq_distances, thin
from posegp._scaling import Scaler
from posegp.gp.fast.precision import quick_likelihood
from posegp.gp.kernel import Kernel
from posegp.gp.likelihood import Likelihood
from posegp.gp.posterior import Posterior
from posegp.gp.prior import Prior
from posegp.gp.training import Found, Search

SMALL = 250  # more rows than this start from a fit to a third of them, at a 27th of the cost
TINY = 50  # so few rows give a likelihood with several peaks, and trying every guess is cheap


def fit_kernel(
    X: np.ndarray,
    Y: np.ndarray,
    ard: bool = False,
    shape: str = "se",
    search: Search | None = None,
    start: Kernel | None = None,
    sq: np.ndarray | None = None,
) -> tuple[Kernel, int]:
    """The kernel that `search` finds for centred X (N, D) and Y (N, P), and its iterations.

    `sq` is `sq_distances(X, X)`, if at hand.
    """
    ard = ard or bool(start and start.ard)
    Y, search = Y[:, Y.any(axis=0)], search or Search()  # an all-zero output has no variances
    if Y.size == 0:
        return start or Kernel(shape=shape), 0
    sq = sq_distances(X, X) if sq is None else sq
    n_lengths, sizes, kernel = X.shape[1] if ard else 1, [len(X)], start
    while start is None and sizes[0] > SMALL:
        sizes.insert(0, sizes[0] // 3)
    # A sparse subsample can pass its noise off as signal, and log noise then sinks onto a plateau
    # that all the rows could not climb out of. A prior keeps it off.
    rough = replace(search, tol=20 * search.tol, prior=search.prior or Prior(0.0, spread=2.0))
    if start is None and n_lengths > len(X):
        sizes.append(len(X))
    for n in sizes[:-1]:
        rows = thin(len(X), n)
        part = _Part(X[rows], Y[rows], sq[np.ix_(rows, rows)], shape)
        kernel = part.fit(rough, kernel, n_lengths if n_lengths <= n else 1)[0]
        kernel = replace(kernel, bias=max(kernel.bias, part.unit / 20))  # log bias sinks likewise
        kernel = None if kernel.noise > 0.7 * part.unit else kernel  # too few rows to show a signal
    kernel, found = _Part(X, Y, sq, start.shape if start else shape).fit(search, kernel, n_lengths)
    search.warn_if_unfinished(found)
    return kernel, found.n_iter


def kernel_bounds(unit: float, reach: float, n_lengths: int) -> np.ndarray:
    """Limits (2, n) on `Kernel.theta`, past which float64 could no longer factorise K."""
    sizes = np.log([unit] * 3 + [reach] * n_lengths)
    return sizes + np.log(
        [[1e-4, 1e-6, 1e-8] + [1e-6] * n_lengths, [1e5, 1e3, 10] + [1e4] * n_lengths]
    )


class _Part:
    """Some rows, with the outputs' variance `unit` and the inputs' usual distance `reach`."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, sq: np.ndarray, shape: str) -> None:
        self.X, self.Y, self.sq = X, Y, sq
        self.unit, self.reach = float(np.mean(Y**2)) or 1.0, float(np.sqrt(sq.mean())) or 1.0
        self.plain = Kernel(self.reach, self.unit, self.unit / 100, self.unit / 10, shape)

    def fit(self, search: Search, start: Kernel | None, n_lengths: int) -> tuple[Kernel, Found]:
        bounds = kernel_bounds(self.unit, self.reach, n_lengths)
        # Each further length scale gains half a nat by chance alone: a 50th of that is noise.
        search = replace(search, tol=search.tol + 0.01 * (n_lengths - 1) / self.Y.size)

        def descend(first: Kernel) -> Found:
            theta = replace(first, length_scale=first.length_scale * np.ones(n_lengths)).theta
            return search.run(self._at_theta, theta, bounds, self.Y.size)

        starts = [start] if start else self._guesses()
        tried = starts if len(self.X) <= TINY and search.prior is None else starts[:1]
        found = min(map(descend, tried), key=lambda end: end.cost)
        while (finer := self._finer(found.likelihood)) is not None:
            if not (other := descend(finer)).cost < found.cost - 1:
                break
            found = other
        return self.plain.with_theta(found.theta), found

    def _at(self, kernel: Kernel) -> Likelihood:
        return quick_likelihood(kernel, self.X, self.Y, self.sq)

    def _at_theta(self, theta: np.ndarray) -> Likelihood:
        return self._at(self.plain.with_theta(theta))

    def _guesses(self) -> list[Kernel]:
        """Kernels with a long, a middling and a short length scale, the most likely first.

        One more is long and noisy. Without it, noisy data would pick the short one, which takes
        every row for a stranger to the rest: a plateau that the search cannot leave.
        """
        guesses = [replace(self.plain, length_scale=self.reach * f) for f in (1, 0.3, 0.08)]
        guesses.append(replace(self.plain, noise=self.unit / 2))
        sq = self.sq.astype("f")  # plenty for kernels with this much noise
        return sorted(
            guesses, key=lambda k: Likelihood(k, self.X, self.Y, sq / k.length_scale**2).value
        )

    def _finer(self, end: Likelihood) -> Kernel | None:
        """A likelier kernel with shorter length scales, if `end` took fine detail for noise."""
        values = {kernel: self._at(kernel).value for kernel in self._ladder(end)}
        best = min(values, key=values.__getitem__, default=None)
        return best if best is not None and values[best] < end.value else None

    def _ladder(self, end: Likelihood) -> Iterator[Kernel]:
        """Halve the length scales, down to the rows' spacing, wherever the residuals are not noise.

        Noise is unrelated from a row to its nearest neighbour, and with ARD also to its neighbour
        along any one feature.
        """
        kernel, residuals, rows = end.kernel, end.posterior.weights, thin(len(self.X), 2000)
        if len(rows) < 8:
            return
        r2 = end.r2[rows]
        r2[np.arange(len(rows)), rows] = np.inf
        near = r2.argmin(axis=1)
        score, share = _agreement(residuals, rows, near)
        if score > 2.5:  # standard errors
            longest = np.minimum(kernel.length_scale, self.reach)
            steps = np.linalg.norm(self.X[rows] - self.X[near], axis=1)
            yield from self._halved(longest, True, steps, kernel.noise * (1 - share))
        if kernel.ard:
            order = np.argsort(self.X.T, axis=1, kind="stable")
            scores, shares = _agreement(residuals, order[:, :-1], order[:, 1:])
            if scores[d := scores.argmax()] > 1.5 + np.sqrt(2 * np.log(len(order))):  # best of D
                alone, steps = np.arange(len(order)) == d, np.diff(self.X[order[d], d])
                # The other length scales may have been fitted to that detail, as if to noise.
                for others, left in (
                    (kernel.length_scale, kernel.noise),
                    (3 * self.reach, self.unit),
                ):
                    longest = np.where(alone, self.reach, others)
                    yield from self._halved(longest, alone, steps, left * (1 - shares[d]))

    def _halved(self, lengths: Any, which: Any, steps: np.ndarray, noise: Any) -> Iterator[Kernel]:
        spacing = np.median(steps[steps > 0]) if steps.any() else self.reach
        for _ in range(20):
            lengths = np.where(which, lengths / 2, lengths)[()]
            if np.max(lengths * which) < spacing / 2:
                return
            yield replace(
                self.plain, length_scale=lengths, noise=max(float(noise), 1e-3 * self.unit)
            )


def _agreement(residuals: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, ...]:
    """How alike the residuals of rows a and b (..., n) are: in standard errors, and as a share."""
    residuals = residuals[:, :8].astype(float)
    products = np.vecdot(residuals[a], residuals[b])
    scores = products.sum(axis=-1) / (np.linalg.norm(products, axis=-1) + 1e-300)
    return scores, products.mean(axis=-1) / (np.vecdot(residuals, residuals).mean() + 1e-300)


def may_be_likelier(fitted: Posterior, scaler: Scaler, X: np.ndarray, Y: np.ndarray) -> bool:
    """Whether one scale for all of X's columns deserves a search beside the standardised fit.

    It does not if, at the fitted kernel, it is further behind than a search makes up.
    """
    shared = quick_likelihood(fitted.kernel, scaler.shared()(X), Y)
    return shared.value < fitted.negative_log_likelihood(Y) + 0.1 * Y.size
