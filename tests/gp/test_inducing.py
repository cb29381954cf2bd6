import tracemalloc

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from posegp import GPRegressor, SparseGPRegressor, _arrays
from posegp.gp import negative_log_likelihood
from posegp.gp.inducing import (
    InducingPosterior,
    Sums,
    bound_and_gradients,
    inducing_factor,
    without_each,
)
from tests.gp.test_likelihood import KERNELS, X, Y
from tests.gp.test_regressor import waves
from tests.numeric import assert_close, differences

Z, NEW = np.random.default_rng(1).normal(size=(2, 6, 3))


@pytest.fixture(params=KERNELS)
def kernel(request, monkeypatch):
    monkeypatch.setattr(_arrays, "BLOCK_VALUES", 10 * 48)  # several blocks
    return request.param


def test_the_bound_is_titsiass_and_is_tight_on_all_the_inputs(kernel):
    Q = kernel(X, Z) @ np.linalg.solve(kernel(Z, Z), kernel(Z, X))
    fit = multivariate_normal(cov=Q + kernel.noise * np.eye(len(X))).logpdf(Y.T).sum()
    expected = -fit + Y.shape[1] * np.trace(kernel(X, X) - Q) / (2 * kernel.noise)
    exact = negative_log_likelihood(kernel, X, Y)[0]
    assert bound_and_gradients(kernel, Z, X, Y)[0] == pytest.approx(expected) and expected > exact
    assert bound_and_gradients(kernel, X, X, Y)[0] == pytest.approx(exact, rel=1e-5)


def test_the_bounds_gradients(kernel):
    _, d_theta, d_Z = bound_and_gradients(kernel, Z, X, Y)
    by_theta = differences(
        lambda t: bound_and_gradients(kernel.with_theta(t), Z, X, Y)[0], kernel.theta
    )
    by_Z = differences(
        lambda z: bound_and_gradients(kernel, z.reshape(Z.shape), X, Y)[0], Z.ravel()
    )
    assert_close(d_theta, by_theta, 1e-6)
    assert_close(d_Z.ravel(), by_Z, 1e-5)


def test_subtracting_a_fold_gives_the_textbook_posterior_without_it(kernel):
    factor, k, among = inducing_factor(kernel, Z), kernel(NEW, Z), kernel(Z, Z)
    folds = [Sums.gather(kernel, Z, factor, X[f::2], Y[f::2]) for f in range(2)]
    for rows, sums in zip((np.s_[1::2], np.s_[::2], np.s_[:]), without_each(folds), strict=True):
        posterior, cross = InducingPosterior.of(kernel, factor, sums), kernel(Z, X[rows])
        sigma = np.linalg.inv(among + cross @ cross.T / kernel.noise)
        assert_close(posterior.mean(k), k @ sigma @ cross @ Y[rows] / kernel.noise, 1e-6)
        assert_close(
            posterior.explained(k, full=True), k @ (np.linalg.inv(among) - sigma) @ k.T, 1e-6
        )


@pytest.mark.parametrize("ard", [False, True])
def test_enough_points_match_the_exact_gp(ard):
    (X, Y), (new, truth) = waves(800, 2), waves(300, 2, 1)
    exact, sparse = GPRegressor(ard).fit(X, Y), SparseGPRegressor(80, ard).fit(X, Y)
    assert sparse.score(new, truth) > exact.score(new, truth) - 0.005
    assert -40 < sparse.lower_bound_ - exact.log_marginal_likelihood_value_ < 0.5
    assert sparse.inducing_points_.shape == (80, 2)


def test_memory_is_a_few_copies_of_the_table():
    X, Y = waves(400_000, 1)
    tracemalloc.start()
    SparseGPRegressor(20, tol=1e-2).fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400_000 * 20 * 8  # one N x M matrix
