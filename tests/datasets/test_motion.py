import re

import ezc3d
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from posegp.datasets import Motion, read_motion, write_motion
from tests.samples import AMC, ASF, BVH

# Joints, frames, frames a second and occluded samples, as published with each file.
SAMPLES = {
    "mixamo.bvh": (55, 69, 30, 0),
    "mocapbank_crlf.bvh": (19, 455, 30, 0),
    "bandai_namco_bow.bvh": (22, 128, 30, 0),
    "perception_neuron.bvh": (59, 57, 1 / 0.017, 0),
    "makehuman_tpose.bvh": (173, 1, 24, 0),
    "walk01_zxy.bvh": (19, 101, 24, 0),
    "mixed_orders_z_up.bvh": (24, 75, 30, 0),
    "yxz_crlf.bvh": (23, 61, 120, 0),
    "rotation_first_root.bvh": (4, 4, 25, 0),
    "brekel_kinect.bvh": (49, 120, 30, 0),
    "mocopi.BVH": (27, 369, 50, 0),
    "cmu_daz_mixed_eol.bvh": (43, 363, 120, 0),
    "35_01.amc": (31, 358, 120, 0),
    "Eb015pi.c3d": (26, 450, 50, 226),
    "pc_real.c3d": (36, 89, 50, 228),
    "DEC_INT.C3D": (36, 89, 50, 228),
}


@pytest.fixture(scope="session")
def samples(real_data):
    if not (real_data / "format_samples").is_dir():
        pytest.skip("needs the folder format_samples in POSEGP_DATA")
    return real_data / "format_samples"


def read(folder, text, name="a.bvh", **options):
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return read_motion(folder / name, **options)


def test_bvh_by_hand(tmp_path):
    motion = read(tmp_path, BVH, end_sites=True)
    assert motion.names == ["Hips", "Left Arm", "Left Arm_End"]
    assert (motion.parents, motion.fps) == ([-1, 0, 1], 25)
    expected = [[[1, 2, 3], [1, 12, 3], [6, 12, 3]], [[0, 0, 0], [-10, 0, 0], [-10, 0, -5]]]
    np.testing.assert_allclose(motion.positions, expected, atol=1e-12)


@given(seed=st.integers(0, 10**6), n_joints=st.integers(1, 8))
def test_random_bvh_agrees_with_scipy(tmp_path_factory, seed, n_joints):
    rng = np.random.default_rng(seed)
    names = ["End", "MOTION 2", "a:b.c", "OFFSET", "{x}", "é 1", "JOINT", "7"]
    lines, row, expected = ["HIERARCHY"], [], []

    def add(position, orientation):
        name, order = names[len(expected)], "".join(rng.permutation(list("XYZ")))
        offset, shift, angles = rng.normal(size=3), rng.normal(size=3), rng.uniform(-180, 180, 3)
        channels = [(f"{axis}rotation", angle) for axis, angle in zip(order, angles, strict=True)]
        if moves := rng.random() < 0.5:
            for axis, value in zip("XYZ", shift, strict=True):
                channels.insert(rng.integers(len(channels) + 1), (f"{axis}position", value))
        lines.extend([f"{'JOINT' if expected else 'ROOT'} {name}", "{"])
        lines.append("OFFSET {} {} {}".format(*offset))
        lines.append(f"CHANNELS {len(channels)} " + " ".join(c for c, _ in channels))
        row.extend(value for _, value in channels)
        position = position + orientation.apply(shift if moves else offset)
        expected.append(position)
        while len(expected) < n_joints and rng.random() < 0.7:
            add(position, orientation * Rotation.from_euler(order, angles, degrees=True))
        lines.append("}")

    add(np.zeros(3), Rotation.identity())
    lines += ["MOTION", "Frames: 1", "Frame Time: 0.1", " ".join(map(str, row))]
    motion = read(tmp_path_factory.getbasetemp(), "\n".join(lines))
    assert motion.names == names[: len(expected)]
    np.testing.assert_allclose(motion.positions[0], expected, atol=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + BVH.replace("\n", "\r\n"),
        BVH.replace("\n", "\n\n").replace(" 0", "\t0"),
        re.sub(r"\n\s*{", " {", BVH),
        BVH.lower(),
    ],
)
def test_bvh_as_others_write_it(tmp_path, text):
    np.testing.assert_array_equal(read(tmp_path, text).positions, read(tmp_path, BVH).positions)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BVH[:-4], "line 20: expected 9 number"),
        (BVH.replace("1 2 3", "1 nan 3"), "line 19: a value is not a finite"),
        (BVH.replace("}", "", 1), "unclosed brace"),
        (BVH.replace("Xrotation", "Wrotation"), "line 5: expected a count"),
        (BVH.replace("0.04", "0"), "Frame Time above 0"),
        (BVH[:100], "no MOTION line"),
    ],
)
def test_bad_bvh_names_the_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"a\.bvh.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize("claimed", [1, 999999999999])
def test_a_wrong_bvh_frame_count_brings_a_warning(tmp_path, claimed):
    with pytest.warns(UserWarning, match=f"holds 2 frames but its header promises {claimed}"):
        motion = read(tmp_path, BVH.replace("Frames: 2", f"Frames: {claimed}"))
    np.testing.assert_array_equal(motion.positions, read(tmp_path, BVH).positions)


def test_amc_frame_rate(tmp_path):
    (tmp_path / "a.asf").write_text(ASF)
    assert read(tmp_path, AMC, "a.amc").fps == 120
    assert read(tmp_path, ":SAMPLES-PER-SECOND 60\n" + AMC, "a.amc").fps == 60


@pytest.mark.parametrize("units", ["mm", "m"])
def test_c3d_says_its_units_and_its_gaps(tmp_path, units):
    file, points = ezc3d.c3d(), np.ones((4, 2, 5))
    points[:3, 1, 2:4] = np.nan
    for key, value in {"RATE": [50], "LABELS": ["hip", "toe"], "UNITS": [units]}.items():
        file["parameters"]["POINT"][key]["value"] = value
    file["data"]["points"] = points
    file.write(str(tmp_path / "a.c3d"))
    with pytest.warns(UserWarning, match=r"5 frames: toe \(2\)\.$"):
        assert read_motion(tmp_path / "a.c3d").units == units


def test_amc_by_hand(tmp_path):
    (tmp_path / "7.ASF").write_text(ASF)
    motion = read(tmp_path, AMC, "7_01.amc")
    assert (motion.names, motion.parents) == (["root", "upper", "lower"], [-1, 0, 1])
    # The lower bone's own x axis is the world's y axis, and turning +z about it gives +x.
    expected = [[[1, 2, 3], [1, 4, 3], [4, 4, 3]], [[0, 0, 0], [-2, 0, 0], [-2, 0, 3]]]
    np.testing.assert_allclose(motion.positions, expected, atol=1e-12)
    radians = AMC.replace(":DEGREES", ":RADIANS").replace("90", str(np.pi / 2))
    np.testing.assert_allclose(read(tmp_path, radians, "7_02.amc").positions, expected, atol=1e-12)


def test_bad_amc_names_the_cause(tmp_path):
    (tmp_path / "7.asf").write_text(ASF)
    with pytest.raises(FileNotFoundError, match=r"Put 8\.asf beside it"):
        read(tmp_path, AMC, "8_01.amc")
    with pytest.raises(ValueError, match="frame 2 lacks lower"):
        read(tmp_path, AMC.rpartition("lower")[0], "7_01.amc")
    with pytest.raises(ValueError, match="line 5: 'tail'"):
        read(tmp_path, AMC.replace("lower", "tail"), "7_01.amc")
    (tmp_path / "7.asf").write_text(ASF.replace("upper lower", "upper lower\nlower upper"))
    with pytest.raises(ValueError, match="two parents"):
        read(tmp_path, AMC, "7_01.amc")


@pytest.mark.filterwarnings("ignore:.*markers are missing")
@pytest.mark.parametrize("name", SAMPLES)
def test_format_samples(samples, name):
    n_joints, n_frames, fps, n_occluded = SAMPLES[name]
    motion = read_motion(samples / name)
    assert motion.positions.shape == (n_frames, n_joints, 3)
    assert len(motion.names) == len(motion.parents) == n_joints
    assert motion.fps == pytest.approx(fps, rel=1e-3)
    assert np.isnan(motion.positions).sum() == 3 * n_occluded


@pytest.mark.filterwarnings("ignore:.*markers are missing")
def test_c3d_integers_and_floats_agree(samples):
    floats, integers = (read_motion(samples / name) for name in ("pc_real.c3d", "DEC_INT.C3D"))
    np.testing.assert_allclose(floats.positions, integers.positions, atol=0.5)


def test_damaged_c3d_is_an_error_and_not_a_crash(samples, tmp_path):
    data = (samples / "pc_real.c3d").read_bytes()
    cases = {
        "cut short": data[:20000],
        "not a C3D": b"",
        "damaged": data[:516] + b"\x7f" * 3000 + data[3516:],
    }
    for message, damaged in cases.items():
        (tmp_path / "a.c3d").write_bytes(damaged)
        with pytest.raises(ValueError, match=rf"a\.c3d is {message}"):
            read_motion(tmp_path / "a.c3d")


def test_cmu_walk_is_the_same_as_bvh_and_as_amc(samples, real_data):
    amc, bvh = read_motion(samples / "35_01.amc"), read_motion(real_data / "cmu/35_01.bvh")
    from_amc = dict(zip(amc.names, amc.positions.swapaxes(0, 1), strict=True))
    from_bvh = dict(zip(bvh.names, bvh.positions[1:].swapaxes(0, 1), strict=True))
    below = {"root": "Hips", "lowerback": "Spine", "upperback": "Spine1"}
    above = {"lowerneck": "Neck1", "upperneck": "Head"}
    for s, side in (("l", "Left"), ("r", "Right")):
        below |= {f"{s}hipjoint": f"{side}UpLeg", f"{s}femur": f"{side}Leg"}
        below |= {f"{s}tibia": f"{side}Foot", f"{s}foot": f"{side}ToeBase"}
        above |= {f"{s}clavicle": f"{side}Arm", f"{s}humerus": f"{side}ForeArm"}
        above |= {f"{s}radius": f"{side}Hand"}
    for bone, joint in below.items():
        np.testing.assert_allclose(from_amc[bone], from_bvh[joint], atol=1e-3)
    thorax = from_amc["thorax"] - from_amc["upperback"]  # the BVH file gives this bone no length
    for bone, joint in above.items():
        np.testing.assert_allclose(from_amc[bone] - thorax, from_bvh[joint], atol=1e-3)


@pytest.mark.parametrize(
    ("n_joints", "fps", "units"), [(3, 59.94, "m"), (300, 120, "mm"), (1, 7.5, "")]
)
def test_a_written_motion_comes_back(tmp_path, n_joints, fps, units):
    positions = np.random.default_rng(0).normal(size=(5, n_joints, 3))
    positions[0], positions[2, 0, 1] = 0, np.nan
    names = [f"left knée {j}" for j in range(n_joints)]
    write_motion(
        path := tmp_path / "new.C3D", Motion(names, [-1] * n_joints, positions, fps, units)
    )
    with pytest.warns(UserWarning, match=r"knée 0 \(1\)"):
        back = read_motion(path)
    positions[2, 0] = np.nan
    np.testing.assert_allclose(back.positions, positions, rtol=1e-6)
    assert (back.names, back.units, back.fps) == (names, units, pytest.approx(fps))
    assert list(tmp_path.iterdir()) == [path]

    # By the format's own layout: four floats a marker, the last negative if it is occluded.
    data = path.read_bytes()
    count, _, first, last, *_, block = np.frombuffer(data, "<u2", 8, 2).tolist()
    assert (count, last - first + 1) == (n_joints, 5)
    words = np.frombuffer(data, "<f4", 20 * count, 512 * (block - 1)).reshape(5, count, 4)
    np.testing.assert_allclose(words[1, :, :3], positions[1], rtol=1e-6)
    assert np.argwhere(words[..., 3] < 0).tolist() == [[2, 0]]


@pytest.mark.parametrize(
    ("name", "change", "advice"),
    [
        ("a.bvh", {}, "must end .c3d"),
        ("a.c3d", {"positions": np.zeros((4, 6))}, r"\(frames, 2, 3\), not \(4, 6\)"),
        ("a.c3d", {"positions": np.full((4, 2, 3), np.inf)}, "infinity"),
        ("a.c3d", {"positions": np.zeros((70_000, 2, 3))}, "in parts"),
        ("a.c3d", {"names": ["a", "a"]}, "name of its own"),
        ("a.c3d", {"fps": 0}, "fps"),
    ],
)
def test_a_motion_that_cannot_be_written_is_refused(tmp_path, name, change, advice):
    parts = {"names": ["a", "b"], "parents": [-1, 0], "positions": np.zeros((4, 2, 3)), "fps": 30}
    with pytest.raises(ValueError, match=advice):
        write_motion(tmp_path / name, Motion(**parts | change))
    assert not list(tmp_path.iterdir())
