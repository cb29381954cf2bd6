"""Move captured motion onto the studio's skeleton, so that the same renderer can draw it."""

from collections.abc import Mapping

import numpy as np

from posegp.datasets import Motion
from posegp.studio.skeleton import (
    INDEX,
    LENGTHS,
    NAMES,
    OFFSETS,
    PARENTS,
    SOLE,
    chain,
    rotation,
    unit,
)

_LIMBS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "hand", "toe")
# Each family's words for left and right, and its names for _LIMBS.
_FAMILIES = (
    (("left", "right"), "arm forearm hand upleg leg foot handindex1 toebase"),  # MotionBuilder
    (("left", "right"), "shoulder elbow wrist hip knee ankle hand toe"),  # Biovision
    (("l", "r"), "shldr forearm hand thigh shin foot mid1 foot_end"),  # Daz
    (("l", "r"), "clavicle humerus radius hipjoint femur tibia hand foot"),  # Acclaim: bones' ends
)
_NEEDED = ["head", *(f"{s}_{name}" for s in "lr" for name in _LIMBS[:6])]


def _match(motion: Motion, names: Mapping[str, str] | None) -> dict[str, np.ndarray]:
    """The (N, 3) track of each studio joint that the motion has."""
    columns = {name.rpartition(":")[2].lower(): j for j, name in enumerate(motion.names)}
    guesses = [names] if names else []
    for sides, words in () if names else _FAMILIES:
        limbs = {
            f"{s}_{limb}": side + word
            for s, side in zip("lr", sides, strict=True)
            for limb, word in zip(_LIMBS, words.split(), strict=True)
        }
        guesses.append(limbs | {"head": "headtop" if "headtop" in columns else "head"})
    for guess in guesses:
        wanted = {ours: theirs.rpartition(":")[2].lower() for ours, theirs in guess.items()}
        found = {k: motion.positions[:, columns[v]] for k, v in wanted.items() if v in columns}
        if set(_NEEDED) <= set(found):
            return found
    raise ValueError(
        f"Cannot find the limbs among joints named {motion.names[:6]}... Pass names=, a dict from "
        f"each of {_NEEDED} to the motion's name for that joint."
    )


def retarget(motion: Motion, names: Mapping[str, str] | None = None) -> Motion:
    """Captured motion, in any unit and with y or z up, on the studio's skeleton in metres.

    Limbs keep their directions and take the studio's lengths. Skeletons disagree on where the
    spine runs, so the trunk is rebuilt, straight, between the hips and the shoulders.

    Args:
        names: the motion's name for each studio joint, such as {"l_elbow": "LowerArm_L", ...}.
            Not needed for MotionBuilder (CMU, Mixamo), Biovision, Daz or Acclaim skeletons.
    """
    if motion.names == NAMES:
        return motion
    at = _match(motion, names)
    if len(gaps := np.flatnonzero(~np.isfinite(np.hstack(list(at.values()))).all(axis=1))):
        raise ValueError(f"Joints are missing in frames {gaps[:5].tolist()}. Fill or drop them.")
    rise = np.mean(at["head"] - at["l_ankle"], axis=0)
    if abs(rise[2]) > abs(rise[1]):
        at = {name: track @ rotation(0, -90).T for name, track in at.items()}

    hips, shoulders = ((at[f"l_{name}"] + at[f"r_{name}"]) / 2 for name in ("hip", "shoulder"))
    spine, crown = unit(shoulders - hips), unit(at["head"] - shoulders)
    chest_left, hips_left = (at[f"l_{name}"] - at[f"r_{name}"] for name in ("shoulder", "hip"))
    carried = {"chest neck": (hips_left, spine), "l_hip r_hip l_toe r_toe": (hips_left, spine)}
    carried["l_shoulder r_shoulder"] = chest_left, spine
    carried["head head_top chin"] = np.cross(crown, np.cross(chest_left, crown)), crown
    bones = np.zeros((len(hips), len(NAMES), 3))
    for group, (left, up) in carried.items():
        forwards = unit(np.cross(left, up))
        axes = np.stack([unit(left), np.cross(forwards, unit(left)), forwards], axis=1)
        rows = [INDEX[name] for name in group.split()]
        bones[:, rows] = OFFSETS[rows] @ axes
    bones[:, INDEX["chest"]] = bones[:, INDEX["neck"]] = spine
    for j, name in enumerate(NAMES):
        if name in at and NAMES[PARENTS[j]] in at:
            bones[:, j] = at[name] - at[NAMES[PARENTS[j]]]
        elif name.endswith("hand"):
            bones[:, j] = bones[:, PARENTS[j]]

    leg = [INDEX["l_knee"], INDEX["l_ankle"]]
    metres = LENGTHS[leg].sum() / np.linalg.norm(bones[0, leg], axis=1).sum()
    bones = unit(bones) * LENGTHS[:, None]
    bones[:, 0] = metres * hips - OFFSETS[INDEX["l_hip"], 1] * spine
    positions = chain(bones)
    toes = positions[:, [INDEX["l_toe"], INDEX["r_toe"]], 1].min(axis=1)
    positions[..., 1] += SOLE - np.quantile(toes, 0.2)
    return Motion(NAMES, PARENTS, positions, motion.fps, "m")
