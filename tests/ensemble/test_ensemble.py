from itertools import product

import numpy as np
import pytest
from sklearn.datasets import make_friedman1

from posegp import EnsembleGPRegressor, GPRegressor, _arrays
from posegp.ensemble import regressor
from posegp.ensemble.held_out import Rows, checked_stretches, fit_and_check
from posegp.ensemble.weighting import feature_relevance
from posegp.experiments.toy import forward, make_toy, scores
from posegp.gp import Kernel
from posegp.sequences.decoding import follow
from posegp.sequences.smoothing import smooth
from tests.numeric import assert_close


def video(n_clips, seed):
    """The toy in time, beside 30 features that tell only which clip it is."""
    rng = np.random.default_rng(seed)
    t, clips = np.tile(np.arange(80), n_clips), np.repeat(np.arange(n_clips), 80)
    y = 0.5 + 0.5 * np.sin(
        t * rng.uniform(0.07, 0.12, n_clips)[clips] + rng.uniform(0, 7, n_clips)[clips]
    )
    x = forward(y) + 0.05 * rng.normal(size=len(y))
    return np.column_stack([x, rng.normal(size=(n_clips, 30))[clips]]), y, clips


def test_toy_with_50_noise_dimensions():
    new, truth = make_toy(10_000, 50, random_state=9)
    model = EnsembleGPRegressor().fit(*make_toy(1000, 50))
    assert scores(model.predict_distribution(new), truth)["NLD"] <= -1.115


def test_keeps_up_with_one_gp_on_a_smooth_table():
    X, y = make_friedman1(1000, noise=1.0, random_state=0)
    fits = (m.fit(X[:300], y[:300]) for m in (EnsembleGPRegressor(), GPRegressor(ard=True)))
    ours, single = (np.std(fit.predict(X[300:]) - y[300:]) for fit in fits)
    assert ours <= 1.02 * single


def test_on_video_it_ignores_backgrounds_covers_and_uses_time():
    model, (X, y, _) = EnsembleGPRegressor().fit(*video(12, 0)), video(10, 1)
    assert model.relevance_[1:].max() < 0.3
    low, high = model.predict_distribution(X).interval(0.9)
    assert 0.85 <= np.mean((low <= y) & (y <= high)) <= 0.95
    path = np.concatenate([model.predict_sequence(clip) for clip in np.split(X, 10)])
    assert np.abs(path - y).mean() < 0.8 * np.abs(model.predict(X) - y).mean()
    assert_close(model.predict_sequence(X[:1]), model.predict(X[:1]), rel=1e-6)


def test_time_is_ignored_when_the_rows_have_no_order():
    X, y = make_toy(200)
    model = EnsembleGPRegressor().fit(X, y)
    assert_close(model.predict_sequence(X), model.predict(X))


@pytest.mark.parametrize("off", ["relevance", "tune", "matern", "n_partitions", "calibrate"])
def test_each_switch_changes_the_answer(off):
    X, y, clips = video(6, 0)
    on, changed = (EnsembleGPRegressor(**s).fit(X, y, clips) for s in ({}, {off: False}))
    assert not np.allclose(on.predict(X, return_std=True), changed.predict(X, return_std=True))


def test_a_held_out_guess_does_not_depend_on_its_own_fold():
    (X, y), folds = make_toy(60), np.arange(60) % 3

    def guess(poses):
        data = Rows(X, poses[:, None], folds)
        return fit_and_check(np.arange(60), data, data, lambda *_: Kernel())[1][0]

    clean, spoilt = guess(y), guess(y + 9 * (folds == 0))
    assert_close(clean[folds == 0], spoilt[folds == 0], rel=1e-4)  # float32
    assert not np.allclose(clean[folds == 1], spoilt[folds == 1])


def test_checked_stretches_are_consecutive_frames_of_one_clip():
    groups = np.arange(9000) // 70
    stretches = checked_stretches(9000, groups)
    assert sum(map(len, stretches)) == 2000
    assert all((np.diff(rows) == 1).all() and np.ptp(groups[rows]) == 0 for rows in stretches)


@pytest.mark.parametrize("block", [150, 10**6])
def test_follow_sums_over_all_paths(block, monkeypatch):
    monkeypatch.setattr(_arrays, "BLOCK_VALUES", block)
    rng = np.random.default_rng(0)
    weights, means, t = rng.dirichlet(np.ones(3), 6), rng.normal(size=(6, 3, 2)), np.arange(6)
    expected = np.zeros((6, 3))
    for path in product(range(3), repeat=6):
        moves = (np.diff(means[t, path], axis=0) ** 2).mean(axis=1)
        expected[t, path] += weights[t, path].prod() / np.prod((1 + moves / 0.25) ** 2)
    np.testing.assert_allclose(follow(weights, means, 0.5), expected / expected[0].sum())


def test_smooth_solves_its_least_squares_problem_and_bridges_gaps():
    rng = np.random.default_rng(0)
    means, variances = rng.normal(size=(12, 1)), rng.uniform(0.5, 2, (12, 1))
    variances[4:6] = np.inf
    first, second = (np.diff(np.eye(12), order, axis=0) for order in (1, 2))
    A = np.diag(1 / variances[:, 0]) + 3 * second.T @ second + 3 / 20 * first.T @ first
    expected = np.linalg.solve(A, means / variances)
    assert_close(smooth(means, variances, 3.0), expected, rel=1e-6)


def test_a_folds_relevance_has_never_seen_that_fold():
    X, y, clips = video(8, 0)
    X, poses, folds = X - X.mean(axis=0), y[:, None] - 0.5, clips % 4
    clean, spoilt = (feature_relevance(x, poses, folds) for x in (X, X + (folds == 0)[:, None]))
    assert_close(spoilt[0], clean[0], 1e-6)
    assert clean[:, 0].min() > 0.8 > spoilt[1:, 0].max()


def test_neighbours_count_for_more_the_closer_they_are():
    rng = np.random.default_rng(0)
    looks, poses = rng.normal(size=(150, 5)), rng.normal(size=(150, 8))  # nothing to interpolate
    X, Y = np.tile(looks, (3, 1)) + 0.05 * rng.normal(size=(450, 5)), np.tile(poses, (3, 1))
    model = EnsembleGPRegressor().fit(X, Y)
    seen, strange = (model.predict_distribution(x) for x in (X, X + 2))
    assert seen.weights[:, -8:].mean() > strange.weights[:, -8:].mean() > 0
    np.testing.assert_allclose(strange.weights.sum(axis=1), 1)
    best = seen.weights[:, -8:].argmax(axis=1)
    assert_close(seen.means[:, -8:][np.arange(len(X)), best], Y)


def test_neighbours_do_not_spoil_a_noise_free_function():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (700, 3))
    Y = np.sin(X @ rng.normal(size=(3, 8)))
    fits = (EnsembleGPRegressor(n_neighbors=k).fit(X[:400], Y[:400]) for k in (8, 0))
    with_them, without = (np.abs(fit.predict(X[400:]) - Y[400:]).mean() for fit in fits)
    assert with_them < 1.07 * without


def test_a_clip_too_small_for_the_sample_still_validates(monkeypatch):
    monkeypatch.setattr(regressor, "MOST_GLOBAL_ROWS", 30)
    X, y = make_toy(100)
    model = EnsembleGPRegressor().fit(X, y, np.arange(100) == 1)
    assert model.nearest_.count == 8
    assert np.isfinite([*model.predict(X, return_std=True), model.predict_sequence(X)]).all()
