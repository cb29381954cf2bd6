import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from posegp import SparseLogisticGate
from posegp.experiments.toy import make_toy


def problem(kind):
    rng = np.random.default_rng(0)
    if kind == "toy":
        X, y = make_toy(300, 5)
        return X, (6 * y).astype(int)
    causes = rng.normal(size=(200, 4))
    X = causes @ rng.normal(size=(4, 250)) + 0.3 * rng.normal(size=(200, 250))
    return X * rng.uniform(0.1, 10, 250), (causes + 0.3 * rng.normal(size=(200, 4))).argmax(axis=1)


def objective(model, X, y, alpha, scale=1.0):
    loss = -np.log(model.predict_proba(X)[np.arange(len(y)), y]).mean()
    return loss + alpha * np.abs(model.coef_ * scale).sum()


def optimum(Z, y, alpha):
    """By SciPy, with each weight split into a positive and a negative part."""
    n_classes, one_hot = y.max() + 1, np.eye(y.max() + 1)[y]

    def cost(v):
        up, down = v[n_classes:].reshape(2, -1, n_classes)
        log_p = log_softmax(Z @ (up - down) + v[:n_classes], axis=1)
        error = (np.exp(log_p) - one_hot) / len(y)
        g = (Z.T @ error).ravel()
        value = -(log_p * one_hot).sum() / len(y) + alpha * v[n_classes:].sum()
        return value, np.concatenate([error.sum(axis=0), alpha + g, alpha - g])

    bounds = [(None, None)] * n_classes + [(0, None)] * (2 * Z.shape[1] * n_classes)
    return minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-10).fun


@pytest.mark.parametrize("kind", ["toy", "wide"])
@pytest.mark.parametrize("alpha", [0.1, 0.01, 0.0005])
@pytest.mark.parametrize("standardize", [True, False])
def test_reaches_the_optimum(kind, alpha, standardize):
    X, y = problem(kind)
    scale = X.std(axis=0) if standardize else 1.0
    gate = SparseLogisticGate(alpha, standardize).fit(X, y)
    best = optimum((X - X.mean(axis=0)) / scale, y, alpha)
    assert objective(gate, X, y, alpha, scale) < best + 1e-3


def test_agrees_with_scikit_learn():
    X, y = problem("toy")
    X = X / X.std(axis=0)
    oracle = LogisticRegression(C=1 / 3, l1_ratio=1, solver="saga", tol=1e-7, max_iter=9999)
    gate = SparseLogisticGate(0.01).fit(X, y)
    np.testing.assert_allclose(gate.predict_proba(X), oracle.fit(X, y).predict_proba(X), atol=0.01)


def test_the_path_lets_the_useful_feature_in_first():
    X, y = problem("toy")
    used = SparseLogisticGate().path(X, y, [1.0, 0.1, 0.001]).any(axis=1)
    assert used.sum(axis=1).tolist() == [0, 1, 6] and used[1, 0]


def test_validation_by_clip_is_not_fooled_by_backgrounds():
    rng = np.random.default_rng(0)
    clips = np.repeat(np.arange(30), 10)
    X = rng.normal(size=(30, 60))[clips] + 0.05 * rng.normal(size=(300, 60))
    y = rng.integers(2, size=30)[clips]  # the features identify the clip, and nothing else
    honest = SparseLogisticGate().fit(X, y, groups=clips)
    leaky = SparseLogisticGate().fit(X, y, groups=np.arange(300))
    assert honest.alpha_ > 20 * leaky.alpha_
