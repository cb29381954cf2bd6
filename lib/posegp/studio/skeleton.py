"""The studio's jointed figure: joint angles in, joint positions out.

Lengths are metres. The y axis points up, and a figure at rest faces +z with its left side at +x.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from posegp.datasets import Motion
from posegp.datasets.kinematics import turn

# joint: (parent, offset from the parent when standing with the arms hanging)
_TRUNK = {
    "pelvis": ("", (0.0, 0.0, 0.0)),
    "chest": ("pelvis", (0.0, 0.27, 0.0)),
    "neck": ("chest", (0.0, 0.25, 0.0)),
    "head": ("neck", (0.0, 0.14, 0.0)),
    "head_top": ("head", (0.0, 0.115, 0.0)),
    "chin": ("head", (0.0, -0.105, 0.06)),
}
_LEFT_SIDE = {
    "shoulder": ("neck", (0.18, -0.06, 0.0)),
    "elbow": ("shoulder", (0.0, -0.29, 0.0)),
    "wrist": ("elbow", (0.0, -0.255, 0.0)),
    "hand": ("wrist", (0.0, -0.12, 0.0)),
    "hip": ("pelvis", (0.09, -0.06, 0.0)),
    "knee": ("hip", (0.0, -0.42, 0.0)),
    "ankle": ("knee", (0.0, -0.41, 0.0)),
    "toe": ("ankle", (0.0, -0.04, 0.15)),
}
_BONES = _TRUNK | {
    f"{side}_{name}": (parent if parent in _TRUNK else f"{side}_{parent}", (sign * x, y, z))
    for side, sign in (("l", 1), ("r", -1))
    for name, (parent, (x, y, z)) in _LEFT_SIDE.items()
}
NAMES = list(_BONES)
INDEX = {name: j for j, name in enumerate(NAMES)}
PARENTS = [INDEX.get(parent, -1) for parent, _ in _BONES.values()]
OFFSETS = np.array([offset for _, offset in _BONES.values()])
LENGTHS = np.linalg.norm(OFFSETS, axis=1)
SOLE = 0.035  # from the toe joint down to the floor

_LIMB_LIMITS = {
    "raise": (0, 180),  # 0 hangs down, 90 is level, 180 points up
    "swing": (-90, 140),  # the way it is raised: 0 sideways, 90 forwards, more across the chest
    "twist": (-100, 110),  # the way the elbow bends on a hanging arm: 0 forwards, 90 outwards
    "elbow": (0, 150),
    "wrist": (-70, 70),
    "hip": (-35, 120),  # forwards
    "spread": (-10, 50),
    "knee": (0, 140),
    "ankle": (-40, 30),  # toes up
}
#: The range of each joint angle, in degrees.
LIMITS = {
    "bend": (-25, 70),  # the trunk: forwards, to the figure's right, and about its own axis
    "lean": (-35, 35),
    "twist": (-50, 50),
    "nod": (-35, 45),
    "look": (-70, 70),
} | {f"{side}_{name}": limit for side in "lr" for name, limit in _LIMB_LIMITS.items()}


def rotation(axis: int, degrees: ArrayLike) -> np.ndarray:
    """(..., 3, 3) right-handed rotations about the x, y or z axis (0, 1 or 2)."""
    return turn("xyz"[axis], np.radians(degrees))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale the last axis to length one. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def chain(bones: np.ndarray) -> np.ndarray:
    """Add (N, J, 3) parent-to-child vectors up into positions. Row 0 is the pelvis's position."""
    positions = bones.copy()
    for joint, parent in enumerate(PARENTS[1:], 1):
        positions[:, joint] += positions[:, parent]
    return positions


def pose(angles: Mapping[str, ArrayLike] | None = None, fps: float = 30.0) -> Motion:
    """Pose the figure, standing at the origin with its lower foot on the floor.

    `angles` maps names in `LIMITS` to degrees: numbers for one frame, or arrays with one value a
    frame. Angles left out are zero, and angles past a joint's limit stop there.
    """
    angles = angles or {}
    if unknown := sorted(set(angles) - set(LIMITS)):
        raise ValueError(f"Unknown joint angles {unknown}. Choose from {list(LIMITS)}.")
    values = [np.clip(np.atleast_1d(angles.get(name, 0.0)), *LIMITS[name]) for name in LIMITS]
    if not all(np.isfinite(value).all() for value in values):
        raise ValueError("Joint angles must be finite numbers of degrees.")
    a = dict(zip(LIMITS, np.broadcast_arrays(*values), strict=True))

    half = rotation(0, a["bend"] / 2) @ rotation(2, a["lean"] / 2) @ rotation(1, a["twist"] / 2)
    trunk = half @ half
    head = trunk @ rotation(1, a["look"]) @ rotation(0, a["nod"])
    turned = {"chest": half, "neck": trunk, "head": head, "head_top": head, "chin": head}
    for s, sign in (("l", 1), ("r", -1)):
        swing = rotation(1, -sign * a[f"{s}_swing"])
        lift = swing @ rotation(2, sign * a[f"{s}_raise"]) @ swing.mT
        upper_arm = trunk @ lift @ rotation(1, sign * a[f"{s}_twist"])
        forearm = upper_arm @ rotation(0, -a[f"{s}_elbow"])
        thigh = rotation(2, sign * a[f"{s}_spread"]) @ rotation(0, -a[f"{s}_hip"])
        shin = thigh @ rotation(0, a[f"{s}_knee"])
        turned |= {
            f"{s}_shoulder": trunk @ rotation(2, sign * a[f"{s}_raise"] ** 2 / 1800),  # a shrug
            f"{s}_elbow": upper_arm,
            f"{s}_wrist": forearm,
            f"{s}_hand": forearm @ rotation(0, -a[f"{s}_wrist"]),
            f"{s}_knee": thigh,
            f"{s}_ankle": shin,
            f"{s}_toe": shin @ rotation(0, -a[f"{s}_ankle"]),
        }
    bones = np.tile(OFFSETS, (len(trunk), 1, 1))
    for name, matrix in turned.items():
        bones[:, INDEX[name]] = matrix @ OFFSETS[INDEX[name]]
    positions = chain(bones)
    # A soft minimum, so that the pelvis does not jerk when the other foot takes the weight.
    toes = positions[:, [INDEX["l_toe"], INDEX["r_toe"]], 1]
    lowest = -0.02 * np.logaddexp(*(-toes.T / 0.02))
    positions[..., 1] += SOLE - lowest[:, None]
    return Motion(NAMES, PARENTS, positions, fps, "m")


def place(motion: Motion, heading: ArrayLike, shift: ArrayLike = (0.0, 0.0, 0.0)) -> Motion:
    """Turn a motion about the vertical by `heading` degrees, then move it. Both may vary."""
    positions = motion.positions @ rotation(1, heading).mT + np.asarray(shift)[..., None, :]
    return Motion(motion.names, motion.parents, positions, motion.fps, motion.units)


def face_forward(motion: Motion) -> Motion:
    """Hold the pelvis at the origin with the hips facing +z, whatever path the figure took."""
    positions = motion.positions - motion.positions[:, :1]
    across = positions[:, INDEX["l_hip"]] - positions[:, INDEX["r_hip"]]
    heading = np.degrees(np.arctan2(across[:, 2], across[:, 0]))
    return place(Motion(NAMES, PARENTS, positions, motion.fps, motion.units), heading)
