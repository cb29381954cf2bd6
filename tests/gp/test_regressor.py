import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from posegp import GPRegressor
from posegp.experiments.toy import make_toy
from posegp.gp import Kernel, training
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


@pytest.mark.parametrize("optimizer", ["auto", "lbfgs", "scg"])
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
    with pytest.raises(MemoryError, match=r"2,000,000 rows.*GiB.*SparseGPRegressor"):
        GPRegressor().fit(np.zeros((2_000_000, 1)), np.zeros(2_000_000))


def test_columns_share_a_scale_only_where_that_is_likelier():
    rng = np.random.default_rng(0)
    causes, noise = rng.normal(size=(150, 2)), rng.normal(size=(150, 60))
    # As in a picture, the columns that hardly vary hold only noise.
    descriptor = np.hstack([causes @ rng.normal(size=(2, 20)), 0.01 * noise])
    assert GPRegressor().fit(descriptor, np.sin(causes)).standardize_ == "shared"
    table = rng.random((150, 80)) * np.where(np.arange(80) < 5, 1, 1000)
    assert GPRegressor().fit(table, table[:, :5].sum(axis=1)).standardize_ is True


@pytest.mark.parametrize("optimizer", ["auto", "lbfgs", "scg"])
def test_the_optimizers_name_says_what_runs(optimizer, monkeypatch):
    methods, real = set(), training.minimize
    monkeypatch.setattr(
        training, "minimize", lambda *a, **k: methods.add(k["method"]) or real(*a, **k)
    )
    GPRegressor(optimizer=optimizer).fit(*make_toy(200))
    assert methods == {"auto": set(), "lbfgs": {"L-BFGS-B"}, "scg": {training.scg}}[optimizer]


@pytest.mark.parametrize("optimizer", ["auto", "lbfgs", "scg"])
def test_stopping_at_the_iteration_limit_is_announced(optimizer):
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        GPRegressor(ard=True, optimizer=optimizer, max_iter=1).fit(*waves(100))


@pytest.mark.parametrize(("n", "cycles"), [(300, 2), (300, 20), (300, 40), (1500, 150)])
@pytest.mark.parametrize("trend", [0, 10])
def test_fine_detail_is_not_taken_for_noise(n, cycles, trend):
    x = np.random.default_rng(0).random((n + 200, 1))
    y = trend * x[:, 0] + np.sin(2 * np.pi * cycles * x[:, 0])
    assert np.std(GPRegressor().fit(x[:n], y[:n]).predict(x[n:]) - y[n:]) < 0.1


def test_ard_finds_fine_detail_along_one_feature_of_many():
    X = np.random.default_rng(0).random((700, 8))
    y = 3 * X[:, 0] + np.sin(60 * X[:, 5])
    assert GPRegressor(ard=True).fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.99


def test_hyperparameters_come_in_the_datas_units():
    X, Y = waves(150, 2)
    plain, other = (GPRegressor(ard=True).fit(X * a, Y * b) for a, b in ((1, 1), ([60, 1], 1000)))
    assert other.length_scale_[0] == pytest.approx(60 * plain.length_scale_[0], rel=0.01)
    assert_close(other.signal_std_, 1000 * plain.signal_std_, 0.01)
    assert_close(other.noise_std_, [100, 100], 0.2)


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
