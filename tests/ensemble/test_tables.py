"""Ordinary tables, each beside a kind of fault."""

import numpy as np
import pytest

from posegp import EnsembleGPRegressor, GPRegressor, LocalGPRegressor
from posegp.ensemble import ard, regressor
from posegp.experiments.table_suite import Recipe


def rmse(model, table):
    X, y, new, truth = table
    return np.sqrt(np.mean((model.fit(X, y).predict(new) - truth) ** 2))


def inside(model, X, y):
    low, high = model.predict_distribution(X).interval(0.9)
    return (low < y) & (y < high)


@pytest.mark.parametrize("columns", [ard.MOST_FEATURES, ard.MOST_FEATURES + 1, 129, 260])
def test_a_linear_table_has_no_step_at_any_width(columns):
    assert rmse(EnsembleGPRegressor(), Recipe(600, columns, "linear", noise=0.01)(0)) < 0.02


@pytest.mark.parametrize("make", [GPRegressor, LocalGPRegressor, EnsembleGPRegressor])
def test_non_negative_columns_in_two_units_are_not_taken_for_a_descriptor(make):
    Z = np.random.default_rng(0).random((1300, 80))
    X, y = Z * np.where(np.arange(80) < 5, 1, 1000), Z[:, :5] @ np.arange(1, 6)
    assert rmse(make(), (X[:1000], y[:1000], X[1000:], y[1000:])) < 0.25


@pytest.mark.parametrize("order", ["shuffled", "by x", "by y"])
def test_the_order_of_the_rows_does_not_matter(order):
    *_, new, truth = table = Recipe(1000, 1, "trend and waves", noise=0.03, order=order)(0)
    assert rmse(model := EnsembleGPRegressor(), table) < 0.037
    assert 0.85 < inside(model, new, truth).mean() < 0.95


def test_sensors_that_take_turns_survive_thinning(monkeypatch):
    monkeypatch.setattr(regressor, "MOST_GLOBAL_ROWS", 400)
    table = Recipe(1200, 1, noise=0.1, categories=3, order="interleaved")(0)
    assert rmse(EnsembleGPRegressor(), table) < 0.11


def test_intervals_follow_the_noise():
    X, y, new, truth = Recipe(1000, 4, noise=0.3, varying=True)(0)
    held = inside(EnsembleGPRegressor().fit(X, y), new, truth)
    for part in (new[:, -1] < -0.5, new[:, -1] > 0.5):
        assert 0.82 < held[part].mean() < 0.98


@pytest.mark.parametrize("rows", [3, 5, 12])
def test_intervals_from_a_handful_of_rows(rows):
    tables = [Recipe(rows, 1)(seed) for seed in range(20)]
    held = [inside(EnsembleGPRegressor().fit(X, y), *test).mean() for X, y, *test in tables]
    assert np.mean(held) > 0.8


def test_features_chosen_by_luck_do_not_narrow_the_intervals():
    rng, held = np.random.default_rng(0), []
    for _ in range(3):
        X, y = rng.normal(size=(500, 400)), rng.normal(size=500)
        held.append(inside(EnsembleGPRegressor().fit(X[:100], y[:100]), X[100:], y[100:]))
    assert np.mean(held) > 0.85
