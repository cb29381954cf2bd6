"""Every model comes back from a file as it went in, now and from each released version."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import posegp
from posegp.storage.classes import CLASSES, class_named, name_of
from posegp.storage.upgrade import upgraded
from tests.numeric import assert_close
from tests.sequences.test_motions import cycles
from tests.storage.make_fixtures import MODELS, answers, fit

HERE = Path(__file__).parent
STORED = sorted(HERE.glob("version_*/*.posegp"))


def round_trip(model, folder):
    posegp.save(model, folder / "model.posegp")
    return posegp.load(folder / "model.posegp")


@pytest.mark.parametrize("name", MODELS)
def test_answers_are_identical_after_loading(tmp_path, name):
    model, X = fit(name)
    loaded = round_trip(model, tmp_path)
    assert type(loaded) is type(model)
    assert repr(clone(loaded)) == repr(model)
    np.testing.assert_equal(answers(loaded, X), answers(model, X))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_stored_files_still_open(path):
    model = posegp.load(path)
    clone(model)  # every setting is there
    with np.load(path.with_suffix(".npz")) as file:
        expected = dict(file)
    found = answers(model, expected.pop("X"))
    assert found.keys() == expected.keys()
    # Between BLAS kernels, float32 parts differ by 2e-6. The search in `latent_pose` magnifies
    # rounding to 4e-3; that in `latent_pose_in_time` takes too few steps to do so.
    # A tracker that finds joints is a chain of four float32 GPs, and moves by 0.003 px.
    rel = 1e-2 if path.stem == "latent_pose" else 2e-5
    rel = 2e-3 if path == HERE / "version_3/tracker_sift.posegp" else rel
    for key in expected:
        assert_close(found[key], expected[key], rel, what=key)


def test_every_version_has_its_files():
    for version in range(1, posegp.storage.FORMAT_VERSION + 1):
        folder = HERE / f"version_{version}"
        names = {path.stem for path in STORED if path.parent == folder}
        later = {"gp_composite", "sparse"} if version < 3 else set()
        assert set(MODELS) - later <= names == {path.stem for path in folder.glob("*.npz")}


def test_every_public_model_is_covered():
    public = [getattr(posegp, name) for name in posegp.__all__]
    models = {cls for cls in public if isinstance(cls, type) and issubclass(cls, BaseEstimator)}
    assert models == {type(model) for model in MODELS.values()}
    assert all(name_of(class_named(name)) == name for name in CLASSES)


def test_every_view_is_in_a_stored_tracker():
    trackers = [posegp.load(path) for path in STORED if path.stem.startswith("tracker")]
    views = {name_of(type(tracker.stages_.view)) for tracker in trackers}
    assert views == {name for name in CLASSES if name.endswith("View")}


@pytest.fixture
def table():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["é", "=b"])
    return X, np.sin(X.sum(axis=1))


def test_column_names_a_generator_and_a_named_scikit_learn_gate(tmp_path, table):
    options = {"gate": LogisticRegression(), "random_state": np.random.RandomState(3)}
    model = posegp.LocalGPRegressor(n_experts=2, **options).fit(*table)
    loaded = round_trip(model, tmp_path)
    assert loaded.feature_names_in_.tolist() == ["é", "=b"]
    assert loaded.random_state.rand() == model.random_state.rand()
    np.testing.assert_array_equal(loaded.predict(table[0]), model.predict(table[0]))


def test_a_custom_part_is_refused_by_name(tmp_path):
    class GPRegressor(posegp.GPRegressor):
        pass

    with pytest.raises(ValueError, match=r"model\.gate: .* RandomForestClassifier"):
        posegp.save(posegp.LocalGPRegressor(gate=RandomForestClassifier()), tmp_path / "a")
    with pytest.raises(ValueError, match=r"<locals>\.GPRegressor"):
        posegp.save(GPRegressor(), tmp_path / "a")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [path.stem for path in STORED if path.parent.name == "version_1"])
def test_an_upgraded_model_is_whole_and_saves_again(tmp_path, name):
    old, (new, X) = posegp.load(HERE / "version_1" / f"{name}.posegp"), fit(name)
    assert vars(old).keys() == vars(new).keys()
    np.testing.assert_equal(answers(round_trip(old, tmp_path), X), answers(old, X))


def test_upgrading_keeps_old_behaviour_and_leaves_an_unfitted_model_unfitted():
    assert upgraded("FollowingView", {"dim": True}, 1) == {"dim": True, "backdrop": 0}
    assert upgraded("FollowingView", {"backdrop": 128}, 2) == {"backdrop": 128}
    assert upgraded("EnsembleGPRegressor", {}, 1) == {"n_neighbors": 0, "loss": None}
    assert upgraded("GPRegressor", {"optimizer": "lbfgs"}, 2)["optimizer"] == "auto"
    assert upgraded("GPRegressor", {"optimizer": "lbfgs"}, 3) == {"optimizer": "lbfgs"}


def test_recalled_movements_are_saved(tmp_path):
    truth, guesses, clips, _ = cycles(8, 0)
    model = posegp.EnsembleGPRegressor().fit(guesses, truth, clips)
    assert model.timing_.motions is not None
    loaded = round_trip(model, tmp_path)
    np.testing.assert_equal(answers(loaded, guesses[:50]), answers(model, guesses[:50]))
