"""`PoseTracker` on real labels: its error, its intervals, what it sees, and the labels it needs."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, RepeatedKFold

from posegp import PoseTracker, datasets
from posegp._arrays import thin
from posegp._checks import check_choice
from posegp.datasets import Recording
from posegp.experiments.methods import fit_tracker, run_tasks
from posegp.experiments.report import Report, summarise

DATA = ("mice", "mouse_openfield", "mouse_treadmill", "signers")
FOLDS, REPEATS, LABELS = 5, 3, (10, 20, 50)
FEWEST_GAPS = 5  # for a joint's visibility to be scored
ASL_SCALE, ASL_STEP = 0.5, 4


def mouse_splits(n_rows: int, repeats: int = 1) -> list[tuple[np.ndarray, np.ndarray]]:
    """Random five-fold splits, repeated. The images were picked apart, as in DeepLabCut's test."""
    folds = RepeatedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0)
    return list(folds.split(np.arange(n_rows)))


def attempt(video: Recording, train: Any, test: Any, features: str, seed: int) -> tuple:
    """Fit on some rows; then the joints, spreads and chances of others, each frame on its own."""
    model = PoseTracker(features, smooth=False, random_state=seed)
    fit_tracker(model, video.frames[train], video.joints[train], video.groups[train])
    return *model.predict(video.frames[test], None, True, True), video.joints[test]


def scores(answers: list[tuple], unit: float = 1.0) -> dict[str, float]:
    """The figures of some `attempt`s, pooled."""
    joints, std, visible, truth = map(np.concatenate, zip(*answers, strict=True))
    known = np.isfinite(truth[..., 0])
    inside = np.ma.array((np.abs(joints - truth) <= 1.645 * std).mean(axis=2), mask=~known)
    gappy = np.flatnonzero((~known).sum(axis=0) >= FEWEST_GAPS)
    areas = [roc_auc_score(known[:, j], visible[:, j]) for j in gappy]
    return {
        "error (px)": unit * np.linalg.norm(joints - truth, axis=2)[known].mean(),
        "inside 90% (%)": 100 * inside.mean(),
        "worst joint's (%)": 100 * inside.mean(axis=0).min(),
        "visibility AUC": np.mean(areas) if areas else np.nan,
    }


def run(
    data: str = "mice",
    full: bool = False,
    n_jobs: int | None = None,
    progress: bool = True,
    features: str = "sift",
) -> Report:
    """Cross-validate. `full` repeats it with other splits."""
    check_choice("data", data, DATA)
    if data == "signers":
        return _signers(features, n_jobs, progress)
    names = ("openfield", "treadmill") if data == "mice" else (data.removeprefix("mouse_"),)
    videos, repeats = {name: datasets.load_mice(name) for name in names}, REPEATS if full else 1
    jobs, keys = [], []
    for name, video in videos.items():
        for k, (train, test) in enumerate(mouse_splits(len(video), repeats)):
            sizes = {str(n): train[thin(len(train), n)] for n in LABELS if k < FOLDS}
            for count, rows in (sizes | {"all": train}).items():
                jobs.append((name, partial(attempt, video, rows, test, features, k)))
                keys.append((name, count, k // FOLDS))
    found = pd.DataFrame(keys, columns=["mice", "labels", "repeat"])
    found["answer"] = run_tasks(jobs, len(jobs), n_jobs, progress)
    found["error"] = [scores([answer])["error (px)"] for answer in found["answer"]]
    pooled = found[found["labels"] == "all"].groupby(["mice", "repeat"])["answer"]
    records = [(key[0], *pair) for key, own in pooled for pair in scores(list(own)).items()]
    figures = pd.DataFrame(records, columns=["mice", "figure", "value"])
    tables = {
        "With all the labels": summarise(figures, "mice", "figure", "value"),
        "Error against the number of labels (px)": summarise(
            found[found["repeat"] == 0], "labels", "mice", "error"
        ),
    }
    notes = [
        *(video.credit for video in videos.values()),
        "The first table pools five random folds, and gives the mean ± standard deviation over "
        f"{repeats} such splits. The second gives them over one split's five folds.",
    ]
    return Report(f"Finding joints (real mice, {features} features)", tables, notes)


def _signers(features: str, n_jobs: int | None, progress: bool) -> Report:
    """Leave one signer out."""
    video = datasets.load_asl(scale=ASL_SCALE)[::ASL_STEP]
    splits = list(LeaveOneGroupOut().split(video.frames, groups=video.info["signer"]))
    jobs = [("signers", partial(attempt, video, a, b, features, 0)) for a, b in splits]
    answers = run_tasks(jobs, len(jobs), n_jobs, progress)
    rows = [scores([answer], 1 / ASL_SCALE) for answer in answers]
    table = pd.DataFrame(rows, np.unique(video.info["signer"])).dropna(axis=1)
    table.loc["mean"] = table.mean()
    note = f"Every {ASL_STEP}th frame. Errors are distances from model labels, at 640 x 480."
    title = f"Finding joints (a new signer, {features} features)"
    return Report(title, {"Leave one signer out": table}, [video.credit, note])
