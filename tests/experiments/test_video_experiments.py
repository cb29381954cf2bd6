from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from posegp import LocalGPRegressor, datasets, studio
from posegp.experiments import comparison, humaneva, sign_language
from posegp.experiments.methods import BASELINES
from posegp.viz import humaneva as humaneva_pictures
from posegp.viz import sign_language as sign_pictures
from posegp.viz.output import render
from tests.numeric import assert_close


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("POSEGP_CACHE", str(tmp_path / "cache"))


def test_the_papers_three_rows_use_the_same_experts():
    rng = np.random.default_rng(0)
    joints = rng.normal(size=(90, 2, 2))
    X = joints.reshape(90, 4) + 0.1 * rng.normal(size=(90, 4))
    inverse, neighbours, gate = comparison.paper_models(X, joints, np.arange(90) // 15).values()
    for ours, theirs in zip(gate.experts_, neighbours.experts_, strict=True):
        np.testing.assert_array_equal(ours.rows, theirs.rows)
        assert_close(ours.kernel.theta, theirs.kernel.theta)
    refitted = LocalGPRegressor(expert_size=30, gate="inverse_variance").fit(
        X, joints.reshape(90, 4)
    )
    assert_close(inverse.predict(X), refitted.predict(X))
    assert gate.gate_ is not None


def test_ratios_use_the_baseline_that_is_best_on_average():
    methods = [comparison.NEIGHBOURS, comparison.GATE, *comparison.OTHERS]
    special = {("ridge", 0): 2, ("ridge", 1): 4, ("k-NN", 0): 1, ("k-NN", 1): 9}
    scores = pd.DataFrame(
        [("A", k, m, special.get((m, k), 8.0), 90.0) for k in (0, 1) for m in methods],
        columns=["column", "split", "method", "error", "cover"],
    )
    ratios, _ = comparison.shared_tables(scores).values()
    assert ratios.loc["ensemble / best baseline", "A"] == (8 / 2 + 8 / 4) / 2


def test_sign_language_runs_from_a_bbc_pose_folder(tmp_path):
    video = studio.sign_scene(2800, step=40, shape=(96, 128))
    (tmp_path / "1").mkdir()
    for number in range(5 * len(video)):
        cv2.imwrite(str(tmp_path / f"1/{number + 1}.jpg"), video.frames[number // 5, ..., ::-1])
    joints = 1 + np.repeat(video.joints[:, [0, 3, 6, 2, 5, 1, 4]], 5, axis=0).T
    entry = {"train_frames": [np.arange(5 * len(video)) + 1.0], "train_joints": joints}
    savemat(tmp_path / "bbcpose.mat", {"bbcpose": entry})

    report = sign_language.run(tmp_path, progress=False)
    train, test = report.arrays["train"], report.arrays["test"]
    assert (len(train), len(test)) == (50, 20)
    assert not set(train.groups) & set(test.groups)
    table = report.table("Table 2")
    assert list(table) == ["HMAX", "SIFT", "published HMAX", "published SIFT"]
    assert table["published SIFT"].dropna().to_dict() == {
        "Urtasun and Darrell": 10.67,
        "logistic gate": 8.90,
    }
    # Errors are in the pixels of the folder's images, which were halved on loading.
    guess = video.joints[train.info["frame"] // 5].mean(axis=0)
    expected = np.linalg.norm(video.joints[test.info["frame"] // 5] - guess, axis=2).mean()
    assert table.loc["mean pose", "SIFT"] == pytest.approx(expected)
    assert table[["HMAX", "SIFT"]].notna().all(axis=None)
    assert "BBC Pose" in str(report)
    assert len([render(fig) for fig in sign_pictures.figures(report).values()]) == 3


def test_humaneva_runs_and_only_the_papers_split_leaks(monkeypatch):
    monkeypatch.setattr(humaneva, "QUICK_STEP", 50)
    paper, unseen = humaneva.load()
    for case, leaks in ((paper, True), (unseen, False)):
        train, test = (case.recording[rows] for rows in case.splits[0])
        assert not set(train.groups) & set(test.groups)
        assert bool(set(train.info["take"]) & set(test.info["take"])) == leaks
    assert [len(rows) for rows in paper.splits[0]] == [19 * 4, 5 * 4]

    report = humaneva.run(progress=False)
    table = report.table("Table 3")
    assert {*BASELINES, "ensemble", "PoseTracker"} < set(table.index)
    assert table.drop(columns="published").notna().all(axis=None)
    assert "generated" in report.title
    assert len([render(fig) for fig in humaneva_pictures.figures(report).values()]) == 3


def test_the_leak_shows_when_all_cameras_see_the_same(monkeypatch):
    take, camera, moment = (axis.ravel() for axis in np.indices((6, 3, 10)))
    rng = np.random.default_rng(0)
    X, joints = (rng.normal(size=(6, 10, *shape))[take, moment] for shape in ((100,), (2, 3)))
    info = {"take": take, "action": np.zeros(180)}
    video = datasets.Recording(X, joints, 3 * take + camera, [], [], "mm", "", info=info)
    monkeypatch.setattr(humaneva, "cached_features", lambda _, train, test: (train, test))
    split = np.arange(10, 180), np.arange(10)
    unseen, seen = humaneva.leak(comparison.Case("", video, [split]))["ridge"]
    assert seen < 0.2 * unseen


def test_a_humaneva_folder_is_cut_to_the_papers_size(tmp_path, monkeypatch):
    action, camera, moment = np.meshgrid(range(3), range(3), range(130), indexing="ij")
    n = moment.size
    info = {
        "action": np.array(["Walking", "Box", "Jog"])[action.ravel()],
        "camera": camera.ravel(),
        "moment": (1000 * action + moment).ravel(),
        "pixels": np.tile([[10.0, 5], [12, 25]], (n, 1, 1)),
    }
    loaded = replace(
        studio.silhouettes(studio.signing(n), size=30), info=info, n_invalid=7, fps=12.0
    )
    monkeypatch.setattr(datasets, "load_humaneva", lambda *_, **__: loaded)
    video = humaneva.load(tmp_path)[0].recording
    assert np.bincount(video.groups).tolist() == [200 // humaneva.QUICK_STEP] * 24
    assert pd.Series(video.info["take"]).groupby(video.info["moment"]).nunique().max() == 1
    assert (video.frames.shape[1:], video.n_invalid) == ((96, 96), 7)


@pytest.mark.parametrize("experiment", [sign_language, humaneva])
def test_unknown_data_is_refused(experiment):
    with pytest.raises(ValueError, match=r"data must be .* got \"nowhere\""):
        experiment.run("nowhere")


@pytest.mark.usefixtures("real_data")
def test_with_a_television_the_gate_has_at_most_six_tenths_of_the_error_of_one_neighbour():
    case = sign_language.load("asl")[1]
    train, test = (case.recording[rows] for rows in case.splits[0])
    assert set(test.groups) == {"brother", "learn", "please", "student", "yes"}
    X, X_new = comparison.cached_features(comparison.SiftGrid(), train.frames, test.frames)
    gate = comparison.paper_models(X, train.joints, train.groups)[comparison.GATE].predict(X_new)
    copied = BASELINES["1-NN"](X, train.joints, None, X_new)
    assert comparison.error(gate, test.joints) <= 0.6 * comparison.error(copied, test.joints)
