"""HumanEva-I's 15 joints, from the markers and virtual points in its C3D files. Millimetres."""

from pathlib import Path

import numpy as np

from posegp.datasets.c3d import read_c3d

NAMES = [
    *("pelvis", "neck"),
    *(f"{side}_{joint}" for side in "lr" for joint in ("shoulder", "elbow", "wrist")),
    *(f"{side}_{joint}" for side in "lr" for joint in ("hip", "knee", "ankle")),
    "head",
]
PARENTS = [-1, 0, 1, 2, 3, 1, 5, 6, 0, 8, 9, 0, 11, 12, 1]

_PAIRED = "FHD BHD SHO UPA ELB FRM WRA WRB FIN ASI PSI THI KNE TIB ANK HEE TOE"
_PHYSICAL = ["C7", "T10", "CLAV", "STRN", "RBAK"] + [s + m for s in "LR" for m in _PAIRED.split()]


class Markers:
    """One C3D file's points, (rows, points, 3), with NaN for a lost one."""

    def __init__(self, path: Path) -> None:
        motion = read_c3d(path)
        self.path = path
        self.labels = [name.rpartition(":")[2].strip().upper() for name in motion.names]
        lost = motion.positions.sum(axis=2, keepdims=True) == 0  # stored as (0, 0, 0)
        self.points = np.where(lost, np.nan, motion.positions)

    def column(self, label: str) -> int:
        """Where a point is stored. The forearm markers go by two names."""
        for name in (label, label.replace("FRM", "FRA")):
            if name in self.labels:
                return self.labels.index(name)
        raise ValueError(
            f"{self.path} has no point labelled {label}, which HumanEva's joints need."
        )


def shoulder_half_width(static: Markers) -> float:
    """Half the distance between the shoulder markers, less their 7 mm radius."""
    left, right = (static.points[:, static.column(label)] for label in ("LSHO", "RSHO"))
    widths = np.linalg.norm(left - right, axis=1)
    if np.isnan(widths).all():
        raise ValueError(f"{static.path} never shows both shoulder markers.")
    return float(np.nanmean(widths)) / 2 - 7


def joints_at(markers: Markers, rows: np.ndarray, half_width: float) -> np.ndarray:
    """World joints, (N, 15, 3), at fractional 0-based `rows`; all NaN where a frame is invalid."""
    rows = rows.round(9)  # a whole row has no second neighbour, whatever the rounding
    below, above = np.floor(rows).astype(int), np.ceil(rows).astype(int)
    share = (rows - below)[:, None, None]
    points = (1 - share) * markers.points[below] + share * markers.points[above]

    def point(label: str) -> np.ndarray:
        return points[:, markers.column(label)]

    def axis(segment: str, name: str) -> np.ndarray:
        """The three points after a segment's origin lie along its z, x and y axes."""
        column = markers.column(segment + "O") + 1 + "zxy".index(name)
        if column >= points.shape[1]:
            raise ValueError(f"{markers.path} lacks the axis points that follow {segment}O.")
        direction = points[:, column] - point(segment + "O")
        return direction / np.linalg.norm(direction, axis=1, keepdims=True)

    pelvis = point("PELO") - 50 * axis("PEL", "x")
    length = np.linalg.norm(point("TRXO") - point("PELO"), axis=1, keepdims=True)
    lean = np.arctan2(half_width / 2, length)
    back = pelvis + length * (np.cos(lean) * axis("PEL", "z") - np.sin(lean) * axis("PEL", "x"))
    arms = [point(side + label) for side in "LR" for label in ("CLO", "HUO", "RAO")]
    legs = [point(side + label) for side in "LR" for label in ("FEP", "FEO", "TIO")]
    head = point("TRXO") + 316.103 * axis("HED", "z")
    joints = np.stack([pelvis, (point("TRXO") + back) / 2, *arms, *legs, head], axis=1)

    needed = np.concatenate([joints, points[:, [markers.column(m) for m in _PHYSICAL]]], axis=1)
    joints[np.isnan(needed).any(axis=(1, 2))] = np.nan
    return joints
