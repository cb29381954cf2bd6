import numpy as np
import pytest

from posegp.experiments import table_suite, tables
from posegp.experiments.table_suite import QUICK, TABLES, Recipe
from posegp.viz.tables import figures


@pytest.mark.parametrize("name", QUICK)
def test_the_ensemble_is_near_the_best_rival_and_its_intervals_are_honest(name):
    row = tables.compare([name], range(3)).loc[name]
    assert row[tables.RATIO] <= 1.05, row
    exact = row["ensemble"] < tables.TIE  # then rounding decides how far the cover goes
    assert 85 <= row[tables.COVER] <= (100 if exact else 95), row


def test_every_table_is_finite_and_follows_its_seed():
    for name in table_suite.available():
        X, y, X_new, y_new = split = TABLES[name](0)
        assert (len(X), len(X_new), X.shape[1]) == (len(y), len(y_new), X_new.shape[1]), name
        assert all(np.isfinite(part).all() for part in split), name
        assert all(map(np.array_equal, split, TABLES[name](0))), name
        assert not np.array_equal(y_new, TABLES[name](1)[3]), name


def test_orders_and_repeats_are_what_they_say():
    assert (np.diff(Recipe(60, 2, order="by x")(0)[0][:, 0]) > 0).all()
    assert (np.diff(Recipe(60, 2, order="by y")(0)[1]) > 0).all()
    X = Recipe(60, 1, categories=3, order="interleaved")(0)[0]
    assert (X[:, 1:].argmax(axis=1) == np.arange(60) % 3).all() and (np.diff(X[:, 0]) > 0).all()
    for recipe, n_outputs in ((Recipe(60, 1, copies=3), 20), (Recipe(60, 1, repeats=3), 60)):
        X, y, *_ = recipe(0)
        assert (len(X), len(np.unique(X)), len(np.unique(y))) == (60, 20, n_outputs)


def test_the_report_says_how_to_get_the_tables_of_statsmodels(monkeypatch):
    monkeypatch.setattr(table_suite, "find_spec", lambda name: None)
    monkeypatch.setattr(tables, "compare", lambda names, *_: names)
    monkeypatch.setattr(tables, "_score_toy", lambda *_: [("a", "NLD", 0.0), ("a", "RMSE", 0.0)])
    report = tables.run(full=True, progress=False)
    assert "co2 (real)" not in report.table("Root mean squared error")
    assert "co2" in report.notes[-1] and "pip install statsmodels" in report.notes[-1]


def test_motorcycle(real_data):
    report = tables.run("motorcycle", progress=False)
    row = report.table("Root mean squared error").loc["motorcycle"]
    assert row["ensemble"] < 0.7 * row["ridge"]
    assert row[tables.RATIO] == row["ensemble"] / row[list(tables.RIVALS)].min()
    (figure,) = figures(report).values()
    assert len(figure.axes[0].lines) == len(tables.RIVALS) + 1
