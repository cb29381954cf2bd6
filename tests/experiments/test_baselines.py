import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from posegp.experiments import methods


def test_errors_and_cover_by_hand():
    assert methods.error(np.array([[3.0, 4, 0, 0]]), np.zeros((1, 2, 2))) == 2.5
    assert methods.error(np.array([1.0, 7]), np.zeros(2)) == 5
    assert methods.cover(np.zeros(4), np.ones(4), np.array([-1, 0.5, 0.7, 0.9])) == 75


@pytest.mark.parametrize("n_features", [5, 90])
def test_ridge_is_scikit_learns_at_one_of_its_penalties(n_features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70, n_features))
    Y = X[:, :4] + rng.normal(size=(70, 4))
    found, gaps = methods.ridge(X[:60], Y[:60], None, X[60:]), []
    for standardize in (True, False):
        Z = StandardScaler(with_std=standardize).fit(X[:60]).transform(X)
        for penalty in methods.PENALTIES:
            model = Ridge(penalty * Z[:60].var(axis=0).sum()).fit(Z[:60], Y[:60])
            gaps.append(np.abs(model.predict(Z[60:]) - found).max())
    assert min(gaps) < 1e-8


@pytest.mark.parametrize("fit", [*list(methods.BASELINES.values())[1:], methods.gradient_boosting])
@pytest.mark.parametrize("shape", [(), (2, 2)])
def test_each_baseline_learns(fit, shape):
    X = np.random.default_rng(1).uniform(-1, 1, (130, 2))
    Y = np.multiply.outer(np.sin(2 * X[:, 0]), np.ones(shape))
    found = fit(X[:100], Y[:100], None, X[100:])
    guess = methods.mean_pose(X[:100], Y[:100], None, X[100:])
    assert found.shape == guess.shape == Y[100:].shape
    assert methods.error(found, Y[100:]) < 0.4 * methods.error(guess, Y[100:])


def test_tuning_is_not_fooled_by_near_copies_within_a_clip():
    rng = np.random.default_rng(2)
    clips = np.tile(np.arange(150), 3)  # the features say nothing about a new clip
    X, Y = rng.normal(size=(150, 3))[clips], rng.normal(size=150)[clips]
    assert methods.k_neighbours(X, Y, clips, rng.normal(size=(50, 3))).std() < 0.4


def test_boosting_does_not_depend_on_the_outputs_unit():
    X = np.random.default_rng(3).random((250, 2))
    y = np.sin(5 * X).sum(axis=1)
    for unit in (1e-6, 1e6):
        found = methods.gradient_boosting(X[:200], unit * y[:200], None, X[200:])
        assert methods.error(found / unit, y[200:]) < 0.2 * y.std()


def test_tasks_come_back_in_order_from_two_jobs():
    tasks = [(word, word.upper) for word in "abc"]
    assert methods.run_tasks(tasks, 3, 2, progress=False) == ["A", "B", "C"]
