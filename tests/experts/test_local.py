import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier

from posegp import LocalGPRegressor, NeighborGPRegressor
from posegp.experiments.toy import best_possible, make_toy, scores
from posegp.experts.expert import Expert
from tests.numeric import assert_close

(X, y), NEW = make_toy(200, 1), make_toy(15, 1, random_state=1)[0]


def textbook(kernel, rows, new, scale):
    """Eqs. 5 and 6 with an explicit inverse, on standardised features and centred outputs."""

    def k(a, b):
        a, b = (v / X.std(axis=0) / kernel.length_scale for v in (a, b))
        return kernel.signal * np.exp(-cdist(a, b, "sqeuclidean") / 2) + kernel.bias

    inverse = np.linalg.inv(k(X[rows], X[rows]) + kernel.noise * np.eye(len(rows)))
    cross = k(new, X[rows])
    mean = y[rows].mean() + cross @ inverse @ (y[rows] - y[rows].mean())
    return mean, scale**2 * (kernel.variance - np.diag(cross @ inverse @ cross.T))


@pytest.mark.parametrize("ard", [False, True])
@pytest.mark.parametrize("gate", ["logistic", "inverse_variance"])
def test_eqs_13_to_15(ard, gate):
    model = LocalGPRegressor(4, 70, gate=gate, ard=ard).fit(X, y)
    mixture = model.predict_distribution(NEW)
    assert len(model.experts_) == 4
    for i, expert in enumerate(model.experts_):
        assert set(expert.rows) == set(np.abs(y - model.centers_[i, 0]).argsort()[:70])
        mean, variance = textbook(expert.kernel, expert.rows, NEW, y[expert.rows].std())
        assert_close(mixture.means[:, i, 0], mean)
        np.testing.assert_allclose(mixture.variances[:, i, 0], variance, rtol=1e-5)
    weights = model.gate_.predict_proba(NEW) if model.gate_ else 1 / mixture.variances[..., 0]
    np.testing.assert_allclose(mixture.weights, weights / weights.sum(axis=1, keepdims=True))


def test_eqs_7_to_9():
    model = NeighborGPRegressor(4, 50, n_neighbors=3).fit(X, y)
    for x, predicted in zip(NEW, model.predict(NEW), strict=True):
        parts = []
        for neighbor in np.linalg.norm((X - x) / X.std(axis=0), axis=1).argsort()[:3]:
            expert = model.experts_[np.abs(model.centers_ - y[neighbor]).argmin()]
            rows = np.abs(y - y[neighbor]).argsort()[:50]
            parts.append(textbook(expert.kernel, rows, x[None], y[expert.rows].std()))
        means, variances = np.array(parts)[..., 0].T
        assert predicted == pytest.approx(np.average(means, weights=1 / variances), abs=1e-6)


def test_top_k_skips_the_other_experts(monkeypatch):
    model = LocalGPRegressor(6, ard=False).fit(X, y)
    full, asked, predict = model.predict_distribution(NEW), [], Expert.predict
    monkeypatch.setattr(Expert, "predict", lambda e, k, s: asked.append(len(k)) or predict(e, k, s))
    top = model.set_params(top_k=1).predict(NEW)
    assert sum(asked) == len(NEW)
    assert_close(top, full.means[np.arange(15), full.weights.argmax(axis=1), 0])


def test_any_classifier_can_be_the_gate_and_is_seeded():
    model = LocalGPRegressor(5, centers="random", gate=ExtraTreesClassifier(10))
    first = model.fit(X, y).predict_distribution(NEW).weights
    assert_close(first, model.gate_.predict_proba(NEW))
    np.testing.assert_array_equal(first, model.fit(X, y).predict_distribution(NEW).weights)


def test_float32_descriptors_lose_nothing_that_matters():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(300, 2))
    wide, poses = np.abs(causes @ rng.normal(size=(2, 400)) + 1), np.sin(causes)
    single, double = (
        LocalGPRegressor(3).fit(features[:250], poses[:250]).predict(features[250:])
        for features in (wide.astype("f4"), wide)
    )
    assert np.abs(single - double).mean() < 0.1 * np.abs(double - poses[250:]).mean()


def test_the_best_possible_scores_are_the_known_ones():
    best = best_possible(*make_toy(20_000))
    assert best == pytest.approx({"RMSE": 0.194, "NLD": -1.226}, rel=0.02)


@pytest.mark.parametrize(("noise_dims", "target"), [(0, -1.10), (20, -1.00)])
def test_toy(noise_dims, target):
    new, truth = make_toy(20_000, noise_dims, random_state=9)
    fits = (LocalGPRegressor().fit(*make_toy(1000, noise_dims, seed)) for seed in range(3))
    assert np.mean([scores(f.predict_distribution(new), truth)["NLD"] for f in fits]) <= target


def test_the_prior_stops_experts_from_fitting_noise():
    train, (new, truth) = make_toy(270, 50), make_toy(2000, 50, random_state=9)
    fits = (LocalGPRegressor(prior=prior).fit(*train) for prior in ("default", None))
    tamed, plain = (scores(fit.predict_distribution(new), truth)["NLD"] for fit in fits)
    assert tamed < plain - 0.1
