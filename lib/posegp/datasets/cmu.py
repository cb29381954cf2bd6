"""Motion capture from Carnegie Mellon University, brought onto one skeleton."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from posegp.datasets.containers import Motion
from posegp.datasets.downloads import locate, manifest
from posegp.datasets.motion import read_motion

FPS = 120.0
_METRES = 0.0254 / 0.45  # in CMU's unit of length
_FIRST_ROW = {"16_15.bvh": 3, "daz/14_12.bvh": 8}  # limbs jump in the rows before these

# Each joint's name, its parent, and what it is called in the BVH, the AMC and the Daz files.
_TRUNK = [
    ("Hips", None, "Hips", "root", "hip"),
    ("Spine", "Hips", "Spine", "lowerback", "abdomen"),
    ("Spine1", "Spine", "Spine1", "upperback", "chest"),
    ("Neck1", "Spine1", "Neck1", "lowerneck", "neck"),
    ("Head", "Neck1", "Head", "upperneck", "head"),
    ("HeadTop", "Head", "Head_End", "head", "head"),
]
_LIMBS = [
    ("UpLeg", "Hips", "hipjoint", "Thigh"),
    ("Leg", "{}UpLeg", "femur", "Shin"),
    ("Foot", "{}Leg", "tibia", "Foot"),
    ("ToeBase", "{}Foot", "foot", "Foot_End"),
    ("Arm", "Spine1", "clavicle", "Shldr"),
    ("ForeArm", "{}Arm", "humerus", "ForeArm"),
    ("Hand", "{}ForeArm", "radius", "Hand"),
    ("HandIndex1", "{}Hand", "hand", "Mid1"),
]
_JOINTS = _TRUNK + [
    (side + name, parent.format(side), side + name, letter + amc, letter + daz)
    for side, letter in (("Left", "l"), ("Right", "r"))
    for name, parent, amc, daz in _LIMBS
]
NAMES, _PARENT_NAMES, _BVH, _AMC, _DAZ = zip(*_JOINTS, strict=True)


def cmu_trials() -> pd.DataFrame:
    """The trials on offer, by names such as "13_26": subject, activity, frames and description."""
    table = manifest("cmu").dropna(subset="trial").reset_index()
    table.index = table["subject"] + "_" + table["trial"]
    return table[["subject", "activity", "frames", "description", "file"]].astype({"frames": int})


def load_cmu(
    trials: Sequence[str] | None = None,
    activities: Sequence[str] | None = None,
    fps: float | None = None,
) -> dict[str, Motion]:
    """CMU's trials by name, each with the same 22 joints, in metres with y up.

    The T-pose that the BVH conversions put first is dropped. Those conversions also leave out the
    thorax bone, so their torsos are about 11 cm shorter than those of the two AMC trials.

    Args:
        trials: names from `cmu_trials()`; all of them by default.
        activities: keep only these, such as "walk", "run" and "boxing".
        fps: keep the nearest frames at this rate, in place of all 120 a second.
    """
    table = cmu_trials()
    for asked, known in ((trials, table.index), (activities, table["activity"].unique())):
        if asked is not None and not set(asked) <= set(known):
            raise ValueError(f"Expected a list of some of {', '.join(known)}; got {asked!r}.")
    if fps is not None and not 0 < fps <= FPS:
        raise ValueError(f"fps must be above 0 and at most {FPS:g}, not {fps}.")
    if trials is not None:
        table = table.loc[list(trials)]
    if activities is not None:
        table = table[table["activity"].isin(activities)]
    return {trial: _load(file, fps or FPS) for trial, file in table["file"].items()}


def _load(file: str, fps: float) -> Motion:
    is_daz = file.startswith("daz/")
    if file.startswith("amc/"):
        motion = read_motion(locate("cmu", file), locate("cmu", file.split("_")[0] + ".asf"))
        sources, first = _AMC, 0
    else:
        motion = read_motion(locate("cmu", file), end_sites=True)
        sources, first = _DAZ if is_daz else _BVH, _FIRST_ROW.get(file, 1)
    rows = np.arange(first, len(motion.positions), FPS / fps).astype(int)
    columns = [motion.names.index(name) for name in sources]
    positions = motion.positions[rows][:, columns] * (0.01 if is_daz else _METRES)
    if is_daz:  # this skeleton has no crown, so its neck is continued
        neck, head, top = (NAMES.index(name) for name in ("Neck1", "Head", "HeadTop"))
        positions[:, top] += 2 * (positions[:, head] - positions[:, neck])
    parents = [-1 if name is None else NAMES.index(name) for name in _PARENT_NAMES]
    return Motion(list(NAMES), parents, positions, fps, "m")
