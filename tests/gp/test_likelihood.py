import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from posegp.gp import Kernel, Posterior, Prior, negative_log_likelihood, sq_distances
from posegp.gp.fast import precision
from posegp.gp.fast.newton import information
from posegp.gp.fast.precision import quick_likelihood
from posegp.gp.kernel import SHAPES
from posegp.gp.likelihood import Likelihood
from tests.numeric import assert_close, differences

rng = np.random.default_rng(0)
X, Y = rng.normal(size=(25, 3)), rng.normal(size=(25, 2))
KERNELS = [
    Kernel(length, 1.3, 0.2, 0.1, shape)
    for length in (0.9, np.array([0.5, 1.0, 3.0]))
    for shape in SHAPES
]


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel_and_value_match_scikit_learn_and_scipy(kernel):
    oracle = Matern(
        kernel.length_scale, nu={"se": np.inf, "matern": 1.5, "matern52": 2.5}[kernel.shape]
    )
    K = 1.3 * oracle(X) + 0.2
    assert_close(kernel(X, X), K, rel=1e-10)
    expected = -multivariate_normal(cov=K + 0.1 * np.eye(25)).logpdf(Y.T).sum()
    assert negative_log_likelihood(kernel, X, Y)[0] == pytest.approx(expected)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sq", [None, sq_distances(X, X)])
def test_hyperparameter_gradient(kernel, sq):
    expected = differences(
        lambda theta: negative_log_likelihood(kernel.with_theta(theta), X, Y)[0], kernel.theta
    )
    assert_close(quick_likelihood(kernel, X, Y, sq).gradient(), expected)


@pytest.mark.parametrize("kernel", KERNELS)
def test_input_gradient(kernel):
    expected = differences(
        lambda x: negative_log_likelihood(kernel, x.reshape(X.shape), Y)[0], X.ravel()
    )
    assert_close(negative_log_likelihood(kernel, X, Y)[2], expected.reshape(X.shape))


def test_prior_gradient():
    theta = KERNELS[-1].theta
    expected = differences(lambda theta: Prior().cost(theta)[0], theta)
    assert_close(Prior().cost(theta)[1], expected)


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 5), st.integers(0, 99))
def test_distances(n, m, d, seed):
    A, B = np.split(np.random.default_rng(seed).normal(size=(n + m, d)), [n])
    assert_close(sq_distances(A, B), cdist(A, B, "sqeuclidean"), rel=1e-12)


def test_integer_inputs():
    whole = np.array([[0], [1], [200]], np.int16)
    assert_close(Kernel(1.9)(whole, whole), Matern(1.9, nu=np.inf)(whole), 1e-6)
    assert sq_distances(whole, whole).max() == 200**2


def test_a_singular_matrix_gets_recorded_jitter():
    kernel, twice = Kernel(noise=0.0), np.vstack([X, X])
    posterior = Posterior.fit(kernel, kernel(twice, twice), np.vstack([Y, Y]))
    assert 0 < posterior.jitter < 1e-6
    np.testing.assert_allclose(posterior.mean(kernel(X, twice)), Y, atol=1e-4)
    assert (posterior.variance(kernel(X, twice)) > 0).all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("length_scale", [1.3, np.array([0.7, 1.5, 3.0])])
def test_information_matches_its_definition_by_finite_differences(shape, length_scale):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(20, 3)), rng.normal(size=(20, 2))
    kernel = Kernel(length_scale, 1.2, 0.3, 0.2, shape)

    def covariance(theta):
        moved = kernel.with_theta(theta)
        return moved(X, X) + moved.noise * np.eye(len(X))

    inverse = np.linalg.inv(covariance(kernel.theta))
    U = np.moveaxis(differences(covariance, kernel.theta), -1, 0) @ inverse @ Y
    expected = np.einsum("inp,nm,jmp->ij", U, inverse, U) / 2
    for sq in (None, sq_distances(X, X)):
        found = information(quick_likelihood(kernel, X, Y, sq))
        assert_close(found, expected)


def test_gradients_may_be_asked_for_in_any_order_and_again():
    likelihood = Likelihood(KERNELS[-1], X, Y, KERNELS[-1].distances(X, X))
    first = likelihood.gradient(), information(likelihood), likelihood.posterior.factor.copy()
    likelihood.gradients()
    again = likelihood.gradient(), information(likelihood), likelihood.posterior.factor
    np.testing.assert_equal(again, first)


@pytest.mark.parametrize("length_scale", [0.3, 3.0])
@pytest.mark.parametrize("noise", [0.001, 0.1, 1e-7])  # the first is on the edge of float32's range
def test_float32_is_used_only_where_it_is_accurate(length_scale, noise):
    rng, kernel = np.random.default_rng(0), Kernel(length_scale, 1.0, 0.1, noise)
    X = rng.normal(size=(precision.LARGE, 2))
    Y = np.linalg.cholesky(kernel(X, X) + noise * np.eye(len(X))) @ rng.normal(size=(len(X), 3))
    rough = quick_likelihood(kernel, X, Y)
    quick = rough.value, *rough.gradients()
    exact = negative_log_likelihood(kernel, X, Y)
    assert (quick[0] == exact[0]) == (noise == 1e-7)
    assert quick[0] == pytest.approx(exact[0], abs=0.3)
    np.testing.assert_allclose(quick[1], exact[1], atol=0.5)
    assert_close(quick[2], exact[2], rel=0.02)
