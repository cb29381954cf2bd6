import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import check_estimator

from posegp import GPLVM, LatentPoseRegressor, SMARegressor
from tests.numeric import assert_close

MODELS = [LatentPoseRegressor, SMARegressor]


def arm(t):
    """Features (N, 3) and poses (N, 4) of a two-bone arm whose joints turn together."""
    elbow = np.column_stack([np.cos(t), np.sin(t)])
    hand = elbow + np.column_stack([np.cos(2 * t), np.sin(2 * t)])
    return np.column_stack([hand, elbow[:, 0] * hand[:, 1]]), np.hstack([elbow, hand])


X, Y = arm(np.linspace(0, 2.5, 150))
X_NEW, Y_NEW = arm(np.linspace(0.1, 2.4, 60))


def error(poses, truth=Y_NEW):
    return np.abs(poses - truth).mean()


@pytest.mark.parametrize("model", [GPLVM, *MODELS])
def test_check_estimator(model):
    check_estimator(model(), on_skip=None)


@pytest.mark.parametrize("model", MODELS)
def test_the_answer_is_one_branch_not_the_average_of_two(model):
    y = np.linspace(-1, 1, 200)
    found = model().fit(y[:, None] ** 2, y).predict([[0.25], [0.64]])
    assert_allclose(np.abs(found), [0.5, 0.8], atol=0.06)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_awkward_tables(model, dtype):
    def spoil(table, scales):
        return np.column_stack([table * scales, np.full(len(table), 3.0)]).astype(dtype)

    x_scales, y_scales, rows = [1e-6, 1, 1e6], np.array([1e5, 1, 1e-5, 1]), np.r_[:150, [0] * 20]
    fitted = model().fit(pd.DataFrame(spoil(X[rows], x_scales)), spoil(Y[rows], y_scales))
    found = fitted.predict(pd.DataFrame(spoil(X_NEW, x_scales)))
    assert error(found[:, :4] / y_scales) < 0.05
    assert_allclose(found[:, 4], 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", MODELS)
def test_constant_poses_constant_features_and_many_features(model):
    assert_allclose(model().fit(X, np.full(150, 2.0)).predict(X_NEW), 2, atol=1e-6)
    assert np.isfinite(model().fit(np.ones_like(X), Y).predict(X_NEW)).all()
    mixing = np.random.default_rng(0).normal(size=(3, 110))
    assert error(model().fit(X @ mixing, Y).predict(X_NEW @ mixing)) < 0.05


def test_a_number_for_w1_is_the_papers_cost_in_the_features_units():
    feedback = LatentPoseRegressor(feature_weight=3000).fit(X * [1, 5, 0.1], Y).feedback_
    first, second = X_NEW[:10], X_NEW[10:20]
    apart = np.sum((feedback.target(first) - feedback.target(second)) ** 2, axis=1)
    assert_close(apart, 3000 * np.sum((first - second) ** 2, axis=1))


def test_the_papers_settings_start_from_the_active_set():
    model = LatentPoseRegressor(2, 20, 3000, 30, init="isomap", n_starts=1, start_from="active")
    model.fit(X, Y)
    assert_close(model.starts_[:, :2], model.gplvm_.embedding_[model.gplvm_.active_])
    assert error(model.predict(X_NEW)) < 0.05
    assert error(model.predict_sequence(X_NEW)) < 0.05


@pytest.fixture(scope="module")
def fitted():
    return LatentPoseRegressor().fit(X, Y)


def test_eq_6_steadies_a_noisy_clip_and_recovers_from_a_bad_frame(fitted):
    noisy = X + np.random.default_rng(0).normal(0, 0.1, X.shape)
    alone, tracked = fitted.predict(noisy), fitted.predict_sequence(noisy)
    assert error(tracked, Y) < error(alone, Y)
    assert np.diff(tracked - Y, axis=0).std() < 0.8 * np.diff(alone - Y, axis=0).std()
    noisy[40] = X[-1]
    assert error(fitted.predict_sequence(noisy)[50:60], tracked[50:60]) < 0.01


def test_clips_tracked_side_by_side_match_clips_tracked_alone(fitted):
    groups = np.array(list("abab" * 4 + "bbc"))
    together = fitted.predict_sequence(X_NEW[:19], groups)
    for clip in "abc":
        alone = fitted.predict_sequence(X_NEW[:19][groups == clip])
        assert_allclose(together[groups == clip], alone, atol=1e-3)


def test_the_usual_step_is_measured_inside_clips_however_their_rows_are_mixed():
    rows = np.column_stack([np.arange(20), np.arange(130, 150)]).ravel()
    model = LatentPoseRegressor().fit(X[rows], Y[rows], groups=rows > 100)
    steps = np.vstack([np.diff(model.gplvm_.scaled(clip), axis=0) for clip in (Y[:20], Y[130:])])
    assert model.step_size_ == pytest.approx(np.sum(steps**2, axis=1).mean())


def test_the_cameras_angle_is_found_but_kept_out_of_the_gplvm():
    def filmed(n, seed):
        t, view = np.random.default_rng(seed).uniform([0, -0.7], [2.5, 0.7], (n, 2)).T
        pose = arm(t)[1]
        seen = pose[:, ::2] * np.cos(view)[:, None] + np.sin(view)[:, None] * [1, -1]
        return np.hstack([seen, pose[:, 1::2]]), np.column_stack([pose, view])

    model, (features, truth) = LatentPoseRegressor(n_camera=1).fit(*filmed(300, 0)), filmed(50, 1)
    assert model.gplvm_.n_features_in_ == 4
    assert np.abs(model.predict(features) - truth).mean(axis=0).max() < 0.05


def test_em_raises_the_likelihood():
    history = SMARegressor(n_maps=3).fit(X, Y).history_
    assert history[-1] > history[0]


@pytest.mark.parametrize(
    "setting",
    [
        {"feature_weight": -1},
        {"feature_weight": "big"},
        {"temporal_weight": np.nan},
        {"n_starts": 0},
        {"n_camera": 4},
        {"start_from": "mean"},
        {"active_size": 0.5},
    ],
)
def test_impossible_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        LatentPoseRegressor(**setting).fit(X, Y)


@pytest.mark.parametrize("model", MODELS)
def test_bad_rows_and_lengths_are_named(model):
    with pytest.raises(ValueError, match="groups has 3"):
        model().fit(X, Y, groups=[0, 0, 1])
    with pytest.raises(ValueError, match="row 7"):
        model().fit(X, np.where(np.arange(150)[:, None] == 7, np.inf, Y))
