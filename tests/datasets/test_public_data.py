import cv2
import numpy as np
import pytest

from posegp import datasets

pytestmark = pytest.mark.usefixtures("real_data")


def test_asl_matches_opencv_and_the_label_file(real_data):
    recording = datasets.load_asl(clips=["again"])
    assert recording.frames.shape == (77, 480, 640, 3)
    first = cv2.VideoCapture(str(real_data / "asl/again.mkv")).read()[1][..., ::-1]
    assert np.abs(recording.frames[0].astype(int) - first).mean() < 1
    assert recording.joints[0, recording.names.index("r_wrist")].tolist() == [206.4, 450.2]


def test_asl_whole_set_and_its_usual_split():
    recording = datasets.load_asl(scale=0.1, grey=True)
    assert (recording.frames.shape, recording.joints.shape) == ((1323, 48, 64), (1323, 7, 2))
    assert len(set(recording.info["signer"])) == 5
    _, test = datasets.split_by_clip(recording.groups)
    assert set(recording.groups[test]) == {"brother", "learn", "please", "student", "yes"}


def test_television_changes_nothing_but_its_own_half():
    options = {"scale": 0.1, "grey": True, "clips": ["yes", "eat"]}
    plain, both = datasets.load_asl(**options), datasets.load_asl(television=True, **options)
    np.testing.assert_array_equal(both.frames[..., :64], plain.frames)
    np.testing.assert_array_equal(both.joints, plain.joints)
    panel = both.frames[..., 64:].astype(float)
    assert panel.shape == plain.frames.shape
    assert panel.std(axis=(1, 2)).min() > 1
    n_cuts = (np.abs(np.diff(panel, axis=0)).mean(axis=(1, 2)) > 20).sum()
    assert 1 <= n_cuts <= 8


def test_cmu_formats_share_one_upright_skeleton_in_metres():
    motions = datasets.load_cmu(["35_01", "13_17", "14_12"], fps=30)
    assert len(motions["35_01"].positions) == 90
    for motion in motions.values():
        first = dict(zip(motion.names, motion.positions[0], strict=True))
        assert 1.3 < first["HeadTop"][1] - first["LeftFoot"][1] < 1.9
        assert 0.2 < np.linalg.norm(first["RightForeArm"] - first["RightArm"]) < 0.4
        assert np.abs(motion.positions[1] - motion.positions[0]).max() < 0.2  # no T-pose first
    assert set(datasets.load_cmu(activities=["boxing"], fps=1)) == {"02_05", "13_17"}
    with pytest.raises(ValueError, match="13_26"):
        datasets.load_cmu(["99_99"])


def test_tables():
    oil, crash = datasets.load_oil_flow(), datasets.load_motorcycle()
    assert oil.data.shape == (1000, 12)
    assert oil.data.dtype.isnative
    assert np.bincount(oil.target).tolist() == [343, 316, 341]
    assert (crash.data.shape, len(np.unique(crash.data)), crash.target.min()) == (
        (133, 1),
        94,
        -134,
    )


def test_weizmann_masks_lie_on_the_moving_person():
    masks = datasets.load_weizmann()
    assert len(set(masks.groups)) == 27
    assert np.unique(masks.frames).tolist() == [0, 255]
    video = datasets.weizmann_video("ido_walk")
    change = np.abs(video.frames - np.median(video.frames, axis=0)).mean(axis=-1)
    assert change[video.info["mask"] > 0].mean() > 5 * change[video.info["mask"] == 0].mean()
