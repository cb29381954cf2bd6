"""A joints file that is edited one joint at a time, and saved after every edit."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock

from posegp._files import atomic_path
from posegp.datasets.labels import fold
from posegp.datasets.limits import read_text
from posegp.footage.clip_rows import ClipRows
from posegp.footage.sheet import blank_table
from posegp.footage.sources import PathLike

PATIENCE = 60  # seconds to wait for another labeller's save


class LabelFile:
    """One clip's labels in a wide or DeepLabCut CSV, which may hold other clips too.

    Args:
        path: the file, which need not exist yet.
        clip: the `Path` of a video or a folder of images, or just a clip's name.
        names: the joints to edit; by default the file's. One that the file lacks is added when it
            is first placed.
    """

    def __init__(
        self, path: PathLike, clip: Path | str, names: str | Sequence[str] | None = None
    ) -> None:
        self.path, self.clip, self._text = Path(path), clip, ""
        if self.path.suffix.lower() not in (".csv", ".tsv", ".txt", ""):
            raise ValueError(f"The labeller edits CSV files. Give one in place of {path}.")
        given = [names] if isinstance(names, str) else [] if names is None else list(names)
        self.names = [" ".join(name.split()).strip(" _") for name in given]
        if not all(self.names) or len(set(map(fold, self.names))) < len(given):
            raise ValueError(f"Give each joint a name of its own; got {given}.")
        self.refresh()
        self.names = self.names or self.rows.sheet.layout.names
        if self.rows.sheet.layout.joints.shape[1] != 2:
            raise ValueError(f"{path} has 3D joints, which a click cannot give. Use a new file.")
        real = self.path.resolve()
        lock = real.with_name(f".{real.name}.lock")
        self._lock = FileLock(lock, PATIENCE, mode=0o666)  # the other labeller may be another user

    def refresh(self) -> None:
        """Take in what others have saved."""
        text = read_text(self.path, verbatim=True) if self.path.exists() else ""
        if not text.strip("\ufeff \r\n"):
            if not self.names:
                raise ValueError(f"{self.path} has no joints yet. Give their names.")
            text = blank_table(self.names)
        self._use(text)

    def joints(self, frame: int) -> np.ndarray:
        """A frame's (J, 2) joints, NaN where unlabelled."""
        label = self.rows.clip.labels.get(frame)
        known = (
            {}
            if label is None
            else dict(zip(map(fold, self.rows.names), label.joints, strict=True))
        )
        return np.array([known.get(fold(name), [np.nan] * 2) for name in self.names])

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Keep other labellers waiting, read the file afresh, and save the edits all or none."""
        if self._lock.is_locked:
            yield
            return
        with self._lock:
            self.refresh()
            before = self._text
            try:
                yield
                if self._text != before:
                    self._save()
            except BaseException:
                self._use(before)
                raise

    def place(self, frame: int, joint: int, x: float, y: float) -> Callable[[], None]:
        """Set one joint, or clear it with NaN, and save. Returns a call that takes it back."""
        with self.editing():
            place = None if np.isnan(x) else np.array([x, y], float)
            if self._column(joint) is None and place is not None:
                self._use(self.rows.sheet.with_joint(self.names[joint]))
            if frame not in self.rows.clip.labels and place is not None:
                self._use(self.rows.with_row(frame))
                if frame not in self.rows.clip.labels:
                    raise ValueError(
                        f"A new row of {self.path} would not be read as frame {frame} of "
                        f"{self.rows.clip.name}. Label into a new file."
                    )
            if (column := self._column(joint)) is None or frame not in self.rows.clip.labels:
                return lambda: None
            if place is not None:
                place -= self.rows.clip.corners.get(frame, (0, 0))
            earlier = self._write(frame, self.rows.sheet.joint_cells(column, place))

        def revert() -> None:
            with self.editing():
                self._write(frame, earlier)

        return revert

    def _column(self, joint: int) -> int | None:
        """The joint's place among the table's own."""
        keys, key = list(map(fold, self.rows.sheet.layout.names)), fold(self.names[joint])
        return keys.index(key) if key in keys else None

    def _write(self, frame: int, cells: dict[int, str]) -> dict[int, str]:
        """Change cells of a frame's row, and return what they held."""
        if frame not in self.rows.clip.labels:
            raise ValueError(f"Someone has removed frame {frame} from {self.path}.")
        sheet, row = self.rows.sheet, self.rows.row(frame)
        self._use(sheet.with_cells({row: cells}))
        return {column: sheet.cells(row)[column] for column in cells}

    def _use(self, text: str) -> None:
        """Read a text as training would, so that nothing which it refuses is ever saved."""
        if text != self._text:
            self.rows, self._text = ClipRows(self.path, text, self.clip), text

    def _save(self) -> None:
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise PermissionError(f"{self.path} is read-only. Allow writing, or label into a copy.")
        with atomic_path(self.path) as partial:
            partial.write_bytes(self._text.encode())
