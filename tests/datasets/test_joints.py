import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from posegp.datasets import read_joints, write_joints
from posegp.datasets.labels import fold
from tests.samples import COCO, DEEPLABCUT, WIDE

JOINTS = [[[10.5, 20.25], [30, 40]], [[11.5, 21.25], [np.nan, np.nan]], [[0, 0], [32.5, 42]]]
HEADER, *ROWS = WIDE.splitlines()


def read(folder, text, name="joints.csv"):
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return read_joints(folder / name)


def semicolons(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";"))


STYLES = {
    "clean": WIDE,
    "byte-order mark and CRLF": "\ufeff" + WIDE.replace("\n", "\r\n"),
    "semicolons and decimal commas": semicolons(WIDE),
    "quoted decimal commas": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', WIDE),
    "tabs": WIDE.replace(",", "\t"),
    "capitals and spaces": WIDE.replace(HEADER, HEADER.upper().replace("_", " ")),
    "padding": WIDE.replace(",", " , "),
    "reordered": "\n".join(",".join(row.split(",")[::-1]) for row in [HEADER, *ROWS[::-1]]),
    "empty rows": WIDE.replace("\n", "\n\n,,,,,\n"),
    "title": '"Best" labels; frame by frame, 2025\n\n' + WIDE,
    "notes": "\n".join([HEADER + ",notes", *(row + ',"blurred,\nfast"' for row in ROWS)]),
    "notes with a stray quote": "\n".join([HEADER + ",notes", *(r + ',"a" bit' for r in ROWS)]),
    "note below": WIDE + "Checked on Monday\n",
    "written gaps": WIDE.replace(",,", ",NaN,NA"),
    "frames as floats": WIDE.replace(",10,", ",10.0,"),
}


@pytest.mark.parametrize("style", STYLES)
def test_wide_csv_as_people_save_it(tmp_path, style):
    names, labels = read(tmp_path, STYLES[style])
    assert names == ["head", "r_wrist"]
    assert [(label.clip, label.frame) for label in labels] == [("walk", n) for n in (2, 10, 11)]
    np.testing.assert_array_equal([label.joints for label in labels], JOINTS)


THREE_COLUMNS = re.sub(
    r"(?m)^(scorer|bodyparts|coords)", r"\1,,", re.sub(r"[/\\]", ",", DEEPLABCUT)
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", DEEPLABCUT),
        ("a.csv", "Title\n" + semicolons(DEEPLABCUT)),
        ("a.csv", THREE_COLUMNS),
        ("a.csv", "\n".join(",".join(row.split(",")[::-1]) for row in DEEPLABCUT.splitlines())),
        ("a.JSON", "\ufeff" + COCO),
    ],
)
def test_deeplabcut_and_coco(tmp_path, name, text):
    names, labels = read(tmp_path, text, name)
    assert names == ["head", "r_wrist"]
    assert [(x.clip, x.frame) for x in labels] == [("walk", f"img{n:03}.png") for n in (2, 10, 11)]
    np.testing.assert_array_equal([label.joints for label in labels], JOINTS)


def test_deeplabcut_predictions_and_3d(tmp_path):
    text = "scorer,m,m,m\nbodyparts,leftEar,leftEar,leftEar\ncoords,x,y,likelihood\n4,1,2,0.9\n"
    names, (label,) = read(tmp_path, text)
    assert (names, label.frame, label.joints.tolist()) == (["leftEar"], 4, [[1, 2]])
    names, (label,) = read(tmp_path, "frame,Nose_z,Nose_x,Nose_y\n0,3,1,2\n")
    assert (names, label.clip, label.joints.tolist()) == (["Nose"], "", [[1, 2, 3]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIDE + ROWS[0], "row 5: frame 2 is a duplicate of row 2"),
        (WIDE.replace("10.5", "10,5"), "row 2 has 7 cells but the header has 6"),
        (WIDE[:-4], "row 4 has 5 cells"),
        (WIDE.replace("10.5", "ten"), "row 2: 'ten' is not a coordinate"),
        (WIDE.replace("10.5", "1e999"), "row 2: '1e999' is not a coordinate"),
        (WIDE.replace("10.5", ""), "row 2: head has only some"),
        (WIDE.replace("walk,2,", "walk,-2,"), "row 2: frame '-2' must be a whole number"),
        (WIDE.replace("walk,2,", "walk,2.5,"), "row 2: frame '2.5'"),
        (WIDE.replace("walk,2,", "walk,2.000,"), "row 2: frame '2.000'"),
        (WIDE.replace("head_y", "HEAD_X"), "row 1: column head_x .* appears twice"),
        (WIDE.replace("head_y", "other"), "row 1: there is no column head_y"),
        (semicolons(WIDE).replace("32,5", "1.250"), "row 4: '1.250' is ambiguous"),
        ("frame\ta_x\ta_y\n0\t1,250\t300\n", "row 2: '1,250' is ambiguous"),
        (HEADER + ",notes\n" + ROWS[0] + ',"open\n' + ROWS[1], "row 2: a quote is never closed"),
        (HEADER, "holds no labelled joints"),
        ("\n".join(ROWS), "has no header row"),
    ],
)
def test_bad_table_names_the_file_the_row_and_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"joints\.csv.*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COCO[:-9], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "lacks the list 'images'"),
        (COCO.replace('"image_id": 8', '"image_id": 9'), "annotation 2: .* duplicate"),
        (COCO.replace('"image_id": 8', '"image_id": 1'), "annotation 2: its image_id"),
        (COCO.replace("30, 40, 2", "30"), "annotation 2: expected 6 numbers"),
    ],
    ids=range(6),
)
def test_bad_coco_names_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"a\.json.*{message}"):
        read(tmp_path, text, "a.json")


WORDS = st.text("abXé手=+-@'\",;<>&. _", min_size=1, max_size=6).filter(
    lambda word: word == word.strip(" _")
)


@given(names=st.lists(WORDS, min_size=1, max_size=4, unique_by=fold), clip=WORDS, data=st.data())
def test_what_is_written_reads_back_and_is_never_a_formula(tmp_path_factory, names, clip, data):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rng = np.random.default_rng(data.draw(st.integers(0, 999)))
    joints = rng.normal(0, 300, (3, len(names), 2))
    joints[0, 1:] = np.nan
    write_joints(path, names, [(clip, 5 * i, row) for i, row in enumerate(joints)])

    read_names, labels = read_joints(path)
    assert [(label.clip, label.frame) for label in labels] == [(clip, 0), (clip, 5), (clip, 10)]
    order = [read_names.index(name) for name in names]
    np.testing.assert_allclose([label.joints[order] for label in labels], joints, rtol=1e-6)
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    assert not any(cell[0] in "=+-@" for cell in [*header, *(row[0] for row in rows)])


def table(coords, *rows, individuals=""):
    width = coords.count(",") + 1
    owners = [f"individuals,{individuals}"] if individuals else []
    head = ["scorer" + ",me" * width, *owners, "bodyparts" + ",nose" * width, f"coords,{coords}"]
    return "\n".join([*head, *(f"{number},{row}" for number, row in enumerate(rows))])


@pytest.mark.parametrize(
    "text",
    [
        table("x,y,likelihood", "-1,-1,-1", "3,4,0.2", "0,0,0"),
        table("x,y,visible", "5,5,0", "3,4,2", "5,5,1"),
        table("x,y,x,y", ",,,", ",,3,4", "-1,-1,,", individuals="a,a,b,b"),
        "frame,nose_x,nose_y\n0,-1,-1\n1,3,4\n2,-999,-999",
    ],
)
def test_marks_for_missing_are_gaps(tmp_path, text):
    names, (label,) = read(tmp_path, text)
    assert (names, label.frame, label.joints.tolist()) == (["nose"], 1, [[3, 4]])


def test_a_mark_for_missing_fills_every_coordinate(tmp_path):
    _, (label,) = read(tmp_path, "frame,a_x,a_y,a_z\n0,-9999,-9999,-9999\n1,-1,-1,2")
    assert (label.frame, label.joints.tolist()) == (1, [[-1, -1, 2]])


@pytest.mark.parametrize("mark", ["-1, -1, 2", "0, 0, 1", "NaN, NaN, 1", "null, null, 2"])
def test_coco_marks_for_missing_and_sizes_as_floats(tmp_path, mark):
    text = COCO.replace("21.25, 2, 0, 0, 0", f"21.25, 2, {mark}").replace("64", "64.0")
    _, labels = read(tmp_path, text, "a.json")
    np.testing.assert_array_equal([label.joints for label in labels], JOINTS)
    assert labels[0].size == (64, 48)


def test_several_individuals_are_named_but_landmarks_are_kept(tmp_path):
    with pytest.raises(ValueError, match="several individuals are labelled: ann, bob"):
        read(tmp_path, table("x,y,x,y", "1,2,,", ",,3,4", individuals="ann,ann,bob,bob"))
    text = table("x,y,x,y", "1,2,3,4", individuals="ann,ann,single,single")
    names, (label,) = read(tmp_path, text.replace("nose,nose\n", "wall,wall\n"))
    assert (names, label.joints.tolist()) == (["nose", "wall"], [[1, 2], [3, 4]])


@pytest.mark.parametrize("start", ["Total,23", "Average:,", ",SUM"])
def test_a_total_is_not_a_clip(tmp_path, start):
    with pytest.warns(UserWarning, match="Left out .*row 5"):
        _, labels = read(tmp_path, WIDE + start + ",22,41.5,62.5,82\n")
    np.testing.assert_array_equal([label.joints for label in labels], JOINTS)
    assert len(read(tmp_path, WIDE.replace("walk", "total"))[1]) == 3


def test_an_h5_file_points_to_its_csv(tmp_path):
    with pytest.raises(ValueError, match=r"Give CollectedData\.csv"):
        read(tmp_path, "", "CollectedData.h5")
