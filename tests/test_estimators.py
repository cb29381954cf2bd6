"""What every regressor promises: scikit-learn's contract, awkward data and clear errors."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import posegp
from posegp import _arrays
from posegp._checks import check_groups
from tests.numeric import assert_close

pytestmark = pytest.mark.filterwarnings("error")
MODELS = [
    "GPRegressor",
    "SparseGPRegressor",
    "LocalGPRegressor",
    "NeighborGPRegressor",
    "EnsembleGPRegressor",
]
rng = np.random.default_rng(0)
X, NEW = rng.uniform(-2, 2, (120, 2)), rng.uniform(-1.5, 1.5, (40, 2))


def function(x):
    return np.column_stack([np.sin(x[:, 0]) + x[:, 1] / 2, x[:, 0] * x[:, 1]])


Y = function(X) + 0.03 * rng.normal(size=(120, 2))


@pytest.fixture(params=MODELS)
def make(request):
    return getattr(posegp, request.param)


@pytest.mark.parametrize("name", [*MODELS, "SparseLogisticGate"])
def test_check_estimator(name):
    check_estimator(getattr(posegp, name)(), on_skip=None)


CASES = {
    "noise-free": (X, function(X)),
    "duplicate rows": (np.repeat(X, 3, axis=0), np.repeat(Y, 3, axis=0)),
    "noise-free duplicates": (np.tile(X, (2, 1)), np.tile(function(X), (2, 1))),
    "float32": (X.astype("f4"), Y.astype("f4")),
    "sorted table": (X[Y[:, 0].argsort()], Y[Y[:, 0].argsort()]),
    "a cluster of one": (np.vstack([X, [9, 9]]), np.vstack([Y, [6, 12]])),
}


@pytest.mark.parametrize("case", CASES)
def test_awkward_data_is_learned(make, case):
    model = make().fit(*CASES[case])
    assert model.score(NEW, function(NEW)) > 0.75
    assert (model.predict_distribution(np.vstack([X, NEW])).variances > 0).all()


def test_units_do_not_matter(make):
    wide, tall = np.array([1e-8, 1e8]), 1e9
    mean, std = make().fit(X, Y).predict(NEW, return_std=True)
    scaled = make().fit((X + 1e3) * wide, Y * tall).predict((NEW + 1e3) * wide, return_std=True)
    np.testing.assert_allclose(np.divide(scaled, tall), [mean, std], atol=0.03)
    apart = np.array([1e9, 1e-7])  # this moves the experts, which divide the outputs' own space
    assert make().fit(X, Y * apart).score(NEW, function(NEW) * apart) > 0.75


@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
@pytest.mark.parametrize("form", ["frame", "zone", "array", "duration"])
def test_dates_mean_the_same_in_any_unit(unit, form):
    def table(times):
        if form == "array":
            return times.to_numpy()[:, None]
        times = times - pd.Timestamp("2024-03-01").as_unit("s") if form == "duration" else times
        if form == "zone":
            times = times.tz_localize("UTC").tz_convert(
                "UTC" if times.unit == "us" else "Asia/Tokyo"
            )
        return pd.DataFrame({"t": times, "other": 1.0})

    times, y = (
        pd.date_range("2024-03-01", periods=60, freq="s", unit="us"),
        np.sin(np.arange(60) / 8),
    )
    model = posegp.GPRegressor().fit(table(times), y)
    assert model.score(table(times.as_unit(unit)), y) > 0.999
    assert 4 < model.length_scale_[0] < 40  # seconds


def test_float32_times_are_not_a_constant():
    seconds = np.linspace(0, 600, 300)
    times = (1.7e9 + seconds[:, None]).astype("f")
    assert posegp.GPRegressor().fit(times, seconds).score(times, seconds) > 0.9


def test_copies_of_the_rows_change_nothing(make):
    rows = np.r_[:120, np.random.default_rng(0).integers(120, size=300)]
    once, again = (make().fit(X[r], Y[r]).predict(NEW, return_std=True) for r in (rows[:120], rows))
    assert_close(again, once, 1e-3)


def test_an_exact_lookup_table_is_not_smoothed_away(make):
    rng = np.random.default_rng(0)
    kinds, prices = rng.integers(6, size=200), rng.normal(size=6)
    assert_close(make().fit(np.eye(6)[kinds], prices[kinds]).predict(np.eye(6, dtype="f")), prices)


def test_outputs_that_repeat_by_chance_keep_their_proportions(make):
    rng = np.random.default_rng(0)
    dose = rng.integers(20, size=(400, 1))
    cured = rng.random(400) < 0.1
    assert make().fit(dose, cured).predict(dose).mean() == pytest.approx(cured.mean(), abs=0.04)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", ["LocalGPRegressor", "EnsembleGPRegressor"])
def test_groups_reach_fit_under_cross_validation(name, routing, monkeypatch):
    model, groups, seen = getattr(posegp, name)(), np.arange(120) // 20, []
    module = import_module(type(model).__module__)
    monkeypatch.setattr(module, "check_groups", lambda g, n: seen.append(g) or check_groups(g, n))
    splitter = {} if routing else {"groups": groups}
    with config_context(enable_metadata_routing=routing):
        cross_val_score(model, X, Y, cv=GroupKFold(2), params={"groups": groups}, **splitter)
    assert [len(set(own)) for own in seen] == [3, 3]


def test_constant_columns(make):
    def padded(x):
        return np.column_stack([x, np.full(len(x), 0.1)])

    targets = np.column_stack([Y, np.full(120, 7.3), X[:, 0] > 0])  # the last: constant locally
    mixture = make().fit(padded(X), targets).predict_distribution(padded(NEW))
    np.testing.assert_allclose(mixture.mean[:, 2], 7.3)
    assert mixture.std[:, 2].max() < 1e-3
    assert np.isfinite(mixture.logpdf(mixture.mean)).all()
    np.testing.assert_allclose(make().fit(X, np.full(120, -2.0)).predict(NEW), -2.0)
    assert np.abs(make().fit(np.ones((120, 2)), Y).predict(NEW)).max() < np.abs(Y).max()


def test_shapes_follow_the_targets(make):
    for y in (Y[:, 0], Y[:, :1], Y):
        model = make().fit(X, y)
        mixture, shape = model.predict_distribution(NEW), (40, *y.shape[1:])
        parts = [*model.predict(NEW, return_std=True), mixture.mode, *mixture.interval(0.9)]
        assert {part.shape for part in parts} == {shape}
        assert_close(model.predict(NEW), mixture.mean)


def test_data_frames_seeds_and_blocks_change_nothing(make, monkeypatch):
    expected = make(random_state=3).fit(X, Y).predict(NEW)
    model = make(random_state=3).fit(pd.DataFrame(X, columns=["a", "b"]), pd.DataFrame(Y))
    monkeypatch.setattr(_arrays, "BLOCK_VALUES", 1000)
    np.testing.assert_allclose(
        model.predict(pd.DataFrame(NEW, columns=["a", "b"])), expected, atol=1e-4
    )


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_bad_rows_are_named(make, bad):
    spoilt = X.copy()
    spoilt[[4, 17], 1] = bad
    with pytest.raises(ValueError, match=r"X contains .* rows 4, 17"):
        make().fit(spoilt, Y)
    with pytest.raises(ValueError, match=r"Y contains .* rows 4, 17"):
        make().fit(X, spoilt)
    with pytest.raises(ValueError, match="rows 4, 17"):
        make().fit(X, Y).predict(spoilt)
    with pytest.raises(ValueError, match="120 rows but Y has 119"):
        make().fit(X, Y[1:])


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("GPRegressor", "optimizer", "adam"),
        ("GPRegressor", "kernel", "rbf"),
        ("GPRegressor", "standardize", "yes"),
        ("GPRegressor", "max_iter", 0),
        ("SparseGPRegressor", "n_inducing", 0),
        ("EnsembleGPRegressor", "loss", "huber"),
        ("LocalGPRegressor", "n_experts", 121),
        ("LocalGPRegressor", "n_experts", 0),
        ("LocalGPRegressor", "expert_size", 2.5),
        ("LocalGPRegressor", "centers", "grid"),
        ("LocalGPRegressor", "gate", "best"),
        ("LocalGPRegressor", "top_k", -1),
        ("LocalGPRegressor", "prior", 1.0),
        ("NeighborGPRegressor", "n_neighbors", 0),
        ("NeighborGPRegressor", "ard", "yes"),
        ("EnsembleGPRegressor", "n_partitions", -1),
        ("SparseLogisticGate", "alpha", -0.1),
    ],
)
def test_impossible_settings_are_named(name, setting, value):
    with pytest.raises(ValueError, match=setting):
        getattr(posegp, name)(**{setting: value}).fit(X, Y[:, 0] > 0)
