import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from sklearn.decomposition import PCA

from posegp import GPLVM
from posegp.datasets import load_oil_flow


def helix(n=120, seed=0):
    rng = np.random.default_rng(seed)
    t = rng.uniform(0, 7, n)
    return np.column_stack([np.cos(t), np.sin(t), t / 3]) + rng.normal(0, 0.01, (n, 3))


def rebuilt_error(model, Y):
    return np.sqrt(np.mean((model.inverse_transform(model.transform(Y)) - Y) ** 2))


@pytest.mark.parametrize("active_size", [None, 25])
@pytest.mark.parametrize("optimizer", ["lbfgs", "scg"])
def test_one_dimension_holds_a_helix_that_pca_cannot(active_size, optimizer):
    model = GPLVM(1, active_size, optimizer=optimizer).fit(helix())
    assert len(model.active_) == (active_size or 120)
    assert rebuilt_error(model, helix(seed=1)) < 0.05
    assert rebuilt_error(PCA(1).fit(helix()), helix(seed=1)) > 0.3


def test_the_spread_is_in_the_datas_units_and_grows_away_from_it():
    small, large = (GPLVM(1, 25).fit(scale * helix()) for scale in (1, 1024))
    points = [small.embedding_[0], [30.0]]
    spread = small.inverse_transform(points, return_std=True)[1]
    assert (spread[1] > 5 * spread[0]).all()
    assert_allclose(large.inverse_transform(points, return_std=True)[1], 1024 * spread)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("active_size", [None, 40])
@pytest.mark.parametrize("init", ["isomap", "pca"])
def test_pieces_duplicates_and_constant_columns(active_size, init):
    Y = np.vstack([helix(30), helix(30) + 20, np.tile(helix(1, 5), (15, 1))])
    Y = np.column_stack([Y, np.full(len(Y), 7.0)])
    model = GPLVM(2, active_size, init).fit(Y)
    assert rebuilt_error(model, Y) < 0.6
    assert (model.inverse_transform(model.embedding_)[:, 3] == 7).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("Y", [np.ones((30, 3)), helix(1), helix(40)[:, :1]])
@pytest.mark.parametrize("active_size", [None, 10])
def test_data_with_fewer_dimensions_than_the_latent_space(Y, active_size):
    assert rebuilt_error(GPLVM(2, active_size).fit(Y), Y) < 0.05


def test_mistakes_are_named():
    Y = helix()
    with pytest.raises(ValueError, match="Z needs 2 columns"):
        GPLVM(active_size=10).fit(Y).inverse_transform(Y)
    for name, value in {"init": "lle", "optimizer": 1, "active_size": 0, "n_components": 0}.items():
        with pytest.raises(ValueError, match=name):
            GPLVM(**{name: value}).fit(Y)
    Y[[4, 17], 1] = np.inf
    with pytest.raises(ValueError, match="rows 4, 17"):
        GPLVM().fit(Y)


def test_a_full_model_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match=r"1,000,000 rows.*GiB.*active_size"):
        GPLVM().fit(np.zeros((1_000_000, 2)))


@pytest.mark.parametrize(("active_size", "published"), [(None, 1), (100, 24)])
def test_oil_flow_has_no_more_neighbour_errors_than_published(real_data, active_size, published):
    oil = load_oil_flow()
    Z = GPLVM(active_size=active_size).fit(oil.data).embedding_
    nearest = KDTree(Z).query(Z, 2)[1][:, 1]
    assert np.sum(oil.target[nearest] != oil.target) <= published
