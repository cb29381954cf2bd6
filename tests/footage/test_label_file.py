"""The labeller's file: it opens what training reads, and a click changes only its own cells."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from posegp.datasets import read_joints
from posegp.footage.label_file import LabelFile
from posegp.footage.labelled import labelled_frames
from tests.media import counting_frames, numbers_of, write_folder, write_video
from tests.samples import DEEPLABCUT, WIDE

SPREAD = "scorer,,,me,me\nbodyparts,,,head,head\ncoords,,,x,y\n"
HEAD = "clip,frame,head_x,head_y\n"

# Each file, with {} for the cells of walk's head in frame 10; those cells before; and after.
FILES = {
    "plain": (HEAD + "run,10,1,2\nwalk,10,{}\nwalk,2,1.23456789,2.000\n", "5,6", "7.5,8"),
    "to do": (HEAD + "walk,10,{}\nwalk,25,,\n\nTake 1 is out of focus\n", ",", "7.5,8"),
    "empty clip": (HEAD + ",3,5,6\nwalk,10,{}\n", "5,6", "7.5,8"),
    "no clip": ("frame,head_x,head_y\n10,{}", "NA,NA", "7.5,8"),
    "notes": ('frame,note,head_x,head_y\n3,"a,\nb ""c""",1,2\n10, =x ,{}\n', "5,6", "7.5,8"),
    "index": (",clip,frame,head_x,head_y,tail_x,tail_y\n0,Walk,10.0,{},3,4\n", "5,6", "7.5,8"),
    "excel": ("\ufeffMice\r\n\r\nFrame;HEAD X;HEAD Y\r\n10;{}\r\n;;\r\n", "5,25;6", "7,5;8"),
    "tabs": ("frame\thead_x\thead_y\r3\t1\t2\r10\t{}\r", "-1\t-1", "7.5\t8"),
    "total": (HEAD + "walk,10,{}\nTotal,,5,6\n", "5,6", "7.5,8"),
    "deeplabcut": (DEEPLABCUT.replace("11.5,21.25", "{}"), "11.5,21.25", "7.5,8"),
    "three columns": (SPREAD + "labeled-data,walk,img010.png,{}\n", ",", "7.5,8"),
    "lightning": ("bodyparts,head,head,head\ncoords,x,y,visible\n10,{}\n", "5,6,0", "7.5,8,2"),
    "predictions": (
        "clip,frame,head_x,head_y,head_x_std,head_y_std,time,head_likelihood\nwalk,10,{}\n",
        "5,6,1.5,2.5,0.3,0.9000",
        "7.5,8,0,0,0.3,1",
    ),
}


@pytest.fixture
def walk(tmp_path):
    return write_video(tmp_path / "walk.mkv", counting_frames(30), "ffv1")


def written(folder, text):
    (folder / "joints.csv").write_bytes(text.encode())
    return folder / "joints.csv"


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize(("text", "before", "after"), FILES.values(), ids=list(FILES))
def test_a_click_changes_only_its_cells_and_can_be_taken_back(tmp_path, walk, text, before, after):
    path = written(tmp_path, text.format(before))
    path.chmod(0o600)
    mode, file = path.stat().st_mode, LabelFile(path, walk, "head")
    revert = file.place(10, 0, 7.5, 8)
    assert (path.read_bytes().decode(), path.stat().st_mode) == (text.format(after), mode)
    assert LabelFile(path, walk, "head").joints(10).tolist() == [[7.5, 8]]
    revert()
    assert path.read_bytes().decode() == text.format(before)


@pytest.mark.filterwarnings("ignore:.*(Left out|not there)")
@pytest.mark.parametrize(("text", "before", "_"), FILES.values(), ids=list(FILES))
def test_a_new_joint_in_a_new_frame_reaches_training(tmp_path, walk, text, before, _):
    path = written(tmp_path, text.format(before))
    file = LabelFile(path, walk, ["head", "=鼻, tip"])
    old = [file.joints(frame) for frame in range(30)]
    assert path.read_bytes().decode() == text.format(before)
    file.place(7, 1, 30.5, 20)
    old[7][1] = 30.5, 20
    np.testing.assert_array_equal([file.joints(frame) for frame in range(30)], old)
    data = labelled_frames(walk, path)
    joint = [name.replace("_", " ") for name in data.names].index("=鼻, tip")
    assert data.joints[numbers_of(data.frames()).index(7), joint].tolist() == [30.5, 20]
    assert "'=鼻" in path.read_text("utf-8")  # a spreadsheet shows it, and does not run it


def test_a_new_row_goes_among_its_clips_own_and_moves_no_other(tmp_path):
    path = written(tmp_path, HEAD + "b,9,1,1\na,25,,\n\nTake 1 is out of focus")
    for clip, frame in [("c", 7), ("A", 3), ("a", 30)]:
        LabelFile(path, clip).place(frame, 0, 1, 2)
    assert path.read_text().splitlines()[1:] == [
        *("b,9,1,1", "a,3,1,2", "a,25,,", "a,30,1,2", "c,7,1,2"),
        *("", "Take 1 is out of focus"),
    ]


def test_clips_of_one_name_in_two_folders_stay_apart(tmp_path):
    videos = [write_video(tmp_path / f"cam{c}/video.mkv", counting_frames(5), "ffv1") for c in "AB"]
    path = tmp_path / "labels/joints.csv"
    for number, video in enumerate(videos):
        file = LabelFile(path, video, "nose")
        assert np.isnan(file.joints(3)).all()
        file.place(3, 0, 10 + number, 20)
    both = labelled_frames(videos, path)
    assert both.where == [("camA/video", 3), ("camB/video", 3)]
    assert both.joints[:, 0, 0].tolist() == [10, 11]
    with pytest.warns(UserWarning, match="camA/video.mkv"):
        assert labelled_frames(videos[1], path).joints.tolist() == [[[11, 20]]]


def test_a_projects_images_are_named_as_its_other_rows_are(tmp_path):
    folder = write_folder(tmp_path / "labeled-data/walk", [4, 9, 20])
    path = written(
        folder, SPREAD + "labeled-data,walk,img009.png,1,2\nlabeled-data,walk,gone.png,,"
    )
    LabelFile(path, folder).place(2, 0, 30, 40)
    assert path.read_text().splitlines()[4] == "labeled-data,walk,img020.png,30,40"


def test_a_cropped_project_gets_clicks_in_its_crop_and_new_frames_whole(tmp_path, walk):
    (folder := tmp_path / "labeled-data/walk").mkdir(parents=True)
    Image.fromarray(counting_frames(10, 20, 30)[9]).save(folder / "img009.png")
    (tmp_path / "config.yaml").write_text("video_sets:\n  walk.mkv:\n    crop: 10, 40, 5, 25")
    path = written(folder, SPREAD + "labeled-data,walk,img009.png,,\n")
    file = LabelFile(path, walk)
    file.place(9, 0, 13, 9)
    file.place(12, 0, 13, 9)
    assert path.read_text().splitlines()[3:] == [
        "labeled-data,walk,img009.png,3,4",
        "labeled-data,walk,img012.png,13,9",
    ]
    assert numbers_of([np.array(Image.open(folder / "img012.png"))]) == [12]
    assert labelled_frames(walk, path).joints.tolist() == [[[13, 9]]] * 2


def test_two_processes_lose_no_click(tmp_path):
    code = (
        "import sys; from posegp.footage.label_file import LabelFile\n"
        "file = LabelFile(sys.argv[1], 'walk', sys.argv[2]); print(flush=True); input()\n"
        "for frame in range(40): file.place(frame, 0, frame, 2)"
    )
    path, pipes = tmp_path / "joints.csv", {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    runs = [subprocess.Popen([sys.executable, "-c", code, path, name], **pipes) for name in "ab"]
    assert [run.stdout.readline().strip() for run in runs] == [b"", b""]
    for run in runs:
        run.stdin.write(b"\n")
        run.stdin.flush()
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert [x.joints.tolist() for x in read_joints(path)[1]] == [[[n, 2]] * 2 for n in range(40)]


@pytest.mark.parametrize(
    ("name", "text", "names", "message"),
    [
        ("a.csv", "", None, "no joints yet"),
        ("a.csv", "", ["nose", "Nose"], "a name of its own"),
        ("a.csv", "frame,a_x,a_y,a_z\n", None, "3D joints"),
        ("a.csv", "shopping,list\n", "nose", "no header row"),
        ("a.csv", WIDE + "walk,2,1,1,1,1\n", None, "row 5: frame 2 is a duplicate"),
        ("a.json", "", "nose", "edits CSV files"),
        ("runDLC_resnet.csv", "frame,a_x,a_y\n3,1,1\n", None, "would not be read as frame 3"),
        ("a.csv", SPREAD + "labeled-data,run,img003.png,1,2\n", None, "none is from walk"),
    ],
)
def test_what_cannot_be_saved_is_refused_and_left_alone(tmp_path, walk, name, text, names, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        LabelFile(path, walk, names).place(3, 0, 5, 5)
    assert path.read_text() == text
