"""Every derivative against central differences, and the equations against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from posegp.gp import Kernel
from posegp.latent.inversion import Inversion
from posegp.latent.network import Network, training_loss
from posegp.latent.space import LEAST_NOISE, START, LatentSpace, select_active, training_cost
from tests.numeric import assert_close, differences

KERNEL = Kernel(0.8, 1.3, 0.2, 0.05)


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.RandomState(request.param)


@pytest.fixture
def space(rng):
    return LatentSpace.fit(KERNEL, rng.randn(15, 2), rng.randn(15, 4))


def test_eq_1_gradient(rng):
    Y, vector = rng.randn(9, 3), np.append([0.3, -1, -6, 0.2], rng.randn(9, 2))
    expected = differences(lambda v: training_cost(v, Y)[0], vector)
    assert_close(training_cost(vector, Y)[1], expected, rel=1e-6)


def test_eq_1_is_a_gaussian_likelihood_plus_the_prior_on_the_points(rng):
    Y, Z = rng.randn(9, 3), rng.randn(9, 2)
    K = START(Z, Z) + (START.noise + LEAST_NOISE) * np.eye(9)
    expected = -multivariate_normal(cov=K).logpdf(Y.T).sum() + np.sum(Z**2) / 2
    assert training_cost(np.append(START.theta, Z), Y)[0] == pytest.approx(expected)


def test_eq_1_cannot_be_lowered_for_ever_by_shrinking(rng):
    Y, Z = rng.randn(9, 3), rng.randn(9, 2)
    costs = [
        training_cost(np.append(START.theta + np.log([1, 1, 1, s]), s * Z), Y)[0]
        for s in (1, 0.5, 0.01)
    ]
    assert costs[1] < costs[0] < costs[2]


def test_eqs_2_to_4_as_printed(space, rng):
    Z, Y = rng.randn(5, 2), rng.randn(5, 4)
    inverse, k = np.linalg.inv(KERNEL(space.Z, space.Z) + 0.05 * np.eye(15)), KERNEL(Z, space.Z)
    mean, variance = k @ inverse @ space.Y, 1.55 - np.diag(k @ inverse @ k.T)
    assert_close(space.predict(Z)[0], mean)
    assert_allclose(space.predict(Z)[1], variance)
    misfit = np.sum((Y - mean) ** 2, axis=1) / (2 * variance)
    assert_close(space.cost(Z, Y)[0], misfit + 2 * np.log(variance) + np.sum(Z**2, axis=1) / 2)


def test_eq_2_gradients_and_the_means_jacobian(space, rng):
    Z, Y = rng.randn(5, 2), rng.randn(5, 4)
    _, d_Z, d_Y = space.cost(Z, Y)
    assert_close(d_Z, differences(lambda z: space.cost(z, Y)[0], Z))
    assert_close(d_Y, differences(lambda y: space.cost(Z, y)[0], Y))
    assert_close(space.jacobian(Z), differences(lambda z: space.predict(z)[0], Z))


def test_each_active_point_is_the_least_certain_given_those_before(rng):
    Z = rng.randn(40, 2)
    chosen = select_active(KERNEL, Z, 12)
    for count in range(1, 12):
        known = chosen[:count]
        variance = LatentSpace.fit(KERNEL, Z[known], Z[known]).predict(Z)[1]
        variance[known] = 0
        assert variance[chosen[count]] == pytest.approx(variance.max())


def test_the_networks_derivatives(rng):
    net, X, Y, weights = Network.random(3, 5, 2, rng), rng.randn(7, 3), rng.randn(7, 2), rng.rand(7)
    assert_close(net.jacobian(X), differences(net, X), rel=1e-8)
    assert_close(net.misfit(X, Y)[1], differences(lambda x: net.misfit(x, Y)[0], X))
    expected = differences(
        lambda v: training_loss(net.unpack(v), X, Y, weights, 0.3)[0], net.pack()
    )
    assert_close(training_loss(net, X, Y, weights, 0.3)[1], expected)


@pytest.mark.parametrize(("n_camera", "w2"), [(0, 0), (0, 3), (2, 3)])
def test_eqs_5_and_6_gradient_and_search(space, rng, n_camera, w2):
    width, rows = 4 + n_camera, np.arange(5)
    network = Network.random(width, 6, 3, rng).then(30 * np.eye(3))
    problem = Inversion(space, network, rng.randn(5, 3), rng.randn(5, width), w2 * rng.rand(width))
    states = rng.randn(5, 2 + width)
    values, gradient = problem.cost(states, rows)
    expected = differences(lambda s: problem.cost(s, rows)[0], states)
    assert_close(gradient, expected)
    found, reached = problem.solve(states, 500)
    assert_close(problem.cost(found, rows)[0], reached)
    assert (reached < values).all()
    assert np.abs(problem.cost(found, rows)[1]).max() < 0.02 * np.abs(gradient).max()
