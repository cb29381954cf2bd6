"""PoseTracker and DeepLabCut 3 on one split of the open-field mouse: error against processor time.

DeepLabCut needs an environment of its own. Name that one's Python in DEEPLABCUT_PYTHON.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

from posegp import PoseTracker, datasets, viz
from posegp.experiments.joints import mouse_splits

EPOCHS = int(os.environ.get("DEEPLABCUT_EPOCHS", "6"))
COLUMNS = "method", "training (s)", "a frame (ms)", "error (px)"


def deeplabcut(train: np.ndarray, test: np.ndarray) -> list:
    """For every second epoch: the seconds so far, the seconds for a frame, and the test joints."""
    with tempfile.TemporaryDirectory() as name:
        project, job, answer = (Path(name, part) for part in ("project", "job", "answer"))
        shutil.copytree(datasets.data_folder() / "mouse_openfield", project)
        job.write_text(json.dumps([train.tolist(), test.tolist(), EPOCHS]))
        script = Path(__file__).with_name("peer_deeplabcut.py")
        command = [os.environ["DEEPLABCUT_PYTHON"], script, project, job, answer]
        subprocess.run(command, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
        return json.loads(answer.read_text())


def run() -> Iterator[dict]:
    mice = datasets.load_mice("openfield")
    train, test = mouse_splits(len(mice))[0]

    def row(method: str, training: float, frame: float, joints: np.ndarray) -> dict:
        error = np.linalg.norm(joints - mice.joints[test], axis=2).mean()
        return dict(zip(COLUMNS, (method, training, 1000 * frame, error), strict=True))

    for features in ("sift", "pretrained"):
        start = process_time()
        model = PoseTracker(features).fit(mice.frames[train], mice.joints[train])
        fitted = process_time()
        joints = model.predict(mice.frames[test])
        each = (process_time() - fitted) / len(test)
        yield row(f"PoseTracker, {features}", fitted - start, each, joints)
    if "DEEPLABCUT_PYTHON" in os.environ:
        yield from (row("DeepLabCut", *snapshot) for snapshot in deeplabcut(train, test))


def plot(table: pd.DataFrame, path: Path) -> None:
    fig, ax = viz.figure(width=6, height=3.4)
    for method, own in table.groupby("method", sort=False):
        ax.loglog(own["training (s)"], own["error (px)"], "o-", label=method)
    ax.set(xlabel="processor time to train (s)", ylabel="mean joint error (px)")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter("{x:g}")
    ax.legend()
    fig.savefig(path, dpi=130)
