import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from posegp import GPRegressor
from posegp.experiments.toy import make_toy
from posegp.gp import Kernel, Scaler
from tests.numeric import assert_close


def waves(n, d=3, seed=0, frequency=2.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    Y = np.column_stack([np.sin(frequency * X[:, 0]), 5 + np.cos(frequency * X[:, 0])])
    return X, Y + 0.1 * rng.normal(size=Y.shape)


@pytest.mark.parametrize("length", [0.8, np.array([0.7, 2.0, 5.0])])
@pytest.mark.parametrize("standardize", [False, True])
def test_matches_scikit_learn_at_fixed_hyperparameters(length, standardize):
    (X, Y), new = waves(60), waves(20, seed=1)[0]
    ours = GPRegressor(
        optimizer=None, kernel=Kernel(length, 1.5, 0.3, 0.05), standardize=standardize
    )
    scale = X.std(axis=0) if standardize else 1.0
    kernel = 1.5 * RBF(length * scale) + ConstantKernel(0.3) + WhiteKernel(0.05)
    oracle = GaussianProcessRegressor(kernel, alpha=0, optimizer=None, normalize_y=standardize)
    assert_close(
        ours.fit(X, Y).predict(new, return_std=True),
        oracle.fit(X, Y).predict(new, return_std=True),
        rel=1e-9,
    )
    assert ours.log_marginal_likelihood_value_ == pytest.approx(
        oracle.log_marginal_likelihood_value_
    )


@pytest.mark.parametrize("optimizer", ["lbfgs", "scg"])
@pytest.mark.parametrize("n", [80, 300])
def test_reaches_the_optimum_that_scikit_learn_finds(optimizer, n):
    X, Y = waves(n, d=2)
    kernel = 1.0 * RBF() + WhiteKernel(0.1)
    oracle = GaussianProcessRegressor(kernel, normalize_y=True).fit(X / X.std(axis=0), Y)
    ours = GPRegressor(optimizer=optimizer).fit(X, Y)
    assert ours.log_marginal_likelihood_value_ > oracle.log_marginal_likelihood_value_ - 0.3


@pytest.mark.parametrize("d", [8, 300])
def test_ard_finds_the_feature_that_matters(d):
    lengths = GPRegressor(ard=True).fit(*waves(250, d, frequency=1.0)).kernel_.length_scale
    assert lengths[0] < lengths[1:].min() / 3


def test_detail_that_a_subsample_cannot_show_is_still_found():
    (X, Y), (new, truth) = waves(900, 2, frequency=9.0), waves(200, 2, 1, frequency=9.0)
    assert GPRegressor().fit(X, Y).score(new, truth) > 0.6


def test_too_many_rows_are_refused_with_the_size_and_another_model():
    with pytest.raises(MemoryError, match=r"2,000,000 rows.*GiB.*LocalGPRegressor"):
        GPRegressor().fit(np.zeros((2_000_000, 1)), np.zeros(2_000_000))


def test_a_descriptor_keeps_its_proportions_but_a_table_does_not():
    descriptor = np.random.default_rng(0).random((50, 100))
    descriptor[:, 0] *= 1e-4  # a corner of the picture that hardly changed
    assert np.ptp(Scaler.fit(descriptor, "auto").scale) == 0
    table = descriptor * np.logspace(-3, 3, 100)
    np.testing.assert_allclose(Scaler.fit(table, "auto")(table).std(axis=0), 1)


def test_noise_is_not_lost_on_the_way_up_from_a_subsample():
    # In ten dimensions, a few rows may be explained as well with no noise at all.
    for seed in range(8):
        X, Y = waves(760, 10, seed, frequency=1.5)
        start = Kernel(3.0, noise=0.1)
        quick, direct = (GPRegressor(kernel=k).fit(X, Y[:, 0]) for k in (None, start))
        assert quick.log_marginal_likelihood_value_ > direct.log_marginal_likelihood_value_ - 1


@pytest.mark.parametrize("seed", [1, 4, 9, 10])
def test_loud_noise_is_not_taken_for_a_very_short_length_scale(seed):
    new, truth = make_toy(500, 5, 99)
    model = GPRegressor(ard=True).fit(*make_toy(300, 5, seed))
    assert np.std(model.predict(new) - truth) < 0.75 * truth.std()
