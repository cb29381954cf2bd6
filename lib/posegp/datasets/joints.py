"""Read and write files of labelled joints."""

import csv
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from posegp._files import atomic_path
from posegp.datasets.images import natural_key
from posegp.datasets.joints_coco import parse_coco
from posegp.datasets.joints_csv import as_text, parse_csv
from posegp.datasets.labels import Label, fold
from posegp.datasets.limits import read_text


def read_joints(path: str | os.PathLike[str]) -> tuple[list[str], list[Label]]:
    """The joints' names and the labelled frames in a wide CSV, DeepLabCut CSV or COCO JSON file.

    Joints come sorted by name and labels by clip and frame, so that the order of the file's columns
    and rows makes no difference. Frames with no labelled joint are left out.
    """
    text = read_text(path)
    parse = parse_coco if Path(path).suffix.lower() == ".json" else parse_csv
    names, labels = parse(str(path), text)

    seen: dict[tuple[str, int | str], Label] = {}
    for label in labels:
        gaps = np.isnan(label.joints)
        if (halves := gaps.any(axis=1) & ~gaps.all(axis=1)).any():
            raise ValueError(
                f"{label.where}: {names[halves.argmax()]} has only some of its coordinates. Fill "
                "in or clear them all."
            )
        if not gaps.all():
            refuse_duplicate(seen.setdefault((fold(label.clip), label.frame), label), label)
    if not seen:
        raise ValueError(f"{path} holds no labelled joints.")
    order = sorted(range(len(names)), key=lambda j: natural_key(fold(names[j])))
    keys = sorted(seen, key=lambda key: (natural_key(key[0]), natural_key(str(key[1]))))
    labels = [replace(seen[key], joints=seen[key].joints[order]) for key in keys]
    return [names[j] for j in order], labels


def refuse_duplicate(first: Label, second: Label) -> None:
    """Raise unless two labels of one frame are one and the same."""
    if first is not second:
        raise ValueError(
            f"{second.where}: frame {second.frame} is a duplicate of "
            f"{first.where.rpartition(', ')[2]}. Keep one label for each frame of a clip."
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
    header = [as_text(f"{name}_{column}") for name in names for column in columns]
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["clip", "frame", *header])
        for clip, frame, values in rows:
            cells = ["" if np.isnan(value) else f"{value:.7g}" for value in values.ravel().tolist()]
            writer.writerow([as_text(clip), frame, *cells])
