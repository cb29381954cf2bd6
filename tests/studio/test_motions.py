from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from posegp import studio
from posegp.datasets import Motion, load_cmu, read_motion
from posegp.studio.skeleton import INDEX, LENGTHS, rotation, unit

MOTIONS = {name: partial(studio.signal, name) for name in studio.SIGNALS} | {
    make.__name__: make for make in (studio.signing, studio.walking, studio.jogging, studio.boxing)
}


def bones(motion):
    return (motion.positions - motion.positions[:, motion.parents])[:, 1:]


def direction(motion, start, end):
    return unit(motion.positions[:, INDEX[end]] - motion.positions[:, INDEX[start]])


def bend(motion, *joints):
    cosine = (direction(motion, *joints[:2]) * direction(motion, *joints[1:])).sum(axis=1)
    return np.degrees(np.arccos(cosine.clip(-1, 1)))


def test_rotations_agree_with_scipy():
    for axis, letter in enumerate("xyz"):
        expected = Rotation.from_euler(letter, 37, degrees=True).as_matrix()
        np.testing.assert_allclose(rotation(axis, 37), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("angles", "upper_arm", "forearm"),
    [
        ({}, [0, -1, 0], [0, -1, 0]),
        ({"elbow": 90}, [0, -1, 0], [0, 0, 1]),
        ({"raise": 90, "twist": 90, "elbow": 90}, [1, 0, 0], [0, 1, 0]),
        ({"raise": 90, "swing": 90}, [0, 0, 1], [0, 0, 1]),
    ],
)
def test_angles_mean_what_they_say_on_both_sides(angles, upper_arm, forearm):
    for s, mirror in (("l", [1, 1, 1]), ("r", [-1, 1, 1])):
        motion = studio.pose({f"{s}_{name}": value for name, value in angles.items()})
        found = [direction(motion, f"{s}_shoulder", f"{s}_elbow")[0]]
        found += [direction(motion, f"{s}_elbow", f"{s}_wrist")[0]]
        np.testing.assert_allclose(np.multiply(found, mirror), [upper_arm, forearm], atol=1e-9)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.dictionaries(st.sampled_from(list(studio.LIMITS)), st.floats(-400, 400)))
def test_any_angles_keep_lengths_and_limits(angles):
    motion = studio.pose(angles)
    np.testing.assert_allclose(np.linalg.norm(bones(motion)[0], axis=1), LENGTHS[1:])
    asked = np.clip(angles.get("r_elbow", 0), 0, 150)
    assert bend(motion, "r_shoulder", "r_elbow", "r_wrist")[0] == pytest.approx(asked, abs=1e-4)


def test_there_are_ten_signals_or_more():
    assert len(studio.SIGNALS) >= 10
    assert "open wings" in studio.SIGNALS


@pytest.mark.parametrize("name", MOTIONS)
def test_motions_are_rigid_smooth_and_never_repeat(name):
    motion = MOTIONS[name](1200, 120.0, 3)
    assert np.abs(np.linalg.norm(bones(motion), axis=2) - LENGTHS[1:]).max() < 1e-9
    assert bend(motion, "l_hip", "l_knee", "l_ankle").max() <= 140 + 1e-6
    # A jump, or a sudden change of speed, would show as a huge acceleration at this frame rate.
    assert np.linalg.norm(np.diff(motion.positions, 2, axis=0), axis=2).max() * 120**2 < 200
    assert motion.positions[..., 1].min() > -0.05
    poses = studio.face_forward(motion).positions[::4].reshape(300, -1)
    assert cdist(poses[:140], poses[160:]).min() > 0.01
    np.testing.assert_array_equal(motion.positions, MOTIONS[name](1200, 120.0, 3).positions)
    assert MOTIONS[name](1).positions.shape == (1, 22, 3)


def test_walkers_face_the_way_they_go():
    motion = studio.walking(300)
    ahead = np.cross(direction(motion, "r_hip", "l_hip"), [0, 1, 0])
    travel = unit(np.gradient(motion.positions[:, 0] * [1, 0, 1], axis=0))
    assert (ahead * travel).sum(axis=1).min() > 0.8


def test_a_body_changes_lengths_but_not_directions():
    motion, body = studio.boxing(20), studio.Body(height=1.1, arms=1.2)
    performed = body.perform(motion)
    np.testing.assert_allclose(unit(bones(performed)), unit(bones(motion)), atol=1e-9)
    stretch = np.linalg.norm(bones(performed)[0], axis=1) / LENGTHS[1:]
    assert stretch[INDEX["l_wrist"] - 1] == pytest.approx(1.32)
    assert stretch[INDEX["l_knee"] - 1] == pytest.approx(1.1)
    np.testing.assert_allclose(body.perform(performed).positions, performed.positions, atol=1e-9)


def test_retarget_undoes_names_units_and_up_axis():
    motion = studio.walking(30)
    foreign = Motion(
        [f"rig:{name.upper()}" for name in motion.names],
        motion.parents,
        100 * motion.positions[..., [0, 2, 1]] * [1, -1, 1],
        30,
    )
    back = studio.retarget(foreign, {name: name.upper() for name in motion.names})
    for limb in (("l_elbow", "l_wrist"), ("r_hip", "r_knee")):
        np.testing.assert_allclose(direction(back, *limb), direction(motion, *limb), atol=1e-9)
    assert np.linalg.norm(back.positions - motion.positions, axis=2).max() < 0.08
    with pytest.raises(ValueError, match="Pass names="):
        studio.retarget(foreign)
    foreign.positions[4, INDEX["head"]] = np.nan
    with pytest.raises(ValueError, match=r"missing in frames \[4\]"):
        studio.retarget(foreign, {name: name for name in motion.names})


def test_one_trial_as_bvh_and_as_amc_gives_one_figure(real_data):
    bvh = studio.retarget(read_motion(real_data / "cmu/35_01.bvh"))
    amc = studio.retarget(read_motion(real_data / "format_samples/35_01.amc"))
    assert np.linalg.norm(bvh.positions[1:] - amc.positions, axis=2).mean() < 0.03


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize("trial", ["02_01", "13_17", "14_12"], ids=["bvh", "amc", "daz"])
def test_cmu_figures_stand_on_the_floor_and_render(trial):
    motion = studio.retarget(load_cmu([trial], fps=2)[trial])
    assert 1.4 < np.median(motion.positions[:, INDEX["head_top"], 1]) < 1.85
    areas = (studio.silhouettes(motion).frames > 0).mean(axis=(1, 2))
    assert areas.min() > 0.03


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: studio.pose({"tail": 3}), "Unknown joint angles"),
        (lambda: studio.pose({"l_raise": np.nan}), "finite"),
        (lambda: studio.signal("wave"), "open wings"),
        (lambda: studio.walking(0), "n_frames"),
        (lambda: studio.Body(height=1.8e3), "multiple of the average"),
        (lambda: studio.Body().perform(Motion(["a"], [-1], np.zeros((1, 1, 3)), 30)), "retarget"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
