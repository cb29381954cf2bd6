"""Fergie and Galata's HumanEva experiment: 3D pose from one camera (Table 3)."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from posegp import datasets, studio
from posegp.datasets import Recording
from posegp.datasets.splits import Split
from posegp.experiments.cache import cached_features
from posegp.experiments.comparison import (
    GATE,
    NEIGHBOURS,
    OTHERS,
    UNCROPPED,
    Case,
    compare,
    describe,
    score_table,
    shared_tables,
)
from posegp.experiments.methods import error, ridge
from posegp.experiments.report import Report, summarise
from posegp.features import HMAX

CHUNK = 200
HELD_OUT = 5 / 24
QUICK_STEP = 5  # the quick size keeps one frame in this many
PAPER, UNSEEN = "paper's split", "unseen moments"
TABLE_3 = {"published": (58.37, 53.65)}
_TAKES = {"Walking": 3, "Box": 3, "Jog": 2}  # through three cameras: 24 chunks, 4,800 frames
_CMU = {
    "walking": ["02_01", "07_01", "16_15", "16_21", *(f"35_0{k}" for k in range(1, 9))],
    "jogging": ["35_17", *(f"35_{k}" for k in range(19, 27))],
    "boxing": ["13_17"],
}


def _cmu(fps: float) -> Recording:
    """CMU's trials in the studio. Long ones are cut into takes of five seconds."""
    rng, takes = np.random.default_rng(0), []
    for action, trials in _CMU.items():
        for motion in map(studio.retarget, datasets.load_cmu(trials, fps=fps).values()):
            count = max(round(len(motion.positions) / fps / 5), 1)
            for part in np.array_split(motion.positions, count):
                # The walks all follow one line: send each through the room's middle, any way.
                centred = replace(motion, positions=part - part[:, 0].mean(axis=0) * [1, 0, 1])
                takes.append((action, studio.place(centred, rng.uniform(0, 360))))
    credit = f"Generated pictures of captured motion. {datasets.downloads.CREDITS['cmu']}"
    return replace(studio.humaneva_scene(takes), credit=credit)


def _licensed(folder: str | os.PathLike[str], step: int) -> Recording:
    """Subject 1 of HumanEva-I, cropped and cut into takes like the generated video."""
    whole = datasets.load_humaneva(folder, actions=list(_TAKES), scale=0.375, step=step)
    moment, action = whole.info["moment"], whole.info["action"]
    takes = []
    for name, count in _TAKES.items():
        takes += np.array_split(np.unique(moment[action == name])[: count * CHUNK // step], count)
    clips: list[Recording] = []
    for take, moments in enumerate(takes):
        for camera in pd.unique(whole.info["camera"]):
            clip = whole[np.isin(moment, moments) & (whole.info["camera"] == camera)]
            if n := len(clip):
                frames, pixels = studio.crop_loosely(
                    clip.frames, clip.info["pixels"], clip.fps, 96, len(clips)
                )
                info = clip.info | {"take": np.full(n, take), "pixels": pixels}
                clips.append(replace(clip, frames=frames, groups=np.full(n, len(clips)), info=info))
    return studio.concatenate(clips)


def hold_out(labels: np.ndarray, random_state: int) -> Split:
    """Test on the rows of 5 in 24 of the labels, drawn at random, and train on the rest."""
    names = np.random.default_rng(random_state).permutation(np.unique(labels))
    tested = np.isin(labels, names[: max(round(HELD_OUT * len(names)), 1)])
    return np.flatnonzero(~tested), np.flatnonzero(tested)


def load(data: str | os.PathLike[str] = "generated", full: bool = False) -> list[Case]:
    """The video, "generated", "cmu" or from a HumanEva-I folder, split in two ways.

    The paper's way holds out chunks, so a test moment is usually in training too, seen by another
    camera. The second way holds a take out of all the cameras.
    """
    seeds, step = (range(5), 1) if full else (range(1), QUICK_STEP)
    if data == "generated":
        video = studio.humaneva_scene(step=step)
    elif data == "cmu":
        video = _cmu(10 if full else 6)
    elif os.path.isdir(data):
        video = _licensed(data, step)
    else:
        raise ValueError(f'data must be "generated", "cmu" or a HumanEva-I folder; got "{data}".')
    return [
        Case(label, video, [hold_out(clips, k) for k in seeds], clips)
        for label, clips in ((PAPER, video.groups), (UNSEEN, video.info["take"]))
    ]


def leak(case: Case) -> pd.DataFrame:
    """What the other cameras' view of a test moment is worth to ridge regression, in millimetres.

    The two splits test different frames, so their difference does not say. Here each test chunk is
    predicted twice from equally many frames: without the other views of its own take, and then
    without frames from other takes of its action.
    """
    records = []
    for split in case.splits:
        train, test = (case.recording[rows] for rows in split)
        X, X_new = cached_features(HMAX(), train.frames, test.frames)
        errors: dict[str, list[float]] = {"unseen": [], "seen by other cameras": []}
        for chunk in (test.groups == group for group in np.unique(test.groups)):
            own = train.info["take"] == test.info["take"][chunk][0]
            alike = train.info["action"] == test.info["action"][chunk][0]
            others = np.argsort(2 * own + ~alike, kind="stable")[: own.sum()]
            for found, dropped in zip(errors.values(), (own, others), strict=True):
                rest = np.delete(np.arange(len(X)), dropped)
                joints = ridge(X[rest], train.joints[rest], train.groups[rest], X_new[chunk])
                found.append(error(joints, test.joints[chunk]))
        records += [(moment, "ridge", np.mean(found)) for moment, found in errors.items()]
    scores = pd.DataFrame(records, columns=["moment", "method", "error"])
    return summarise(scores, "moment", "method", "error")


def run(
    data: str | os.PathLike[str] = "generated",
    full: bool = False,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Report:
    """Run the experiment. `full` uses every frame and five random splits."""
    cases = load(data, full)
    scores, outcomes = compare(cases, ("HMAX",), n_jobs, progress)
    table = score_table(scores, [NEIGHBOURS, GATE, *OTHERS, UNCROPPED], published=TABLE_3)
    tables = {
        "Table 3. 3D pose from one camera: mean joint error (mm)": table,
        "The leak. The same test frames, from equally many training frames (mm)": leak(cases[0]),
    }
    video = cases[0].recording
    notes = [
        video.credit,
        *map(describe, cases),
        "In the paper's split, a test moment is usually in training too, through another camera. "
        "Unseen moments are held out of all the cameras.",
        "Frames are cropped to a loose, drifting box round the true joints. Errors are averaged "
        "over 15 joints, among them the pelvis, whose error is always zero.",
        "PoseTracker's crop keys on the figure's colours. The row without it is the fairer one.",
        "The published column is from the licensed video, which makes it no yardstick for other "
        "data. PoseTracker makes its own features, and uses the frames' order in time.",
    ]
    if video.n_invalid:
        notes.append(f"{video.n_invalid:,} frames without valid motion capture were left out.")
    arrays = {
        "train": video[cases[0].splits[0][0]],
        "test": video[cases[0].splits[0][1]],
        "scores": scores,
        "outcomes": outcomes[cases[0].column("HMAX")],
    }
    name = data if data in ("generated", "cmu") else "HumanEva-I"
    return Report(f"HumanEva ({name} data)", tables | shared_tables(scores), notes, arrays)
