"""The GPLVM with dynamics, on generated walking and jogging."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicSpline

import posegp
from posegp import GPLVM, LatentPoseRegressor, studio
from posegp.latent.bones import find_bones
from posegp.latent.dynamics import Dynamics
from tests.latent.test_gaps import holed, rms
from tests.numeric import assert_close

FPS = 15
ANKLE = 3 * studio.NAMES.index("r_ankle") + np.arange(3)


def take(action, seed, n_frames=45):
    return studio.face_forward(action(n_frames, FPS, seed)).positions.reshape(n_frames, -1)


X = np.vstack([take(move, seed) for move in (studio.walking, studio.jogging) for seed in range(4)])
CLIPS, WALK, JOG = np.arange(len(X)) // 45, take(studio.walking, 9), take(studio.jogging, 9)


@pytest.fixture(scope="module", params=[None, 60])
def model(request):
    return GPLVM(active_size=request.param, dynamics=True).fit(X, groups=CLIPS)


def stretch(poses):
    joints = np.vstack([X[:1], poses]).reshape(len(poses) + 1, -1, 3)
    lengths = np.linalg.norm(joints[:, 1:] - joints[:, studio.PARENTS[1:]], axis=2)
    return np.abs(lengths / lengths[0] - 1).max()


def strides_a_second(poses):
    swing = poses[:, ANKLE[2]] - poses[:, ANKLE[2]].mean()
    return np.abs(np.fft.rfft(swing, 4096)).argmax() * FPS / 4096


def test_tracks_stay_whole(model):
    steps = np.linalg.norm(np.diff(model.embedding_.reshape(8, 45, 2), axis=1), axis=2)
    assert (steps.max(axis=1) < 3 * np.median(steps, axis=1)).all()


@pytest.mark.parametrize("columns", [ANKLE, np.arange(X.shape[1])], ids=["a joint", "all"])
def test_a_gap_is_filled_better_than_by_a_spline(model, columns):
    new, seen = WALK.copy(), np.r_[:18, 28:45]
    new[18:28, columns] = np.nan
    filled, std = model.impute(new, return_std=True)
    spline = CubicSpline(seen, WALK[seen])(np.arange(45))
    assert rms((filled - WALK)[:, columns]) < 0.7 * rms((spline - WALK)[:, columns])
    doubt = np.linalg.norm(std[:, columns], axis=1)  # is least beside the frames on either side
    assert doubt[21:25].mean() > max(doubt[18], doubt[27])


def test_clips_are_kept_apart_however_their_rows_are_mixed(model):
    clips = holed(WALK, 0.1), holed(JOG, 0.1)
    mixed = model.impute(np.stack(clips, axis=1).reshape(90, -1), groups=["w", "j"] * 45)
    assert_close(mixed[::2], model.impute(clips[0]), rel=1e-6)
    assert_close(mixed[1::2], model.impute(clips[1]), rel=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("active_size", [None, 40])
def test_one_clip_with_gaps_and_lost_frames_fills_itself(active_size):
    truth = take(studio.walking, 0, 120)
    clip = holed(truth, 0.1).astype("f4")
    clip[50:54] = np.nan
    fitted = GPLVM(active_size=active_size, dynamics=True).fit(clip)
    assert rms((fitted.impute(clip) - truth)[np.isnan(clip)]) < 0.25 * rms(truth - truth.mean(0))
    assert all(np.isfinite(fitted.impute(clip[49 : 49 + n])).all() for n in (1, 2, 3))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("clip", [np.ones((20, 3)), WALK[:3], WALK[:, 20:21]])
def test_still_short_and_narrow_clips(clip):
    fitted, new = GPLVM(dynamics=True).fit(clip), clip.copy()
    new[1, -1] = np.nan
    assert_allclose(fitted.impute(new), clip, atol=0.15)
    assert np.isfinite(fitted.sample(5, random_state=0)).all()


@pytest.mark.parametrize(("real", "pace"), [(WALK, 0.85), (JOG, 1.3)], ids=["walk", "jog"])
def test_samples_keep_their_pace_and_bones_and_are_new(model, real, pace):
    first, again, other = (model.sample(180, real[:5], seed) for seed in (0, 0, 1))
    assert_array_equal(first, again)
    assert rms(first - other) > 1e-3 and rms(first[0] - real[4]) < 0.05
    assert strides_a_second(first) == pytest.approx(pace, rel=0.15)  # the studio's mean pace
    assert first[-30:].std(axis=0).max() > 0.7 * real.std(axis=0).max()
    assert stretch(first) < 0.05


def test_the_way_from_a_walk_to_a_jog_keeps_its_bones(model):
    path = model.interpolate(WALK[3], JOG[20], 30)
    assert_close(path[[0, -1]], [WALK[3], JOG[20]])
    assert stretch(path) < 0.01 and stretch(np.linspace(WALK[3], JOG[20], 30)) > 0.1
    steps = np.linalg.norm(np.diff(path, axis=0), axis=1)
    assert steps.max() < 1.5 * np.median(steps)


def test_bones_are_found_wherever_their_columns_begin_and_only_there():
    rng = np.random.default_rng(0)
    table, arm = rng.normal(size=(2, 50, 9)), rng.normal(size=(2, 50, 3))
    assert not find_bones(table).size
    table[..., 5:8] = table[..., 1:4] + arm / np.linalg.norm(arm, axis=2, keepdims=True)
    assert find_bones(holed(table, 0.05)).tolist() == [[1, 5]]


def test_a_circle_is_continued_and_viterbi_agrees_with_trying_every_run():
    Z = np.exp(0.4j * np.arange(40)).view(float).reshape(-1, 2)
    found = Dynamics.fit(Z, [np.arange(40)], 1).recall(Z[:-2], Z[1:-1])
    assert_allclose(found, [Z[1:-1], Z[2:]], atol=0.01)
    dynamics = Dynamics.fit(Z[:6], [np.arange(6)], 1.0)
    moves = np.full((5, 5), dynamics.jump)
    moves[dynamics.sources, np.arange(5)[:, None]] = np.minimum(dynamics.costs, dynamics.jump)
    misfit = 6 * np.random.default_rng(0).random((4, 5))
    runs = np.array(list(product(range(5), repeat=4)))
    costs = misfit[np.arange(4), runs].sum(axis=1) + moves[runs[:, :-1], runs[:, 1:]].sum(axis=1)
    assert_array_equal(dynamics.follow([misfit[:3], misfit[3:]]), runs[costs.argmin()])


def test_a_saved_model_fills_and_samples_alike(model, tmp_path):
    posegp.save(model, tmp_path / "motion.posegp")
    loaded, new = posegp.load(tmp_path / "motion.posegp"), holed(WALK, 0.1)
    assert_array_equal(loaded.impute(new, return_std=True), model.impute(new, return_std=True))
    assert_array_equal(loaded.sample(9, random_state=0), model.sample(9, random_state=0))


def test_learned_dynamics_do_not_lag_as_eq_6_does():
    t = 0.4 * np.arange(150)
    poses = np.column_stack([np.cos(t), np.sin(t), np.cos(2 * t)])
    features = poses + np.random.default_rng(0).normal(0, 0.1, poses.shape)

    def error(dynamics):
        fitted = LatentPoseRegressor(2, temporal_weight=100, dynamics=dynamics).fit(features, poses)
        return rms(fitted.predict_sequence(features[:50]) - poses[:50])

    assert error(True) < 0.7 * error(False)


def test_mistakes_are_named(model):
    with pytest.raises(ValueError, match=r"3 frames or more.*groups"):
        GPLVM(dynamics=True).fit(WALK, groups=np.arange(45) // 2)
    with pytest.raises(ValueError, match=r"sample needs .* dynamics=True"):
        GPLVM().fit(WALK).sample(5)
    with pytest.raises(ValueError, match=r"b must be a pose.*\(2,\).*inverse_transform"):
        model.interpolate(WALK[0], model.embedding_[0], 5)
    with pytest.raises(ValueError, match="n_frames"):
        model.sample(0)
