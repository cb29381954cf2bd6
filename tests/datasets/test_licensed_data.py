"""HumanEva-I and BBC Pose, on small folders written here in their native layouts."""

import shutil

import cv2
import ezc3d
import numpy as np
import pytest
from scipy.io import savemat
from scipy.spatial.transform import Rotation

from posegp.datasets import load_bbc_pose, load_humaneva
from tests.media import counting_frames, numbers_of, write_video

PAIRED = "FHD BHD SHO UPA ELB FRA WRA WRB FIN ASI PSI THI KNE TIB ANK HEE TOE"
MARKERS = ["C7", "T10", "CLAV", "STRN", "RBAK"] + [s + m for s in "LR" for m in PAIRED.split()]
LIMBS = {
    f"{side}{label}": (x, sign * 200, z)
    for sign, side in ((1, "L"), (-1, "R"))
    for label, x, z in [
        *[("CLO", 0, 1400), ("HUO", 10, 1100), ("RAO", 20, 850)],
        *[("FEP", 0, 950), ("FEO", 30, 500), ("TIO", 40, 80)],
    ]
}
# The shoulders' half width is 600, so the spine of 400 leans back by atan(300 / 400): cosine 0.8.
PELVIS, NECK, HEAD = (-50, 0, 1000), ((-50 - 240) / 2, 0, (1400 + 1320) / 2), (0, 0, 1716.103)
AT_REST = np.array(
    [PELVIS, NECK]
    + [LIMBS[side + label] for side in "LR" for label in ("CLO", "HUO", "RAO")]
    + [LIMBS[side + label] for side in "LR" for label in ("FEP", "FEO", "TIO")]
    + [HEAD]
)
TURNS = {"C1": [1.5, 0.1, 0], "C2": [1.2, 0.6, -0.7]}
SHIFT, DISTORTION = np.array([100.0, 900, 5000]), [0.1, -0.05, 0.01, 0.02, 0.03]


def write_c3d(path, n_rows, lost=()):
    """A figure that slides 10 mm along y with each row, while its left wrist rises by 1 mm."""
    points = dict.fromkeys(MARKERS, (1, 2, 3)) | LIMBS | {"LSHO": (1, 607, 3), "RSHO": (1, -607, 3)}
    for segment, height in (("PEL", 1000), ("TRX", 1400), ("HED", 1600)):
        for suffix, step in zip(
            "OPAL", [(0, 0, 0), (0, 0, 90), (90, 0, 0), (0, 90, 0)], strict=True
        ):
            points[segment + suffix] = np.add((0, 0, height), step)
    data = np.repeat(np.array(list(points.values()), float).T[..., None], n_rows, axis=2)
    data[1] += 10 * np.arange(n_rows)
    data[2, list(points).index("LRAO")] += np.arange(n_rows)
    data[:, list(points).index("RTOE"), list(lost)] = 0
    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [120]
    file["parameters"]["POINT"]["LABELS"]["value"] = [f"S1:{name}" for name in points]
    file["data"]["points"] = data
    file.write(str(path))


@pytest.fixture(scope="module")
def humaneva(tmp_path_factory):
    root = tmp_path_factory.mktemp("HumanEva") / "S1"
    for name in ("Mocap_Data", "Sync_Data", "Calibration_Data", "Image_Data/Box_1_(C2)"):
        (root / name).mkdir(parents=True)
    write_c3d(root / "Mocap_Data/Static.c3d", 3)
    write_c3d(root / "Mocap_Data/Box_1.c3d", 31, lost=[19])
    for camera, text in {"C1": "10 20.5 2", "C2": "8 22.5 2", "BW1": "9 20.5 2"}.items():
        (root / f"Sync_Data/Box_1_({camera}).ofs").write_text(text.replace(" ", "\n"))
    for camera, turn in TURNS.items():
        rotation = Rotation.from_rotvec(turn).as_matrix().ravel()
        numbers = [70, 72, 32, 24, 0, *DISTORTION, *rotation, *SHIFT]
        np.savetxt(root / f"Calibration_Data/{camera}.cal", numbers)
    write_video(root / "Image_Data/Box_1_(C1).avi", counting_frames(18), "ffv1")
    for number, frame in enumerate(counting_frames(12), 1):
        cv2.imwrite(str(root / f"Image_Data/Box_1_(C2)/{number}.png"), frame)
    return root.parent


def test_humaneva(humaneva):
    recording = load_humaneva(humaneva, actions=["Box"], cameras=["C1", "C2"], scale=0.5)
    # C2 starts last. Its frame 1 is official frame 1, C1's frame 4 and motion capture row 8.5. So
    # official frame 7 is row 20.5, next to the lost row 20, and frame 13 is past the last row.
    official = np.array([6, 8, 9, 10, 11, 12])
    assert recording.info["frame"].tolist() == [*official, *official]
    assert numbers_of(recording.frames) == [*official + 2, *official - 1]  # counted from 0
    assert recording.n_invalid == 4 + 1
    assert recording.frames.shape == (12, 24, 32, 3)
    assert len(set(recording.info["moment"])) == 6

    for i, (k, camera) in enumerate(zip([*official] * 2, ["C1"] * 6 + ["C2"] * 6, strict=True)):
        row = 7.5 + 2 * (k - 1)
        world = AT_REST + np.array([0, 10 * row, 0])
        world[4, 2] += row
        expected = Rotation.from_rotvec(TURNS[camera]).apply(world - world[0])
        np.testing.assert_allclose(recording.joints[i], expected, atol=1e-3)
        lens = np.array([[70.0, 0, 32], [0, 72, 24], [0, 0, 1]])
        pixels = cv2.projectPoints(
            world, np.array(TURNS[camera]), SHIFT, lens, np.array(DISTORTION)
        )
        np.testing.assert_allclose(recording.info["pixels"][i], pixels[0][:, 0] / 2, atol=1e-4)


@pytest.mark.parametrize("missing", [True, False])
@pytest.mark.parametrize(
    "piece",
    [
        "Mocap_Data/Static.c3d",
        "Sync_Data/Box_1_(C1).ofs",
        "Calibration_Data/C1.cal",
        "Image_Data/Box_1_(C1).avi",
    ],
)
@pytest.mark.filterwarnings("ignore:.*cut short")
def test_humaneva_names_a_missing_or_damaged_piece(humaneva, tmp_path, piece, missing):
    path = shutil.copytree(humaneva, tmp_path / "copy") / "S1" / piece
    if missing:
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[: int(path.stat().st_size * 0.7)])
    with pytest.raises((ValueError, FileNotFoundError)) as error:
        load_humaneva(tmp_path / "copy", actions=["Box"], cameras=["C1"])
    assert str(path) in str(error.value)


@pytest.fixture
def bbc(tmp_path):
    fields = ("videoName", "test_frames", "test_joints", "train_frames", "train_joints")
    entries = np.zeros((1, 2), [(name, object) for name in fields])
    joints = 1 + np.fromfunction(lambda axis, j, n: 100 * axis + 10 * n + j, (2, 7, 3))
    entries[0, 0] = "one", np.zeros((0, 0)), np.zeros((0, 0)), [[1.0]], joints[..., 0]
    entries[0, 1] = "two", [[9.0]], joints[..., 1], [[10.0, 9.0, 11.0]], joints
    for name in ("code", "2"):
        (tmp_path / name).mkdir()
    savemat(tmp_path / "code/bbcpose.mat", {"bbcpose": entries})
    for number, frame in enumerate(counting_frames(12)):
        cv2.imwrite(str(tmp_path / f"2/{number}.jpg"), frame)
    return tmp_path


def test_bbc_pose(bbc):
    recording = load_bbc_pose(bbc, video=2, scale=0.5)
    assert numbers_of(recording.frames) == recording.info["frame"].tolist() == [9, 10, 11]
    first = dict(zip(recording.names, recording.joints[0].tolist(), strict=True))
    assert (first["head"], first["r_wrist"]) == ([5, 55], [5.5, 55.5])
    assert first["l_shoulder"] == [8, 58]
    manual = load_bbc_pose(bbc, video=2, scale=0.5, part="test")
    np.testing.assert_array_equal(manual.joints, recording.joints[:1])
    assert len(load_bbc_pose(bbc, video=2, max_frames=2)) == 2


def test_bbc_pose_names_a_missing_or_damaged_piece(bbc):
    with pytest.raises(ValueError, match="has no test labels"):
        load_bbc_pose(bbc, part="test")
    (bbc / "2/11.jpg").unlink()
    with pytest.raises(FileNotFoundError, match=r"11\.jpg"):
        load_bbc_pose(bbc, video=2)
    (bbc / "2/10.jpg").write_text("damaged")
    with pytest.raises(ValueError, match=r"10\.jpg is damaged"):
        load_bbc_pose(bbc, video=2)
    (bbc / "code/bbcpose.mat").write_text("damaged")
    with pytest.raises(ValueError, match=r"bbcpose\.mat is damaged"):
        load_bbc_pose(bbc)
