"""The motion experiment's splits and measures, and its tables on a small part of the data."""

import numpy as np
import pytest

from posegp.experiments import motion
from posegp.viz.motion import figures
from tests.numeric import assert_close


def test_the_measures_on_known_answers():
    takes, time = motion.load_takes(), np.arange(200.0)[:, None]
    assert motion.bone_error(1.07 * takes.X, takes) == pytest.approx(7)
    wave = np.sin(2 * np.pi * time / 25 + 0.1) * [1, 3]
    assert motion.stride_time(wave, wave[:40]) == pytest.approx(25)
    assert_close(motion.spline(np.where(abs(time - 50) < 9, np.nan, time**3)), time**3)


@pytest.mark.parametrize("angles", [False, True])
def test_cmu_takes_are_held_out_and_lose_the_right_columns(real_data, angles):
    takes = motion.load_takes("cmu", 1, angles)
    assert len(set(takes.groups)) == 15 and not set(takes.groups) & set(motion.HELD_OUT[1])
    assert takes.X.shape[1] == 3 * len(takes.names) and len(takes.tests[0]) == 107
    leg, body = (motion.lost_columns(takes.names, case)[::3] for case in motion.CASES[:2])
    names = np.array(takes.names)
    assert names[leg].tolist() == ["RightUpLeg", "RightLeg", "RightFoot", "RightToeBase"]
    assert {"Head", "LeftHand"} < set(names[body]) and not (leg & body).any() and not body[0]


def test_the_tables(monkeypatch):
    takes = motion.load_takes()
    rows = np.isin(takes.groups, ["walk 0", "walk 1", "run 0", "run 1"])
    small = takes._replace(X=takes.X[rows], groups=takes.groups[rows])
    monkeypatch.setattr(motion, "load_takes", lambda *_: small)
    report = motion.run(progress=False)
    errors = report.table("Filling gaps")
    assert (errors.loc["GPLVM with dynamics"] < errors.max() / 2).all()
    assert report.table("New motion").loc["sampled walk", "worst pace error (%)"] < 15
    assert "generated" in str(report) and len(figures(report)["Filling gaps"].axes) == 3
