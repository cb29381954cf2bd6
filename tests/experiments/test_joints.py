import numpy as np
import pytest

from posegp import datasets
from posegp.experiments import joints
from posegp.viz.joints import figures


def test_scores_by_hand():
    truth = np.zeros((10, 2, 2))
    truth[:5, 1] = np.nan
    found, std = np.tile([[3.0, 4], [0, 1]], (10, 1, 1)), np.full((10, 2, 2), 2.0)
    visible = np.tile([[0.1], [0.2], [0.3], [0.4], [0.9], [0.5], [0.6], [0.7], [0.8], [1]], 2)
    figures = joints.scores([(found, std, visible, truth)], unit=3)
    assert list(figures.values()) == pytest.approx([11, 200 / 3, 50, 21 / 25])


def test_every_image_is_tested_once_and_never_trained_on(real_data, monkeypatch):
    calls = []

    def five_off(video, train, test, features, seed):
        calls.append((len(train), list(test), set(train) & set(test)))
        truth = video.joints[test]
        return truth + np.array([3, 4]), 1 + 0 * truth, np.ones(truth.shape[:2]), truth

    monkeypatch.setattr(joints, "attempt", five_off)
    report = joints.run("mouse_openfield", n_jobs=1, progress=False)
    assert [size for size, *_ in calls[:4]] == [10, 20, 50, 92]
    assert sorted(row for _, test, _ in calls[3::4] for row in test) == list(range(116))
    assert not any(shared for *_, shared in calls)
    assert report.table("With all").at["openfield", "error (px)"] == pytest.approx(5)
    assert len(figures(report)) == 1


@pytest.mark.parametrize(("name", "shape"), [("openfield", (116, 4)), ("treadmill", (90, 17))])
def test_the_mice_load_with_their_credit(real_data, name, shape):
    mice = datasets.load_mice(name)
    assert mice.joints.shape == (*shape, 2)
    assert len(mice.frames) == shape[0]
    assert "labelled by hand" in mice.credit
