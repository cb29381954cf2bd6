"""The Weizmann silhouettes. They have no labels, so a pose is judged by how well it covers them."""

from dataclasses import replace
from functools import partial
from itertools import repeat

import numpy as np
import pandas as pd

from posegp import studio
from posegp.datasets import Recording, load_weizmann
from posegp.experiments.methods import run_tasks
from posegp.experiments.report import Report, summarise
from posegp.experiments.silhouettes_data import FPS, SPINE_BASE, make_splits
from posegp.experiments.silhouettes_methods import METHODS
from posegp.features.masks import clear_below, crop_upper_body, overlap
from posegp.studio.scenery import backdrop


def load(full: bool = False) -> Recording:
    """Waves and jumping jacks, cut off at the hips: all nine people, or else three."""
    video = load_weizmann()
    if not full:
        video = video[np.isin(video.info["person"], np.unique(video.info["person"])[::3])]
    masks = np.zeros_like(video.frames)
    for clip in np.unique(video.groups):
        masks[video.groups == clip] = 255 * crop_upper_body(video.frames[video.groups == clip])
    return replace(video, frames=masks)


def generated_video() -> tuple[np.ndarray, np.ndarray]:
    """A stand-in for real footage: frames of a signaller, and frames of the empty scene."""
    rng, shape = np.random.default_rng(0), (144, 180)
    scene, camera = backdrop(shape, rng), studio.Camera.facing((0, 1.1, 0), span=2.6, shape=shape)
    motion, person = studio.signal("stop", 45, FPS, random_state=77), studio.Body.random(777)
    frames = np.stack(list(studio.render(motion, person, camera, repeat(scene), drift=0.01)))
    return frames, np.clip(scene + rng.normal(0, 3, (20, *scene.shape)), 0, 255).astype(np.uint8)


def _render(joints: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return clear_below(studio.masks_from_joints(joints, shape), joints[:, SPINE_BASE, 1])


def _centre_and_size(masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centroid (N, 1, 2) as x, y, and the root of the area (N, 1, 1)."""
    counts = [(masks > 0).sum(axis=axis) for axis in (1, 2)]
    area = np.maximum(counts[0].sum(axis=1), 1)[:, None, None]
    sums = np.column_stack([count @ np.arange(count.shape[1]) for count in counts])
    return sums[:, None] / area, np.sqrt(area)


def place(poses: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Poses (N, 24) as joints (N, 12, 2) in the pixels of upper-body masks (N, H, W).

    Alt moments hold neither position nor size. Each pose is therefore given an average body, and
    moved and scaled until that body has the mask's centroid and area.
    """
    joints = 112 + 44 * poses.reshape(-1, 12, 2)
    centre, size = _centre_and_size(_render(joints, (224, 224)))
    new_centre, new_size = _centre_and_size(masks)
    return (joints - centre) * new_size / size + new_centre


def coverage(joints: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Intersection over union (N,) of the masks with an average body drawn on the joints."""
    return overlap(_render(joints, masks.shape[1:]), masks)


def run(full: bool, n_jobs: int | None, progress: bool) -> Report:
    """Train on generated signals on many bodies, and test on the real masks."""
    test, train = load(full), make_splits(full=full, many_bodies=True, cut=True).train
    tasks = [(method.__name__, partial(method, train, test, 0)) for method in METHODS]
    joints = {
        name: place(poses, test.frames)
        for rows in run_tasks(tasks, len(tasks), n_jobs, progress)
        for name, poses in rows.items()
    }
    frames = pd.concat(
        pd.DataFrame({"method": name, "overlap": coverage(found, test.frames), **test.info})
        for name, found in joints.items()
    )
    clips = frames.groupby(["method", "action", "person"], sort=False).mean().reset_index()
    title = "Overlap of the re-rendered pose with the mask (intersection over union)"
    notes = [
        test.credit,
        f"{len(test):,} real frames; the spread is over people. The models saw only "
        f"{len(train):,} generated frames of aircraft signals.",
        "Overlap is no joint error: most of it is the trunk, as the mean pose's row shows.",
    ]
    table = summarise(clips, "method", "action", "overlap")
    arrays = {"real": test, "joints": joints}
    return Report("Silhouettes (Weizmann)", {title: table}, notes, arrays)
