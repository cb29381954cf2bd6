import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from posegp import Mixture

GRID = np.linspace(-15, 15, 30001)


def random_mixture(seed, n=1, k=3, p=1):
    rng = np.random.default_rng(seed)
    return Mixture(
        rng.dirichlet(np.ones(k), n), rng.uniform(-3, 3, (n, k, p)), rng.uniform(0.05, 2, (n, k, p))
    )


@given(st.integers(0, 999), st.integers(1, 5))
def test_summaries_match_numerical_integration(seed, k):
    m = random_mixture(seed, k=k)
    density = norm.pdf(GRID[:, None], m.means[0, :, 0], m.variances[0, :, 0] ** 0.5) @ m.weights[0]
    mean = np.average(GRID, weights=density)
    assert m.mean[0, 0] == pytest.approx(mean, abs=1e-6)
    assert m.std[0, 0] ** 2 == pytest.approx(np.average((GRID - mean) ** 2, weights=density))
    assert m.logpdf(m.mode)[0] == pytest.approx(np.log(density.max()), abs=1e-4)
    tails = np.interp(np.ravel(m.interval(0.8)), GRID, np.cumsum(density) / density.sum())
    np.testing.assert_allclose(tails, [0.1, 0.9], atol=1e-3)


def test_a_sample_takes_all_its_outputs_from_one_component():
    means = np.array([[[-5.0, -5.0], [5.0, 5.0], [99.0, 99.0]]])
    m = Mixture(np.array([[0.25, 0.75, 0.0]]), means, np.full((1, 3, 2), 0.25))
    draws = m.sample(4000, random_state=0)[:, 0]
    assert (draws[:, 0] * draws[:, 1] > 0).all() and draws.max() < 10
    assert (draws[:, 0] > 0).mean() == pytest.approx(0.75, abs=0.03)
    assert draws[draws[:, 0] > 0].std() == pytest.approx(0.5, abs=0.03)
    np.testing.assert_array_equal(draws, m.sample(4000, random_state=0)[:, 0])


def test_log_density_far_out_stays_finite():
    m = Mixture(np.ones((1, 1)), np.zeros((1, 1, 2)), np.ones((1, 1, 2)))
    assert m.logpdf([[100, 0]]) == pytest.approx(norm.logpdf([100, 0]).sum())


def test_bad_arguments_are_named():
    m = random_mixture(0, n=4, p=2)
    with pytest.raises(ValueError, match=r"\(4, 2\).*\(4,\)"):
        m.logpdf(np.zeros(4))
    with pytest.raises(ValueError, match="level"):
        m.interval(90)
