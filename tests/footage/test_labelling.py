import numpy as np
import pytest

from posegp.datasets import read_joints
from posegp.footage.label_file import LabelFile
from posegp.viz.labelling import label_frames
from posegp.viz.widgets import EXPLORERS
from tests.media import counting_frames, write_video
from tests.samples import DEEPLABCUT, WIDE


def test_clicks_are_saved_at_once_in_the_frames_own_pixels(tmp_path):
    video = write_video(tmp_path / "wide.mp4", counting_frames(8, 400, 1600))
    label_frames(video, tmp_path / "joints.csv", ["$^$", "=<b>"], frames=[7, 3, 99])
    explorer = list(EXPLORERS.values())[-1]
    explorer.point(0, 0.25, 0.75)
    assert len(read_joints(tmp_path / "joints.csv")[1]) == 1
    explorer.controls["skip"].box.click()
    explorer.controls["skip"].box.click()
    explorer.point(0, 0.5, 0.5)
    assert not explorer.picture.error
    names, labels = read_joints(tmp_path / "joints.csv")
    assert (names, [(x.clip, x.frame) for x in labels]) == (
        ["$^$", "=<b>"],
        [("wide", 3), ("wide", 7)],
    )
    expected = [[[399.5, 99.5], [np.nan] * 2], [[np.nan] * 2, [799.5, 199.5]]]
    np.testing.assert_array_equal([label.joints for label in labels], expected)


def test_two_editors_keep_each_others_labels_and_the_earlier_ones(tmp_path):
    path = tmp_path / "joints.csv"
    path.write_text(WIDE)
    walk, run = (LabelFile(path, clip, ["r_wrist", "head"]) for clip in ("Walk", "run"))
    run.place(0, 0, 1, 2)
    walk.place(10, 0, 3, 4)
    _, labels = read_joints(path)
    assert [label.frame for label in labels] == [0, 2, 10, 11]
    assert labels[2].joints.tolist() == [[11.5, 21.25], [3, 4]]


@pytest.mark.parametrize("text", [DEEPLABCUT, WIDE.replace("\n", ",notes\n")], ids=range(2))
def test_a_file_that_saving_would_damage_is_refused(tmp_path, text):
    (tmp_path / "joints.csv").write_text(text)
    with pytest.raises(ValueError, match="label into a new file"):
        LabelFile(tmp_path / "joints.csv", "walk", ["head", "r_wrist"])
