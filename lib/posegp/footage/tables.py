"""The two layouts of a table of predictions, and how to tell one that nobody has corrected."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from posegp.datasets.joints import as_cells, write_rows
from posegp.datasets.joints_csv import as_text

FORMATS = ("wide", "deeplabcut")
SCORER = "posegp"


@dataclass(frozen=True, eq=False)
class Prediction:
    """One frame's (J, d) joints and spreads, and each joint's chance of being in view."""

    clip: str
    frame: int
    seconds: float
    joints: np.ndarray
    std: np.ndarray
    visible: np.ndarray


def write_predictions(
    path: Path, format: str, names: Sequence[str], n_axes: int, rows: Iterable[Prediction]
) -> None:
    """Write a CSV file, atomically and a row at a time."""
    if format == "wide":
        write_rows(path, [_wide_header(names, n_axes)], map(_wide_row, rows))
    else:
        write_rows(path, _deeplabcut_header(names, n_axes), map(_deeplabcut_row, rows))


def _wide_header(names: Sequence[str], n_axes: int) -> list[str]:
    ends = [*"xyz"[:n_axes], *(f"{axis}_std" for axis in "xyz"[:n_axes])]
    places = [f"{name}_{end}" for name in names for end in ends]
    return ["clip", "frame", *places, "time", *(f"{name}_likelihood" for name in names)]


def _wide_row(row: Prediction) -> list[object]:
    time = "" if np.isnan(row.seconds) else round(row.seconds, 6)
    places = as_cells(np.hstack([row.joints, row.std]))
    return [as_text(row.clip), row.frame, *places, time, *_chances(row)]


def _deeplabcut_header(names: Sequence[str], n_axes: int) -> list[list[str]]:
    coords = [*"xyz"[:n_axes], "likelihood"]
    return [
        ["scorer", *[SCORER] * len(names) * len(coords)],
        ["bodyparts", *(name for name in names for _ in coords)],
        ["coords", *coords * len(names)],
    ]


def _deeplabcut_row(row: Prediction) -> list[object]:
    joints = zip(row.joints, _chances(row), strict=True)
    return [row.frame, *(cell for place, chance in joints for cell in (*as_cells(place), chance))]


def _chances(row: Prediction) -> list[str]:
    """Always with decimals, as a bare 0 or 1 is the labeller's."""
    return ["" if np.isnan(chance) else f"{chance:.4f}" for chance in row.visible.tolist()]


def is_untouched(path: Path) -> bool:
    """Whether a file holds our predictions and nothing else.

    Beside a joint that it corrects, the labeller writes a spread of 0 and a likelihood of 0 or 1.
    """
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        header = next(rows, [])
        if set(header[1:]) == {SCORER}:
            _, header = islice(rows, 2)
        elif not _is_wide_header(header):
            return False
        marks = {i: ["0"] for i, name in enumerate(header) if name.endswith("_std")}
        marks |= {i: ["0", "1"] for i, name in enumerate(header) if name.endswith("likelihood")}
        return bool(marks) and all(
            len(row) == len(header) and not any(row[i] in mark for i, mark in marks.items())
            for row in rows
        )


def _is_wide_header(header: list[str]) -> bool:
    names = [name.removesuffix("_x_std") for name in header if name.endswith("_x_std")]
    ours = _wide_header(names, 3 if any(name.endswith("_z_std") for name in header) else 2)
    return header in (ours, ours[: ours.index("time")])  # before 0.3, it ended there
