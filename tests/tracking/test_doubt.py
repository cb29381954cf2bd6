"""The tracker knows when it cannot see, and when its labels mislead."""

import tracemalloc

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import posegp
from posegp import PoseTracker
from posegp.tracking import intake
from posegp.tracking.doubts import count_bunches, folds
from tests.tracking.scene import (
    CLIPS,
    FRAMES,
    JOINTS,
    NEW_CLIPS,
    NEW_FRAMES,
    NEW_JOINTS,
    QUICK,
    error,
    film,
)

SOME, TRUTH = NEW_FRAMES[::4], NEW_JOINTS[::4]


def cover(joints, std, truth):
    return np.mean(np.abs(joints - truth) <= 1.645 * std)


def carded(frames, joints):
    frames = frames.copy()
    for frame, middle in zip(frames, joints.astype(int), strict=True):
        cv2.rectangle(frame, (middle - 7).tolist(), (middle + 7).tolist(), (90, 90, 90), -1)
    return frames


def test_a_covered_joint_is_not_visible_and_its_interval_holds(tracker):
    assert tracker.predict(SOME, return_visible=True)[1].mean() > 0.9
    joints, std, visible = tracker.predict(carded(SOME, TRUTH[:, 2]), None, True, True)
    assert visible[:, 2].mean() < 0.3 < 0.7 < visible[:, 0].mean()
    assert cover(joints[:, 2], std[:, 2], TRUTH[:, 2]) > 0.75


def test_with_nobody_in_view_it_is_as_unsure_as_on_a_blank_frame(tracker):
    wall = np.median(film(8, 3, roam=60)[0], axis=0).astype(np.uint8)
    cap = np.random.default_rng(0).integers(0, 8, wall.shape, np.uint8)
    _, std, visible = tracker.predict([wall, cap, 0 * cap], None, True, True)
    assert visible.max() < 0.5
    assert (std[:2] > 0.8 * std[2]).all()


@pytest.mark.parametrize(
    ("change", "moved"),
    [
        (lambda f: f @ [0.299, 0.587, 0.114], lambda j: j),
        (lambda f: f // 3, lambda j: j),
        (lambda f: np.roll(f, (6, -14), (1, 2)), lambda j: np.add(j, (-14, 6))),
        (lambda f: f[:, 5:, 18:], lambda j: np.subtract(j, (18, 5))),
    ],
    ids=["grey", "dim", "shifted", "cropped"],
)
def test_changed_footage_is_still_tracked(tracker, change, moved):
    joints, std = tracker.predict(change(SOME), return_std=True)
    assert error(joints, moved(TRUTH)) < 1
    assert cover(joints, std, moved(TRUTH)) > 0.7


def test_footage_that_is_turned_over_is_not_trusted(tracker):
    joints, std = tracker.predict(SOME[:, ::-1, ::-1], return_std=True)
    assert cover(joints, std, (95, 71) - TRUTH) > 0.6
    assert np.median(std) > 5


def test_a_subject_that_turns_freely_is_found_at_any_angle():
    def spun(seed):
        frames, joints, *_ = film(40, seed, length=1, roam=12, shape=(110, 110))
        for frame, pose, angle in zip(
            frames, joints, 137.5 * np.arange(40) + 50 * seed, strict=True
        ):
            warp = cv2.getRotationMatrix2D((55, 55), angle, 1)
            frame[:] = cv2.warpAffine(frame, warp, (110, 110), borderMode=cv2.BORDER_REFLECT)
            pose[:] = np.c_[pose, np.ones(3)] @ warp.T
        return frames, joints

    model = PoseTracker().fit(*spun(1))
    assert model.stages_.view.turns
    assert -model.score(*spun(2)) < 2


def test_wrong_labels_do_little_harm_and_are_named():
    frames, clean, wrong = FRAMES[::3], JOINTS[::3], JOINTS[::3].copy()
    wrong[[3, 17, 30, 44]] = wrong[[3, 17, 30, 44], ::-1]
    wrong[8, 1], wrong[21, 2, 0], wrong[36, 1, 1] = 0, 10 * wrong[21, 2, 0], wrong[36, 1, 1] + 20
    usual = PoseTracker().fit(frames, clean, CLIPS[::3])
    with pytest.warns(UserWarning, match="Doubtful labels in rows 3, 8, 17"):
        misled = PoseTracker().fit(frames, wrong, CLIPS[::3])
    assert not len(usual.doubtful_)
    assert set(misled.doubtful_[:, 0]) == {3, 8, 17, 21, 30, 36, 44}
    assert misled.score(SOME, TRUTH) > 1.5 * usual.score(SOME, TRUTH)


def test_intervals_hold_with_three_labels():
    model = PoseTracker().fit(FRAMES[[5, 60, 120]], JOINTS[[5, 60, 120]], [0, 1, 2])
    assert cover(*model.predict(SOME, return_std=True), TRUTH) > 0.7


def test_a_clip_given_twice_changes_nothing(plain):
    noisy = cv2.add(FRAMES, np.random.default_rng(0).integers(0, 3, FRAMES.shape, np.uint8))
    twice = np.r_[FRAMES, noisy], np.r_[JOINTS, JOINTS], np.r_[CLIPS, CLIPS + 10]
    assert PoseTracker(**QUICK).fit(*twice).validation_ == plain.validation_


def test_a_bunch_of_labels_stays_in_one_fold():
    times = np.add.outer([0, 900, 2000, 2500, 7000], np.arange(21)).ravel()
    fold = folds(np.zeros(105, int), times).reshape(5, 21)
    assert (fold == fold[:, :1]).all()
    assert len(np.unique(fold)) == 4


def test_scattered_images_with_consecutive_numbers_are_no_bunch():
    angles, order = np.linspace(0, 6, 60)[:, None], (np.zeros(60), np.arange(60))
    film = np.hstack([np.cos(angles), np.sin(angles)])
    assert count_bunches(*order, film) == 1
    assert count_bunches(*order, np.random.default_rng(0).permutation(film)) > 30


def test_nothing_is_smoothed_across_a_gap_or_a_cut(plain):
    apart = plain.predict(NEW_FRAMES[:50], NEW_CLIPS[:50], return_std=True)
    assert not np.allclose(apart, plain.predict(NEW_FRAMES[:50], return_std=True), atol=0.01)
    gap = plain.predict(NEW_FRAMES[:50], return_std=True, times=np.r_[:25, 30:55])
    np.testing.assert_allclose(gap, apart, atol=1e-3)
    scattered = plain.predict(NEW_FRAMES[:20], return_std=True, times=10 * np.arange(20))
    np.testing.assert_allclose(scattered, plain.predict(NEW_FRAMES[:20], return_std=True))
    cut = np.r_[NEW_FRAMES[:25], np.roll(NEW_FRAMES[25:50], 12, axis=2)]
    np.testing.assert_allclose(plain.predict(cut, [0] * 50), plain.predict(cut, NEW_CLIPS[:50]))


def test_the_labelled_frames_fit_their_room_whatever_they_show(monkeypatch):
    monkeypatch.setattr(intake, "ROOM", 2**21)
    rng, joints = np.random.default_rng(0), 5 * JOINTS[:60]
    noise = (rng.integers(0, 256, (360, 480, 3), np.uint8) for _ in joints)
    tracemalloc.start()
    data = intake.read_labelled(noise, joints, None, None, False)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(data.frames) == 60
    assert held < 1.1 * 2**21


def test_a_packed_frame_keeps_its_colours():
    frame = cv2.resize(FRAMES[0], (480, 360))
    album = intake.Album([intake.Album.pack(frame, 100_000)], True)
    assert album.packed[0].nbytes < 100_000
    assert np.abs(album[0].astype(int) - frame).mean() < 2


def test_real_gaps_teach_visibility(real_data):
    mice = posegp.datasets.load_mice("treadmill")
    tested = np.arange(len(mice)) % 4 == 0
    model = PoseTracker().fit(mice.frames[~tested], mice.joints[~tested])
    joints, visible = model.predict(mice.frames[tested], return_visible=True)
    assert np.nanmean(np.linalg.norm(joints - mice.joints[tested], axis=2)) < 6.5
    assert roc_auc_score(np.isfinite(mice.joints[tested, :, 0]).ravel(), visible.ravel()) > 0.9
