import tracemalloc
from itertools import cycle, islice

import cv2
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import FunctionTransformer

import posegp
from posegp import PoseTracker
from posegp.features import HMAX
from posegp.features.masks import damage_masks
from posegp.tracking import copies
from tests.numeric import assert_close
from tests.tracking.scene import (
    CLIPS,
    FRAMES,
    GUESSING,
    JOINTS,
    MASKS,
    NEW_CLIPS,
    NEW_FRAMES,
    NEW_JOINTS,
    NEW_MASKS,
    QUICK,
    error,
    film,
)


@pytest.fixture(scope="module")
def outliner():
    return PoseTracker("silhouette", augment=False).fit(MASKS, JOINTS, CLIPS)


def test_it_beats_its_plain_form_and_knows_its_error(tracker, plain):
    joints, std = tracker.predict(NEW_FRAMES, NEW_CLIPS, return_std=True)
    assert error(joints) < 0.5 * error(plain.predict(NEW_FRAMES)) < 0.2 * GUESSING
    assert 0.85 < np.mean(np.abs(joints - NEW_JOINTS) < 1.645 * std) < 0.97
    ours, neighbours, mean = tracker.validation_.values()
    assert 0.5 * error(joints) < ours < neighbours < mean
    assert 1 < mean / error(JOINTS.mean(axis=0), JOINTS) < 1.2  # held out, so a little worse


def test_strange_frames_get_wider_spreads(tracker):
    usual, strange = (
        tracker.predict(frames, return_std=True)[1] for frames in (NEW_FRAMES, 255 - NEW_FRAMES)
    )
    assert np.median(strange) > 2 * np.median(usual)


@pytest.mark.parametrize("size", [(960, 720), (64, 48), (300, 150)])
def test_joints_come_out_in_the_given_frames_pixels(tracker, size):
    scale = np.divide(size, (96, 72))
    frames = (cv2.resize(frame, size, interpolation=cv2.INTER_CUBIC) for frame in NEW_FRAMES[:30])
    joints, std = tracker.predict(frames, return_std=True)
    assert error((joints + 0.5) / scale - 0.5, NEW_JOINTS[:30]) < 0.8
    usual = tracker.predict(NEW_FRAMES[:30], return_std=True)[1]
    assert 0.7 < np.median(std / scale / usual) < 6  # resampling makes a picture a little strange


def test_a_wider_picture_of_the_same_scene_is_not_taken_for_a_stretched_one(tracker):
    wide = np.pad(NEW_FRAMES[:20], [(0, 0), (0, 0), (16, 16), (0, 0)])
    assert error(tracker.predict(wide) - (16, 0), NEW_JOINTS[:20]) < 0.6


def test_track_is_predict_on_one_clip(tracker):
    streamed = np.array(list(tracker.track(iter(NEW_FRAMES))))
    whole = tracker.predict(NEW_FRAMES, np.zeros(200), return_std=True)
    assert_close(streamed[:, 0], whole[0])
    assert_close(streamed[:, 1], whole[1])


def test_clips_are_smoothed_apart_even_when_interleaved(plain):
    assert plain.strength_.any()
    rows = np.arange(50).reshape(2, 25).T.ravel()
    together = plain.predict(NEW_FRAMES[rows], NEW_CLIPS[rows])
    np.testing.assert_allclose(together[::2], plain.predict(NEW_FRAMES[:25], ["a"] * 25), atol=1e-3)


@pytest.mark.parametrize(("name", "images"), [("tracker", NEW_FRAMES), ("outliner", NEW_MASKS)])
def test_blank_frames_are_bridged_and_marked(request, name, images):
    model, frames = request.getfixturevalue(name), images[:25].copy()
    clean = model.predict(frames, np.zeros(25))
    frames[[0, 10]] = 0
    joints, std = model.predict(frames, np.zeros(25), return_std=True)
    assert error(joints[1:], clean[1:]) < 0.1
    assert std[[0, 10]].min() > 2 * np.median(std)
    assert np.isfinite(model.predict(frames[:1], return_std=True)).all()
    assert np.isfinite(list(model.track([frames[0]] * 140 + [frames[1]]))).all()


def test_memory_does_not_grow_with_the_video(plain):
    def peak(n_frames):
        tracemalloc.start()
        assert (
            sum(1 for _ in plain.track(map(np.copy, islice(cycle(FRAMES), n_frames)))) == n_frames
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(900) < 1.1 * peak(200)


@pytest.mark.parametrize("regressor", [None, Ridge(100)])
def test_gaps_in_the_labels_are_not_read_as_positions(regressor):
    model = PoseTracker(regressor=regressor, augment=False)
    joints = np.concatenate([JOINTS, np.full((150, 1, 2), np.nan)], axis=1)
    joints[np.random.default_rng(0).random((150, 4)) < 0.3] = np.nan
    joints[::7] = joints[25:, 0, 1] = np.nan
    found = model.fit(FRAMES, joints, CLIPS).predict(NEW_FRAMES, NEW_CLIPS, return_std=True)
    assert error(found[0][:, :3]) < 0.2 * GUESSING
    assert np.isnan(found).all(axis=(0, 1, 3)).tolist() == [False, False, False, True]
    assert np.isfinite(found[1][:, :3]).all()


def test_a_sparsely_labelled_stream_equals_its_labelled_frames_with_times():
    rows, joints, buffer = np.arange(0, 150, 3), np.full_like(JOINTS, np.nan), FRAMES[0].copy()
    joints[rows] = JOINTS[rows]
    reader = (np.copyto(buffer, frame) or buffer for frame in FRAMES)
    streamed = PoseTracker(**QUICK).fit(reader, joints)
    rows = rows[::-1]
    picked = PoseTracker(**QUICK).fit(FRAMES[rows], JOINTS[rows], times=rows)
    np.testing.assert_array_equal(*(m.predict(NEW_FRAMES, NEW_CLIPS) for m in (streamed, picked)))


def test_training_frames_may_differ_in_size_and_colour(plain):
    frames, joints = list(FRAMES), JOINTS.copy()
    frames[:50] = [cv2.resize(frame, (960, 720)) for frame in frames[:50]]
    joints[:50] = 10 * joints[:50] + 4.5
    frames[60], frames[61] = frames[60][..., 1], np.zeros((9, 9))
    model = PoseTracker(**QUICK).fit(frames, joints, CLIPS)
    assert error(model.predict(NEW_FRAMES)) < 1.3 * error(plain.predict(NEW_FRAMES))
    assert 61 not in model.rows_


def test_silhouettes_may_be_anywhere_at_any_size(outliner):
    moved = np.pad(NEW_MASKS.repeat(2, 1).repeat(2, 2), [(0, 0), (70, 0), (9, 200)])[:50]
    for masks in (moved, moved.astype(np.uint8), 255.0 * moved[..., None].repeat(3, axis=3)):
        joints = (outliner.predict(masks) - (9, 70) - 0.5) / 2
        assert error(joints, NEW_JOINTS[:50]) < 0.15 * GUESSING


def test_damaged_copies_teach_it_to_read_masks_with_holes(monkeypatch):
    spoilt = damage_masks(NEW_MASKS, "holes", 0.15, 0)
    taught = PoseTracker("silhouette", relevance=False, refine=False).fit(MASKS, JOINTS, CLIPS)
    monkeypatch.setattr(copies, "DAMAGED", 0)
    naive = clone(taught).fit(MASKS, JOINTS, CLIPS)
    assert error(taught.predict(spoilt)) < 0.85 * error(naive.predict(spoilt))


def test_a_roaming_person_is_followed():
    (frames, joints, clips, _), new = (film(4, s, roam=50, shape=(120, 180)) for s in (1, 2))
    following, whole = (PoseTracker(crop=c, **QUICK).fit(frames, joints, clips) for c in (1, 0))
    assert error(following.predict(new[0]), new[1]) < 0.3 * error(whole.predict(new[0]), new[1])


@pytest.mark.parametrize("features", ["sift", "silhouette"])
def test_3d_joints_keep_their_units_at_any_frame_size(features):
    def lift(joints):
        relative = 30 * (joints - joints[:, :1])
        return np.dstack([relative, relative[..., :1] - relative[..., 1:]])

    frames, new = (FRAMES, NEW_FRAMES) if features == "sift" else (MASKS, NEW_MASKS)
    model = PoseTracker(features, augment=False).fit(frames, lift(JOINTS), CLIPS)
    joints, std = model.predict(new.repeat(2, 1).repeat(2, 2), return_std=True)
    assert error(joints, lift(NEW_JOINTS)) < 0.3 * error(lift(JOINTS).mean(0), lift(NEW_JOINTS))
    assert (std > 0).all()


@pytest.mark.parametrize(
    "parts",
    [
        {"features": HMAX(n_patches=64, resolution=68)},
        {"features": "alt"},
        {"features": FunctionTransformer(lambda w: w[:, ::6, ::6].reshape(len(w), -1))},
        {"regressor": KNeighborsRegressor(2)},
        {"regressor": posegp.LocalGPRegressor(n_experts=2)},
    ],
    ids=["hmax", "alt", "pixels", "neighbours", "experts"],
)
def test_other_parts_plug_in(parts):
    frames, new = (MASKS, NEW_MASKS) if "alt" in parts.values() else (FRAMES, NEW_FRAMES)
    model = PoseTracker(**parts, **QUICK).fit(frames[::2], JOINTS[::2], CLIPS[::2])
    assert error(model.predict(new[::5]), NEW_JOINTS[::5]) < 0.7 * GUESSING


def test_the_seed_decides_the_result_and_the_jobs_do_not():
    first, second, other = (
        PoseTracker(n_jobs=jobs, random_state=seed).fit(FRAMES[::12], JOINTS[::12]).predict(FRAMES)
        for jobs, seed in ((1, 3), (2, 3), (1, 4))
    )
    np.testing.assert_array_equal(first, second)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("rows", [[0, 9], [5, 5, 5]])
@pytest.mark.parametrize("n_joints", [1, 3])
@pytest.mark.filterwarnings("error")
def test_the_least_data_works(rows, n_joints):
    model = PoseTracker().fit(FRAMES[rows, ..., 0], JOINTS[rows, :n_joints])
    assert np.isfinite(model.predict(NEW_FRAMES[:3], [0, 0, 0], return_std=True)).all()


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"frames": FRAMES[:-1]}, "149 frames but 150 rows"),
        ({"frames": "clip.mp4"}, "read_video"),
        ({"frames": FRAMES[0]}, r"frame\[None\]"),
        ({"frames": [FRAMES[0], np.full((9, 9), np.nan)]}, "Frame 1"),
        ({"frames": 0 * FRAMES}, "not blank"),
        ({"joints": JOINTS.reshape(150, 6)}, r"\(N, J, 2\)"),
        ({"joints": JOINTS * np.nan}, "at least 2 labelled"),
        ({"joints": JOINTS * np.inf}, "infinity in rows 0"),
        ({"joints": JOINTS * 5}, "outside the frames"),
        ({"joints": JOINTS / 100}, "shares"),
        ({"groups": CLIPS[1:]}, "groups"),
        ({"times": np.zeros(150)}, "repeats"),
        ({"times": np.arange(150) / 30}, "whole frame number"),
    ],
)
def test_bad_input_is_named(change, advice):
    with pytest.raises(ValueError, match=advice):
        PoseTracker().fit(**{"frames": FRAMES, "joints": JOINTS} | change)


def test_bad_use_is_named(plain):
    for name in ("features", "regressor", "refine"):
        with pytest.raises(ValueError, match=name):
            PoseTracker(**{name: "orb"}).fit(FRAMES, JOINTS)
    with pytest.raises(NotFittedError):
        clone(plain).predict(FRAMES)
    with pytest.raises(ValueError, match="no frames"):
        plain.predict(iter([]))


def test_real_sign_language_with_a_television(real_data):
    video = posegp.datasets.load_asl(television=True, scale=0.3)
    train, test = (video[rows] for rows in posegp.datasets.split_by_clip(video.groups))
    model = PoseTracker().fit(train.frames, train.joints, train.groups)
    joints, std = model.predict(test.frames, test.groups, return_std=True)
    assert error(joints, test.joints) / 0.3 <= 8.0
    assert 0.85 <= np.mean(np.abs(joints - test.joints) < 1.645 * std) <= 0.95
