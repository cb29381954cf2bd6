"""A joints file that is edited one joint at a time, and saved after every edit."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from posegp.datasets.joints import read_joints, write_joints
from posegp.datasets.joints_csv import as_text
from posegp.datasets.labels import fold
from posegp.datasets.limits import read_text
from posegp.footage.sources import PathLike


class LabelFile:
    """One clip's labels in a wide CSV that may hold other clips too, and need not exist yet."""

    rows: dict[tuple[str, int], np.ndarray]

    def __init__(self, path: PathLike, clip: str, names: Sequence[str]) -> None:
        self.path, self.clip, self.names = Path(path), clip, [name.strip(" _") for name in names]
        if not names or not all(self.names) or len(set(map(fold, self.names))) < len(names):
            raise ValueError(f"Give each joint a name of its own; got {names}.")
        self._read()

    def joints(self, frame: int) -> np.ndarray:
        """A frame's (J, 2) joints, NaN where unlabelled."""
        return self.rows.get(self._key(frame), np.full((len(self.names), 2), np.nan)).copy()

    def place(self, frame: int, joint: int, x: float, y: float) -> None:
        """Set one joint, or clear it with NaN, and save."""
        self._read()  # another widget or a spreadsheet may have changed the file
        joints = self.joints(frame)
        joints[joint] = x, y
        rows = self.rows | {self._key(frame): joints}
        kept = [(*key, rows[key]) for key in sorted(rows) if np.isfinite(rows[key]).any()]
        write_joints(self.path, self.names, kept)
        self.rows = rows

    def _key(self, frame: int) -> tuple[str, int]:
        spellings = (clip for clip, _ in self.rows if fold(clip) == fold(self.clip))
        return next(spellings, self.clip), frame

    def _read(self) -> None:
        self.rows = {}
        lines = read_text(self.path).strip().splitlines() if self.path.exists() else []
        if not lines:
            return
        # Saving writes the whole file again, which would lose any column or form but our own.
        foreign = ValueError(
            f"{self.path} has columns besides clip, frame and these joints, or names its frames. "
            "Give the joints that it has, or label into a new file."
        )
        own = [
            "clip",
            "frame",
            *(as_text(f"{name}_{axis}") for name in self.names for axis in "xy"),
        ]
        if sorted(next(csv.reader([lines[0][:100_000]]))) != sorted(own):
            raise foreign
        if len(lines) > 1:
            names, labels = read_joints(self.path)
            order = [names.index(name) for name in self.names]
            for label in labels:
                if isinstance(label.frame, str):
                    raise foreign
                self.rows[label.clip or self.clip, label.frame] = label.joints[order]
