from dataclasses import replace

import cv2
import numpy as np
import pytest

from posegp import studio
from posegp.studio.skeleton import INDEX


def at(images, points):
    x, y = np.rint(points).astype(int).transpose(2, 0, 1)
    return images[np.arange(len(images))[:, None], y, x]


def test_projection_agrees_with_opencv():
    camera = studio.Camera.facing((0.2, 1, 0), 40, 12, 4, 2, (90, 130))
    points = np.random.default_rng(0).normal(0, 0.5, (20, 3))
    matrix = np.array([[180, 0, 64.5], [0, 180, 44.5], [0, 0, 1]])
    turn = cv2.Rodrigues(camera.rotation)[0]
    expected = cv2.projectPoints(points, turn, camera.translation, matrix, None)[0][:, 0]
    np.testing.assert_allclose(camera.project(points), expected, atol=1e-6)
    np.testing.assert_allclose(camera.project(np.array([0.2, 1, 0])), [64.5, 44.5])


def test_camera_angles_mean_what_they_say():
    def place(**angles):
        camera = studio.Camera.facing((0, 0, 0), distance=2, **angles)
        return -camera.rotation.T @ camera.translation

    np.testing.assert_allclose(place(azimuth=90), [2, 0, 0], atol=1e-9)
    np.testing.assert_allclose(place(elevation=30), [0, 1, np.sqrt(3)], atol=1e-9)


def test_masks_match_the_colour_picture_and_hold_the_joints():
    motion, body = studio.boxing(70, 10), studio.Body.random(2)
    camera = studio.Camera.facing(azimuth=30, span=3, shape=(200, 200))
    masks = studio.render_masks(motion, body, camera) > 0
    dark, light = (
        np.stack(
            list(studio.render(motion, body, camera, [np.full((1, 1, 3), v, "u1")] * 70, 0, 0))
        )
        for v in (0, 200)
    )
    opaque = (light - dark)[..., 0] < 100
    assert (masks & opaque).sum() / (masks | opaque).sum() > 0.9
    inner = [j for name, j in INDEX.items() if name not in ("head_top", "chin")]
    assert at(masks, camera.project(body.perform(motion).positions[:, inner])).all()


def test_a_hand_before_the_chest_is_hidden_from_behind():
    motion = studio.pose({"l_raise": 20, "l_swing": 90, "l_twist": -60, "l_elbow": 100})
    body = studio.Body(skin=(250, 0, 0), shirt=(0, 0, 250))
    for azimuth, channel in ((0, 0), (180, 2)):
        camera = studio.Camera.facing(azimuth=azimuth)
        frames = np.stack(list(studio.render(motion, body, camera)))
        wrist = camera.project(motion.positions[:, [INDEX["l_wrist"]]])
        assert at(frames, wrist).argmax() == channel


def test_noise_and_drift_have_their_stated_sizes():
    motion, camera = studio.signing(150, 0.5), studio.Camera.facing(shape=(40, 120))
    grey = [np.full((1, 1, 3), 100, np.uint8)] * 150
    wall = np.stack(list(studio.render(motion, studio.Body(), camera, grey, 0.1, 4)))[:, :, :30, 1]
    assert wall.std(axis=(1, 2)).mean() == pytest.approx(4, rel=0.05)
    assert wall.mean(axis=(1, 2)).std() == pytest.approx(10, rel=0.3)
    with pytest.raises(ValueError, match="2 backgrounds for 150 frames"):
        list(studio.render(motion, studio.Body(), camera, grey[:2]))


def test_silhouettes_follow_the_view_and_ignore_the_heading():
    motion = studio.signal("turn left", 12, 6)
    front, side = (studio.silhouettes(motion, view=view) for view in (0, 90))
    assert [front.names[j] for j in (2, 5, 10, 11)] == ["neck", "r_elbow", "l_hand", "spine_base"]
    assert at(side.frames, side.joints[:, 2:]).all()  # crown and chin lie on the outline
    assert (front.joints[:, 3, 0] < front.joints[:, 4, 0]).all()  # their right is on our left
    np.testing.assert_allclose(side.info["joints_body"], front.info["joints_3d"], atol=1e-9)
    depths = side.info["joints_3d"][..., 2]
    np.testing.assert_allclose(depths, -front.info["joints_3d"][..., 0], atol=1e-9)
    moved = studio.silhouettes(studio.place(motion, 70, (1, 0, 2)))
    np.testing.assert_allclose(moved.joints, front.joints, atol=1e-6)
    cut = studio.silhouettes(motion, cut=True)
    base = round(cut.joints[0, 11, 1])
    assert cut.frames[:, base].any()
    assert not cut.frames[:, base + 1 :].any()


@pytest.mark.parametrize("view", [0, 60])
def test_true_joints_redraw_their_mask_at_any_scale(view):
    small = studio.silhouettes(studio.signal("open wings", 10, 4), view=view, size=100)
    large = studio.silhouettes(studio.signal("open wings", 10, 4), view=view, size=200).frames > 0
    drawn = studio.masks_from_joints(2 * small.joints + [20.5, 0.5], (200, 220))[..., 20:] > 0
    assert (drawn & large).sum() / (drawn | large).sum() > 0.9


def test_the_signer_overlaps_a_still_half_and_a_changing_half():
    video = studio.sign_scene(810, step=10, masks=True)
    assert video.frames.shape == (81, 120, 160, 3)
    assert np.bincount(video.groups).tolist() == [40, 40, 1]
    mask = video.info["mask"] > 0
    assert mask[..., :80].any(axis=(1, 2)).mean() > 0.8
    assert mask[..., 80:].any(axis=(1, 2)).all()
    assert at(mask, video.joints).all()
    change = np.abs(np.diff(video.frames.astype(int), axis=0))
    assert change[:, :, :20].mean() > 3 * change[:, :20, -10:].mean()


def test_three_cameras_see_one_pose_turned():
    video = studio.humaneva_scene(step=50)
    assert len(video) * 50 == 4800
    assert len(np.unique(video.groups)) == 24
    first, second = (video[video.info["camera"] == name] for name in ("C1", "C2"))
    assert not video.joints[:, 0].any()
    a, b = first.joints.reshape(-1, 3), second.joints.reshape(-1, 3)
    turn = np.linalg.lstsq(a, b)[0]
    np.testing.assert_allclose(a @ turn, b, atol=1e-6)
    np.testing.assert_allclose(turn @ turn.T, np.eye(3), atol=1e-9)
    assert np.trace(turn) < 1.5
    assert np.linalg.norm(video.joints[:, 4] - video.joints[:, 3], axis=1) == pytest.approx(255)


def test_crops_carry_their_joints():
    frames = np.zeros((5, 200, 300), np.uint8)
    frames[:, 58:63, 138:143] = 255
    pixels = np.tile([[140.0, 60], [150, 150]], (5, 1, 1))
    crops, moved = studio.crop_loosely(frames, pixels, 1, 64)
    for crop, joints in zip(crops, moved, strict=True):
        m = cv2.moments(crop)
        np.testing.assert_allclose([m["m10"] / m["m00"], m["m01"] / m["m00"]], joints[0], atol=0.2)


def test_concatenate_keeps_rows_together():
    one = studio.silhouettes(studio.signing(3))
    both = studio.concatenate([one, replace(one, groups=one.groups + 1)[:2]])
    assert both.groups.tolist() == [0, 0, 0, 1, 1]
    np.testing.assert_array_equal(both.info["joints_3d"][3:], one.info["joints_3d"][:2])
