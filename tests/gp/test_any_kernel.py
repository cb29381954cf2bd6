"""scikit-learn's kernels, whole covariances and sampled curves, against its own GP."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, ExpSineSquared, Matern, WhiteKernel
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit

from posegp import GPRegressor, SparseGPRegressor
from posegp.gp.any_kernel import AnyLikelihood
from tests.numeric import assert_close, differences

rng = np.random.default_rng(0)
T, LATER = np.sort(rng.uniform(100, 106, (80, 1)), axis=0), np.linspace(106, 109, 30)[:, None]


def stride(t):
    return np.hstack([50 * np.sin(2 * np.pi * t / 1.1), 3 + np.cos(4 * np.pi * t / 1.1)])


Y = stride(T) + [5, 0.1] * rng.normal(size=(80, 2))
PERIODIC = 1.0 * ExpSineSquared(1.0, 1.08) + WhiteKernel(0.1)
KERNELS = [
    PERIODIC,
    2.0 * Matern(0.5) + WhiteKernel(0.1),
    RBF(0.3) + WhiteKernel(1e-5) * DotProduct(),
]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("y", [Y, Y[:, 0]], ids=["two", "flat"])
def test_matches_scikit_learn_at_fixed_hyperparameters(kernel, y):
    oracle = GaussianProcessRegressor(kernel, alpha=0, optimizer=None, normalize_y=True).fit(T, y)
    ours = GPRegressor(optimizer=None, kernel=kernel).fit(T, y)
    for asked in ("return_std", "return_cov"):
        both = (model.predict(LATER, **{asked: True}) for model in (ours, oracle))
        for found, expected in zip(*both, strict=True):
            assert found.shape == expected.shape
            assert_close(found, expected, 1e-6)
    assert ours.sample_y(LATER, 3).shape == oracle.sample_y(LATER, 3).shape


@pytest.mark.parametrize("kernel", KERNELS)
def test_gradient(kernel):
    def at(theta):
        return AnyLikelihood(kernel.clone_with_theta(theta), T, Y / Y.std(axis=0))

    assert_close(
        at(kernel.theta).gradient(), differences(lambda t: at(t).value, kernel.theta), 1e-5
    )


def test_a_period_is_learned_in_the_inputs_units_and_forecasts():
    ours = GPRegressor(kernel=PERIODIC).fit(T, Y)
    oracle = GaussianProcessRegressor(PERIODIC, normalize_y=True).fit(T, Y)
    assert ours.log_marginal_likelihood_value_ > oracle.log_marginal_likelihood_value_ - 0.1
    assert ours.kernel_.k1.k2.periodicity == pytest.approx(1.1, rel=0.01)
    assert ours.score(LATER, stride(LATER)) > 0.95 and PERIODIC.k1.k2.periodicity == 1.08


def test_a_kernel_without_noise_gains_some():
    model = GPRegressor(kernel=1.0 * RBF(0.3)).fit(T, Y[:, 0])
    assert model.noise_std_ == pytest.approx(5, rel=0.3)
    assert model.length_scale_ == model.kernel_.k1.k2.length_scale


def test_a_grid_search_reaches_the_kernels_hyperparameters():
    model = GPRegressor(optimizer=None, kernel=PERIODIC)
    grid = {"kernel__k1__k2__periodicity": [0.8, 1.1, 1.5]}
    search = GridSearchCV(model, grid, cv=TimeSeriesSplit(2)).fit(T, Y)
    assert search.best_params_ == {"kernel__k1__k2__periodicity": 1.1}


@pytest.mark.parametrize(
    "model", [GPRegressor(), GPRegressor(kernel=PERIODIC), SparseGPRegressor(20)], ids=repr
)
@pytest.mark.parametrize("noise", [True, False])
def test_spreads_covariances_and_curves_agree(model, noise):
    model.fit(T, Y[:, 0])
    new = np.linspace(105, 107, 12)[:, None]
    mean, covariance = model.predict(new, return_cov=True, include_noise=noise)
    std = model.predict(new, return_std=True, include_noise=noise)[1]
    assert_close(covariance.diagonal(), std**2, 1e-6)
    noisy = model.predict(new, return_std=True)[1]
    assert_close(std**2 + (not noise) * model.noise_std_**2, noisy**2, 1e-6)
    curves = model.sample_y(new, 20_000, random_state=1, include_noise=noise)
    assert_close(np.cov(curves), covariance, 0.05)
    assert_close(curves.mean(axis=1), mean, 0.03)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="ard and prior"):
        GPRegressor(ard=True, kernel=PERIODIC).fit(T, Y)
    with pytest.raises(ValueError, match="not both"):
        GPRegressor().fit(T, Y).predict(T, return_std=True, return_cov=True)
    with pytest.raises(ValueError, match="kernel, unless a Kernel"):
        SparseGPRegressor(kernel=PERIODIC).fit(T, Y)
