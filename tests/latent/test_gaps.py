"""Missing values and the score: the equations against plain NumPy, then the GPLVM's promises."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, KFold

from posegp import GPLVM
from posegp.gp import Kernel
from posegp.latent import residuals
from posegp.latent.dynamics import accelerations
from posegp.latent.fast import stretches
from posegp.latent.gaps import condition, seen_distances
from posegp.latent.projection import Projection
from posegp.latent.space import LatentSpace, training_cost
from tests.numeric import assert_close, differences

KERNEL = Kernel(0.8, 1.3, 0.2, 0.05)


@pytest.fixture
def rng():
    return np.random.RandomState(0)


def holed(Y, share, seed=0):
    return np.where(np.random.default_rng(seed).random(Y.shape) < share, np.nan, Y)


def sheet(n, dimensions=2, seed=0):
    """Twelve smooth functions of a few causes, with a little noise."""
    waves, rng = np.random.default_rng(9).normal(size=(4, 12)), np.random.default_rng(seed)
    causes = rng.uniform(-1.2, 1.2, (n, dimensions))
    return np.sin(causes @ waves[:dimensions] + waves[3]) + rng.normal(0, 0.03, (n, 12))


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def test_each_column_is_a_gp_on_the_rows_that_it_has(rng):
    Z, Y = rng.randn(12, 2), holed(rng.randn(12, 4), 0.3)
    Y[:, 1], Y[:, 3] = 2 * Y[:, 0], rng.randn(12)  # the same gaps, and none
    K, posterior, cost = KERNEL(Z, Z) + 0.05 * np.eye(12), condition(KERNEL, KERNEL(Z, Z), Y), 0
    for y, filled in zip(Y.T, posterior.filled.T, strict=True):
        among = K[np.ix_(seen := np.isfinite(y), seen)]
        cost -= multivariate_normal(cov=among).logpdf(y[seen])
        assert_close(filled, K[:, seen] @ np.linalg.solve(among, y[seen]))
    assert posterior.negative_log_likelihood(np.nan_to_num(Y)) == pytest.approx(cost)
    assert_close(
        seen_distances(Y, Z @ Z.T[:, :4]), np.nansum((Y[:, None] - Z @ Z.T[:, :4]) ** 2, 2)
    )


def test_eq_1_gradient_with_gaps_and_dynamics(rng):
    Y, vector = holed(rng.randn(9, 3), 0.3), np.append([0.3, -1, -3, 0.2], rng.randn(9, 2))
    how = Y, 0.02, 3 * accelerations([np.arange(0, 9, 2), np.arange(1, 9, 2)])
    expected = differences(lambda v: training_cost(v, *how)[0], vector)
    assert_close(training_cost(vector, *how)[1], expected, rel=1e-6)


def test_placing_gradients_with_gaps(rng):
    space, Z = LatentSpace.fit(KERNEL, rng.randn(15, 2), rng.randn(15, 4)), rng.randn(5, 2)
    rows = Projection(space, holed(rng.randn(5, 4), 0.3), 0.1)
    assert_close(rows.slopes(Z)[0], differences(rows.costs, Z))
    assert_close(space.cost(Z, rows.Y)[1], differences(lambda z: space.cost(z, rows.Y)[0], Z))


def test_the_residual_kernels_gradient(rng):
    means, R, theta = rng.randn(10, 3), holed(rng.randn(10, 3), 0.2), rng.randn(6) / 2
    expected = differences(lambda t: residuals.clip_cost(t, means, R)[0], theta)
    assert_close(residuals.clip_cost(theta, means, R)[1], expected, rel=1e-6)


@pytest.fixture
def model(rng):
    values = rng.randn(50, 3) @ rng.randn(3, 3)
    return residuals.Residuals(rng.randn(50, 3), values, (residuals.BY_POSE, residuals.BY_TIME))


def test_filling_is_conditioning_one_large_gaussian(model, rng):
    means, J, R = rng.randn(7, 3), rng.randn(7, 3, 2), holed(0.1 * rng.randn(7, 3), 0.3)
    gaps, time = np.isnan(R), np.arange(7.0)[:, None]
    K = residuals.BY_POSE(*[means / np.sqrt(3)] * 2) + residuals.BY_TIME(time, time)
    K += residuals.BY_POSE.noise * np.eye(7)
    roots, moving = [np.linalg.inv(model.whitener(mean)) for mean in means], gaps.any(axis=1)
    C = np.block(
        [
            [
                K[s, t] / K[0, 0] * roots[s] @ roots[t] + (s == t) * moving[t] * J[t] @ J[t].T
                for t in range(7)
            ]
            for s in range(7)
        ]
    )
    lost = gaps.ravel()
    gain = C[lost][:, ~lost] @ np.linalg.inv(C[~lost][:, ~lost])
    filled, variances = model.fill(means, R, J)
    assert_close(filled[gaps], gain @ R[~gaps], rel=1e-6)
    assert_close(variances[gaps], np.diag(C[lost][:, lost] - gain @ C[~lost][:, lost]), rel=1e-6)


def test_a_long_clip_is_filled_in_stretches_with_much_the_same_answer(model, rng, monkeypatch):
    time = np.arange(150.0)[:, None]
    clip = np.sin(time / [5, 7, 9]), holed(np.cos(time / [6, 8, 11]), 0.3), np.zeros((150, 3, 1))
    whole = model.fill(*clip)[0]
    monkeypatch.setattr(stretches, "MOST_UNKNOWNS", 80)
    assert len(list(stretches.stretches(np.isnan(clip[1]).sum(axis=1), 1))) > 3
    assert rms(model.fill(*clip)[0] - whole) < 0.05


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("active_size", [None, 40])
def test_gaps_in_any_pattern_are_learned_from_and_filled(active_size):
    X, truth = holed(sheet(200), 0.25), sheet(100, seed=1)
    X[5], new = np.nan, holed(truth, 0.25, 1)
    fitted, gaps = GPLVM(2, active_size).fit(X), np.isnan(new)
    filled, std = fitted.impute(new, return_std=True)
    assert_array_equal(filled[~gaps], truth[~gaps])
    assert not std[~gaps].any()
    assert rms((filled - truth)[gaps]) < 0.25 * rms(truth - truth.mean(axis=0))
    assert 0.8 < np.mean(np.abs(filled - truth)[gaps] < 1.645 * std[gaps]) < 0.99
    blank, std = fitted.impute(np.full((1, 12), np.nan), return_std=True)
    assert_allclose([blank[0], std[0]], [truth.mean(axis=0), truth.std(axis=0)], atol=0.15)


def test_fit_transform_is_the_embedding_and_transform_finds_it_again():
    X, fitted = holed(sheet(80), 0.1), GPLVM()
    assert_array_equal(fitted.fit_transform(X), fitted.embedding_)
    assert_close(fitted.transform(X), fitted.embedding_)


def test_more_dimensions_and_more_iterations_do_no_harm():
    X, new = sheet(150, 3), sheet(100, 3, seed=1)

    def error(fitted):
        return rms(fitted.fit(X).inverse_transform(fitted.transform(new)) - new)

    errors = [error(GPLVM(q)) for q in (2, 3, 5)]
    assert errors == sorted(errors, reverse=True)
    assert all(ours < error(PCA(q)) for q, ours in zip((2, 3, 5), errors, strict=True))
    assert error(GPLVM(5, max_iter=500)) < 1.03 * errors[-1]


def test_the_score_is_a_density_in_the_datas_units(rng):
    t = rng.normal(size=150)
    fitted = GPLVM(1).fit(10 * np.column_stack([t, np.sin(t)]) + rng.normal(size=(150, 2)))
    grid = np.stack(np.meshgrid(np.arange(-40, 40, 1.0), np.arange(-20, 20, 1.0)), -1)
    rows = Projection(fitted.space_, fitted.scaled(grid.reshape(-1, 2)), 2 * fitted.noise_)
    density = np.exp(rows.log_density(fitted.embedding_)) / fitted.scaler_.scale.prod()
    assert density.sum() == pytest.approx(1, abs=0.1)
    assert fitted.score(grid[20, 40:41]) == pytest.approx(np.log(density[20 * 80 + 40]))


def test_a_grid_search_finds_the_number_of_causes():
    search = GridSearchCV(GPLVM(), {"n_components": [1, 2, 5]}, cv=KFold(2)).fit(sheet(240))
    assert search.best_params_ == {"n_components": 2}


def test_what_cannot_be_done_is_named():
    X = sheet(30)
    with pytest.raises(ValueError, match=r"impute needs .* validate=True"):
        GPLVM(validate=False).fit(X).impute(X)
    X[:, 4] = np.nan
    with pytest.raises(ValueError, match=r"columns \[4\].*Drop"):
        GPLVM().fit(X)
