"""Descending Titsias's bound: a start by k-means, steps in natural units, and few on all rows."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.cluster import KMeans

from posegp._arrays import thin
from posegp.gp.fast.starts import kernel_bounds
from posegp.gp.inducing import bound_and_gradients
from posegp.gp.kernel import Kernel
from posegp.gp.training import Search

MOST_ROWS = 400  # for each inducing point. More hardly move the points or the kernel


def learn_inducing(
    kernel: Kernel, X: np.ndarray, Y: np.ndarray, count: int, search: Search, random_state: Any
) -> tuple[Kernel, np.ndarray, int]:
    """From a rough `kernel`: the best one, up to `count` points and the iterations."""
    lengths, sizes = kernel.length_scale, [min(len(X), MOST_ROWS * count)]
    sample = np.unique(X[thin(len(X), 20 * count)], axis=0)
    if len(sample) <= count:
        sample = np.unique(X, axis=0)
    Z = sample
    if len(sample) > count:
        means = KMeans(count, n_init=1, max_iter=10, random_state=random_state)
        Z = means.fit(sample / lengths).cluster_centers_ * lengths
    while sizes[0] > 60 * count:
        sizes.insert(0, sizes[0] // 4)
    for n in sizes:
        rows, own = (
            thin(len(X), n),
            search if n == sizes[-1] else replace(search, tol=10 * search.tol),
        )
        kernel, Z, found = _descend(kernel, Z, X[rows], Y[rows], own)
    search.warn_if_unfinished(found)
    return kernel, Z, found.n_iter + 1


def _descend(kernel: Kernel, Z: np.ndarray, X: np.ndarray, Y: np.ndarray, search: Search) -> tuple:
    n, theta = len(kernel.theta), kernel.theta
    # The bound bends far less along a point's place than along a hyperparameter: a point
    # answers for one Mth of the rows. Within a factor of three, the constant hardly matters.
    stride = np.minimum(kernel.length_scale, X.std(axis=0) + 1e-9) * np.sqrt(len(Z)) * 0.3

    def unpack(vector: np.ndarray) -> tuple[Kernel, np.ndarray]:
        return kernel.with_theta(vector[:n]), Z + stride * vector[n:].reshape(Z.shape)

    def at(vector: np.ndarray) -> Any:
        value, d_theta, d_Z = bound_and_gradients(*unpack(vector), X, Y)
        return SimpleNamespace(value=value, gradient=lambda: np.append(d_theta, stride * d_Z))

    unit, reach = float(np.mean(Y**2)) or 1.0, float(np.sqrt(2 * X.var(axis=0).sum())) or 1.0
    bounds = np.hstack(
        [kernel_bounds(unit, reach, n - 3), np.outer([-1, 1], np.full(Z.size, np.inf))]
    )
    found = search.run(at, np.append(theta, 0 * Z), bounds, Y.size)
    return *unpack(found.theta), found
