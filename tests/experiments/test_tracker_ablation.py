from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from posegp import EnsembleGPRegressor, PoseTracker, studio
from posegp.experiments import tracker
from posegp.features import SiftGrid
from posegp.viz.output import render
from posegp.viz.tracker import figures


@pytest.mark.parametrize(
    ("model", "steps"),
    [(PoseTracker(), tracker.TRACKER_STEPS), (EnsembleGPRegressor(), tracker.ENSEMBLE_STEPS)],
)
def test_each_step_turns_on_one_default_setting(model, steps):
    offs = list(tracker.ladder(steps).values())
    assert [len(off) for off in offs] == list(range(len(steps), -1, -1))
    assert all(model.get_params()[name] for name in offs[0])


def test_an_honest_forecast_lies_on_the_diagonal():
    ranks = ndtr(np.random.default_rng(0).normal(size=20_000))
    np.testing.assert_allclose(tracker._cover(ranks), 100 * tracker.LEVELS, atol=1)


def test_the_report_holds_each_models_own_errors(monkeypatch):
    video = studio.sign_scene(1600, step=80)
    video = replace(video, joints=video.joints[:, 2:5])
    tasks = [tracker.Task(name, video[:15], video[15:], SiftGrid(), 2.0) for name in "ab"]
    monkeypatch.setattr(tracker, "load", lambda data, seed: tasks)
    report = tracker.run("asl", progress=False)

    model = PoseTracker().fit(video.frames[:15], video.joints[:15], video.groups[:15])
    errors = model.predict(video.frames[15:], video.groups[15:]) - video.joints[15:]
    table = report.table("The tracker")
    assert list(table.index) == ["one GP", *tracker.TRACKER_STEPS, "+ time"]
    assert table.loc["+ time", "a"] == pytest.approx(2 * np.linalg.norm(errors, axis=2).mean())
    assert len([render(figure) for figure in figures(report).values()]) == 3
