"""Fergie and Galata's sign-language experiment: Tables 1 and 2, and the prediction times."""

import os
from dataclasses import replace

import numpy as np

from posegp import datasets, studio
from posegp.experiments.cache import cached_features
from posegp.experiments.comparison import (
    GATE,
    INVERSE,
    NEIGHBOURS,
    OTHERS,
    Case,
    compare,
    describe,
    score_table,
    shared_tables,
)
from posegp.experiments.methods import BASELINES, nearest_rows
from posegp.experiments.report import Report
from posegp.features import SiftGrid

CHUNK, TRAIN_CHUNKS, TEST_CHUNKS = 400, 10, 4
QUICK_STEP = 5  # the quick size keeps one frame in this many
ASL_SCALE = 0.3
TABLE_1 = {"published HMAX": (13.64, 8.73), "published SIFT": (27.86, 8.90)}
TABLE_2 = {"published HMAX": (9.09, 8.73), "published SIFT": (10.67, 8.90)}
SECONDS = {"published, 1,600 frames": (38 * 60.0, 5 * 60.0)}


def load(data: str | os.PathLike[str] = "generated", full: bool = False) -> list[Case]:
    """The video and its splits: "generated", "asl", or the path of a BBC Pose folder.

    "asl" gives two cases, without and then with the television panel. The others give one.
    """
    seeds, step = (range(5), 1) if full else (range(1), QUICK_STEP)
    if data == "asl":
        cases = []
        for label, television in (("plain", False), ("TV", True)):
            video = datasets.load_asl(television, ASL_SCALE)
            orders = seeds if full else [None]
            splits = [datasets.split_by_clip(video.groups, random_state=k) for k in orders]
            cases.append(Case(label, video, splits, unit=1 / ASL_SCALE))
        return cases
    if data == "generated":
        video, unit = studio.sign_scene(step=step), 1.0
    elif os.path.isdir(data):
        video, unit = datasets.load_bbc_pose(data, scale=0.5)[::step], 2.0
    else:
        raise ValueError(f'data must be "generated", "asl" or a BBC Pose folder; got "{data}".')
    # A shorter video keeps the number of chunks, and shortens them.
    size = max(min(CHUNK // step, len(video) // (TRAIN_CHUNKS + TEST_CHUNKS)), 1)
    video = replace(video, groups=np.arange(len(video)) // size)
    splits = [
        datasets.split_by_chunk(len(video), size, TRAIN_CHUNKS, TEST_CHUNKS, k) for k in seeds
    ]
    return [Case("", video, splits, unit=unit)]


def run(
    data: str | os.PathLike[str] = "generated",
    full: bool = False,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Report:
    """Run the experiment. `full` uses every frame and five random splits."""
    cases = load(data, full)
    scores, outcomes = compare(cases, ("HMAX", "SIFT"), n_jobs, progress)
    tables = {
        "Table 1. Two ways to weight all the experts: mean joint error (px)": score_table(
            scores, [INVERSE, GATE, *BASELINES], published=TABLE_1
        ),
        "Table 2. The gate against neighbours and other models: mean joint error (px)": score_table(
            scores, [NEIGHBOURS, GATE, *OTHERS], published=TABLE_2
        ),
        "Time to predict the test frames from their features (s, one thread)": score_table(
            scores, [NEIGHBOURS, GATE], "seconds", SECONDS
        ),
    }
    shown = cases[-1]
    train, test = (shown.recording[rows] for rows in shown.splits[0])
    notes = [
        shown.recording.credit,
        describe(replace(shown, label="")),
        "The published columns are from the paper's own footage, in its pixels: compare the order "
        "of the rows with ours, not their sizes.",
        "PoseTracker makes its own features from the frames, and uses their order in time.",
    ]
    if data == "asl":
        notes.append("Errors are distances from model labels, in the 640 x 480 video's pixels.")
    arrays = {
        "train": train,
        "test": test,
        "unit": shown.unit,
        "scores": scores,
        "outcomes": outcomes[shown.column("SIFT")],
        "neighbours": nearest_rows(*cached_features(SiftGrid(), train.frames, test.frames), 5),
    }
    name = data if data in ("generated", "asl") else "BBC Pose"
    return Report(f"Sign language ({name} video)", tables | shared_tables(scores), notes, arrays)
