"""Read and write files of labelled joints."""

import csv
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path

import numpy as np

from posegp._files import atomic_path
from posegp.datasets.joints_coco import parse_coco
from posegp.datasets.joints_csv import as_text, parse_csv
from posegp.datasets.labels import Label, fold
from posegp.datasets.limits import read_text
from posegp.datasets.names import natural_key

_MISSING = (-1, -99, -999, -9999)  # what tools write in each coordinate of a missing joint


class NoLabelsError(ValueError):
    """A joints file in which nothing is labelled yet."""


def read_joints(path: str | os.PathLike[str]) -> tuple[list[str], list[Label]]:
    """The joints' names and the labelled frames in a wide CSV, DeepLabCut CSV or COCO JSON file.

    Joints come sorted by name and labels by clip and frame, so that the order of the file's columns
    and rows makes no difference. Frames with no labelled joint are left out.
    """
    if Path(path).suffix.lower() in (".h5", ".hdf5"):
        raise ValueError(
            f"{path} is an HDF5 file. Give {Path(path).with_suffix('.csv').name}, which DeepLabCut "
            "writes beside it, or make that with pandas.read_hdf(...).to_csv(...)."
        )
    return parse_joints(path, read_text(path))


def parse_joints(path: str | os.PathLike[str], text: str) -> tuple[list[str], list[Label]]:
    """What `read_joints` gives for a file that holds this text."""
    parse = parse_coco if Path(path).suffix.lower() == ".json" else parse_csv
    names, labels = parse(str(path), text)

    seen: dict[tuple[str, int | str], Label] = {}
    for label in labels:
        x = label.joints[:, 0]
        label.joints[np.isin(x, _MISSING) & (x == label.joints.T).all(axis=0)] = np.nan
        gaps = np.isnan(label.joints)
        if (halves := gaps.any(axis=1) & ~gaps.all(axis=1)).any():
            raise ValueError(
                f"{label.where}: {names[halves.argmax()]} has only some of its coordinates. Fill "
                "in or clear them all."
            )
        if not gaps.all():
            refuse_duplicate(seen.setdefault((fold(label.clip), label.frame), label), label)
    if not seen:
        raise NoLabelsError(f"{path} holds no labelled joints.")
    order = sorted(range(len(names)), key=lambda j: natural_key(fold(names[j])))
    keys = sorted(seen, key=lambda key: (natural_key(key[0]), natural_key(str(key[1]))))
    labels = [replace(seen[key], joints=seen[key].joints[order], file=Path(path)) for key in keys]
    return [names[j] for j in order], labels


def refuse_duplicate(first: Label, second: Label) -> None:
    """Raise unless two labels of one frame are one and the same, or copies in two files."""
    in_one_file = first.file == second.file
    is_copy = not in_one_file and np.allclose(first.joints, second.joints, 0, 0.01, equal_nan=True)
    if first is not second and not is_copy:
        other = first.where.rpartition(", ")[2] if in_one_file else first.where
        raise ValueError(
            f"{second.where}: frame {second.frame} is a duplicate of {other}. Keep one label for "
            "each frame of a clip."
        )


def write_joints(
    path: str | os.PathLike[str],
    names: Sequence[str],
    rows: Iterable[tuple[str, int, np.ndarray]],
    columns: Sequence[str] = ("x", "y"),
) -> None:
    """Write a wide CSV, atomically and a row at a time.

    Each row is a clip's name, a frame number, and (J, len(columns)) values with NaN for a gap.
    """
    header = ["clip", "frame", *(f"{name}_{column}" for name in names for column in columns)]

    def cells(clip: str, frame: int, values: np.ndarray) -> list[object]:
        if np.size(values) != len(header) - 2:
            raise ValueError(
                f"Frame {frame} of {clip} has values of shape {np.shape(values)}. Give "
                f"{len(columns)} columns for each of the {len(names)} names."
            )
        return [as_text(clip), frame, *as_cells(values)]

    write_rows(path, [header], starmap(cells, rows))


def as_cells(values: np.ndarray) -> list[str]:
    """Numbers as they are written in a table, where NaN is an empty cell."""
    return ["" if math.isnan(value) else f"{value:.7g}" for value in np.ravel(values).tolist()]


def write_rows(
    path: str | os.PathLike[str], header: list[list[str]], rows: Iterable[list[object]]
) -> None:
    """Write a CSV file atomically, a row at a time. The header's cells are kept as text."""
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerows(map(as_text, line) for line in header)
        writer.writerows(rows)
