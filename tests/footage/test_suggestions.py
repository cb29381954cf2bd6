import numpy as np
import pytest

from posegp.cli import main
from posegp.footage import suggest_frames
from posegp.footage.suggestions import Shortlist
from tests.media import write_video


@pytest.fixture
def clip(tmp_path):
    """Blank frames, a long rest, and then two brief poses."""
    frames = np.zeros((60, 48, 64, 3), np.uint8)
    for rows, left in [(slice(5, 54), 0), (slice(54, 57), 20), (slice(57, 60), 40)]:
        frames[rows, 10:30, left : left + 20] = 255
    return write_video(tmp_path / "walk.mkv", frames, "ffv1")


def poses(frames):
    return np.digitize(frames, [5, 54, 57]).tolist()


def test_first_frames_show_each_pose_once_and_are_never_blank(clip, capsys):
    main(["suggest", str(clip)])
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert {name for name, _ in rows} == {"walk"}
    assert poses([int(frame) for _, frame in rows]) == [1, 2, 3]
    assert poses(suggest_frames(clip, 1)["frame"]) == [1]


def test_later_frames_are_unlike_the_labelled_ones(clip, tmp_path):
    (labels := tmp_path / "a.csv").write_text("clip,frame,a_x,a_y\nwalk,9,5,5\nrun,55,5,5\n")
    assert poses(suggest_frames(clip, joints=labels)["frame"]) == [2, 3]
    labels.write_text("clip,frame,a_x,a_y\nrun,55,5,5\n")
    assert poses(suggest_frames(clip, joints=labels)["frame"]) == [1, 2, 3]
    labels.write_text("clip,frame,a_x,a_y\nwalk,55,,\n")
    assert poses(suggest_frames(clip, joints=labels)["frame"]) == [1, 2, 3]


@pytest.mark.filterwarnings("ignore:Left out these")
def test_a_projects_own_labels_count(clip, tmp_path):
    (folder := tmp_path / "labeled-data/walk").mkdir(parents=True)
    assert poses(suggest_frames(tmp_path)["frame"]) == [1, 2, 3]
    (folder / "CollectedData_me.csv").write_text("bodyparts,a,a\ncoords,x,y\n58,5,5\n")
    assert poses(suggest_frames(tmp_path)["frame"]) == [1, 2]


def test_a_broken_clip_is_named_and_left_out(clip, tmp_path):
    (broken := tmp_path / "run.mp4").write_bytes(b"oops")
    with pytest.warns(UserWarning, match=r"run\.mp4"):
        assert len(suggest_frames([clip, broken])) == 3
    with pytest.raises(ValueError, match=r"run\.mp4"):
        suggest_frames(broken)


def test_the_shortlist_holds_the_highest_separate_peaks():
    shortlist, t = Shortlist(2), np.arange(200)
    doubt = sum(
        height * np.exp(-(((t - at) / 3) ** 2)) for at, height in [(30, 2), (90, 1), (150, 3)]
    )
    for frame in t:
        shortlist.offer("clip", frame, doubt[frame])
    assert shortlist.table()["frame"].tolist() == [150, 30]
