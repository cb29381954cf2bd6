"""Every public estimator, transformer, reader and command, on a small input and a large one."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize, rosen, rosen_der

import posegp
from benchmarks.measure import make_table, timed
from posegp import datasets, features, studio
from posegp.footage.label_file import LabelFile
from posegp.footage.overlay import video_writer
from tests import samples

Job = tuple[str, str, Callable[[], Any]]  # what, on what input, and the call
REGRESSORS = "GP LocalGP NeighborGP EnsembleGP LatentPose SMA"


def models(n: int, folder: Path) -> Iterator[Job]:
    (X, Y), size = make_table(n, 12, 8, seed=3), f"{n} rows"
    fits = {f"{name}Regressor": Y for name in REGRESSORS.split()}
    for name, target in (fits | {"SparseLogisticGate": Y.argmax(axis=1)}).items():
        model = getattr(posegp, name)()
        yield f"{name}.fit", size, partial(model.fit, X, target)
        yield f"{name}.predict", size, partial(model.predict, X)
        if name == "EnsembleGPRegressor":
            yield f"{name}.predict_sequence", size, partial(model.predict_sequence, X)
            mixture = model.predict_distribution(X)
            yield "Mixture.interval", size, mixture.interval
            yield "Mixture.mode", size, partial(getattr, mixture, "mode")
            yield "save", size, partial(posegp.save, model, folder / "ensemble")
            yield "load", size, partial(posegp.load, folder / "ensemble")
    gplvm = posegp.GPLVM(active_size=100)
    yield "GPLVM.fit, active set of 100", size, partial(gplvm.fit, Y)
    yield "GPLVM.transform", size, partial(gplvm.transform, Y)
    search = partial(minimize, rosen, np.zeros(n // 20), jac=rosen_der, method=posegp.scg)
    yield "scg", f"{n // 20} unknowns", search


def pictures(n: int, folder: Path) -> Iterator[Job]:
    n //= 4
    scene, size = studio.sign_scene(n, random_state=3), f"{n} frames"
    masks = studio.silhouettes(studio.signal("open wings", n)).frames
    for name in ("SiftGrid", "HMAX", "AltMoments", "SilhouetteDescriptor"):
        frames = scene.frames if name in ("SiftGrid", "HMAX") else masks
        yield name, size, partial(getattr(features, name)().fit_transform, frames)
    tracker = posegp.PoseTracker()
    yield "PoseTracker.fit", size, partial(tracker.fit, scene.frames, scene.joints)
    yield "PoseTracker.predict", size, partial(tracker.predict, scene.frames)


def files(n: int, folder: Path) -> Iterator[Job]:
    n, size = 20 * n, f"{20 * n} frames"
    header = samples.BVH.split("Frames:")[0]
    coco = json.loads(samples.COCO)
    coco["images"] = [{"id": i, "file_name": f"{i}.png"} for i in range(n)]
    coco["annotations"] = [coco["annotations"][0] | {"image_id": i} for i in range(n)]
    texts = {
        "a.bvh": f"{header}Frames: {n}\nFrame Time: 0.04\n" + "1 2 3 4 5 6 7 8 9\n" * n,
        "a.asf": samples.ASF,
        "a.amc": "".join(f"{i + 1}\nroot 1 2 3 4 5 6\nlower 90\n" for i in range(n)),
        "a.csv": "frame,a_x,a_y,b_x,b_y\n" + "".join(f"{i},1.5,2,3,4\n" for i in range(n)),
        "a.json": json.dumps(coco),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    for name in ("a.bvh", "a.amc"):
        yield f"read_motion, {name[2:].upper()}", size, partial(datasets.read_motion, folder / name)
    for name, kind in (("a.csv", "CSV"), ("a.json", "COCO")):
        yield f"read_joints, {kind}", size, partial(datasets.read_joints, folder / name)


def command(*words: Any) -> Callable[[], Any]:
    line = [sys.executable, "-m", "posegp", *map(str, words)]
    return partial(subprocess.run, line, check=True, capture_output=True)


def commands(n: int, folder: Path) -> Iterator[Job]:
    n, video, labels, model = 3 * n // 10, *(folder / f for f in ("v.mp4", "j.csv", "model"))
    scene, size = studio.sign_scene(n, shape=(480, 640)), f"{n / 30:.0f} s of 640x480 video"
    rng = np.random.default_rng(0)
    with video_writer(video, 30) as write:
        deque(map(write, scene.frames), 0)
    datasets.write_joints(labels, scene.names, (("v", i, scene.joints[i]) for i in range(0, n, 3)))
    yield "read_video", size, lambda: deque(datasets.read_video(video), 0)
    yield "posegp suggest", size, command("suggest", video)
    yield "posegp train", size, command("train", video, "--joints", labels, "-o", model)
    evaluate = "evaluate", model, video, "--joints", labels, "-o", folder / "worst.png"
    yield "posegp evaluate", size, command(*evaluate)
    predict = "predict", model, video, "-o", folder / "out.csv"
    yield "posegp predict", size, command(*predict)
    yield "posegp predict --overlay", size, command(*predict, "--overlay", folder / "out.mp4")
    yield "posegp predict --format deeplabcut", size, command(*predict, "--format", "deeplabcut")
    clicks = partial(LabelFile(labels, video).place, 0, 0)
    yield "a click in the labeller", f"{n // 3} rows", lambda: clicks(*rng.uniform(0, 400, 2))
    yield "posegp lab --copy-only", "the course", command("lab", folder / "course", "--copy-only")


def projects(n: int, folder: Path) -> Iterator[Job]:
    """A DeepLabCut project: a real mouse's labelled images, in one folder or repeated in ten."""
    mouse = datasets.data_folder() / "mouse_openfield"
    if not mouse.is_dir():
        return
    count, project, model = n // 200, folder / "project", folder / "mouse.posegp"
    rng = np.random.default_rng(0)
    for i in range(count):
        (clip := project / f"labeled-data/clip{i}").mkdir(parents=True)
        for file in (mouse / "labeled-data/m4s1").iterdir():
            shutil.copyfile(file, clip / file.name)
        table = pd.read_csv(
            file := clip / "CollectedData_Pranav.csv", header=[0, 1, 2], index_col=0
        )
        table.index = table.index.str.replace("m4s1", clip.name)
        (table + rng.normal(0, 0.3, table.shape)).to_csv(file)  # exact copies would be dropped
    size, video = f"{count * len(table)} labelled images", mouse / "videos/m3v1mp4.mp4"
    yield "posegp suggest, a project", size, command("suggest", video, project)
    yield "posegp train, a project", size, command("train", project, "-o", model)
    evaluate = "evaluate", model, project, "-o", folder / "mouse.png"
    yield "posegp evaluate, a project", size, command(*evaluate)
    predict = "predict", model, project, "-o", folder / "tables", "--format", "deeplabcut"
    yield "posegp predict, a project", size, command(*predict)


def public_data(n: int, folder: Path) -> Iterator[Job]:
    small, samples_folder = n == 200, datasets.data_folder() / "format_samples"
    if samples_folder.is_dir():
        c3d = "pc_real.c3d" if small else "Eb015pi.c3d"
        yield "read_motion, C3D", c3d, partial(datasets.read_motion, samples_folder / c3d)
    if all((datasets.data_folder() / name).is_dir() for name in ("asl", "cmu", "weizmann")):
        size = "one clip" if small else "all clips"
        yield "load_asl", size, partial(datasets.load_asl, clips=["yes"] if small else None)
        yield "load_cmu", size, partial(datasets.load_cmu, ["35_01"] if small else None)
        actions = ["jack"] if small else datasets.weizmann.ACTIONS
        yield (
            "load_weizmann",
            "one action" if small else size,
            partial(datasets.load_weizmann, actions),
        )


def run() -> Iterator[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for label, n in (("small", 200), ("large", 2000)):
        with tempfile.TemporaryDirectory() as folder:
            for jobs in (models, pictures, files, commands, projects, public_data):
                for name, size, job in jobs(n, Path(folder)):
                    row = rows.setdefault(name, {"work": name})
                    row |= {f"{label} input": size, f"{label} (s)": timed(job, 0.3)[0]}
    yield from rows.values()
