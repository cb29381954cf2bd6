"""Which rows of a joints table are one clip's, by the rule that training pairs them with."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from posegp._files import atomic_path
from posegp.datasets.joints import NoLabelsError, parse_joints
from posegp.datasets.joints_csv import row_label
from posegp.datasets.labels import Label, fold
from posegp.datasets.video import image_files, read_video
from posegp.footage.matching import match_labels
from posegp.footage.pictures import LabelledClip, find_image
from posegp.footage.sheet import Sheet, plain
from posegp.footage.sources import find_clips


class ClipRows:
    """One reading of a table, for a video or folder of images, or for a clip's bare name.

    Attributes:
        names: the table's joints, in the order of the labels' own.
        labels, to_do: every clip's labelled rows, and its empty ones.
        clip: this clip's rows by frame, those still to be labelled included.
    """

    def __init__(self, path: Path, text: str, source: Path | str) -> None:
        self.path, self.source, self.sheet = path, source, Sheet(str(path), text)
        try:
            self.names, self.labels = parse_joints(path, plain(text))
        except NoLabelsError:
            self.names, self.labels = self.sheet.layout.names, []
        self.to_do = self._to_do()
        while True:
            try:
                self.clip = self._match([*self.labels, *self.to_do])
                return
            except ValueError as error:  # as in training, an empty row need not name a real frame
                others = [x for x in self.to_do if not str(error).startswith(f"{x.where}:")]
                if len(others) == len(self.to_do):
                    raise
                self.to_do = others

    def row(self, frame: int) -> int:
        """A frame's row in the table."""
        return _row(self.clip.labels[frame])

    def pictures(self, frames: list[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Those of these rising frames that exist, each with the picture that training uses."""
        saved = {n: self.clip.labels[n] for n in frames if n in self.clip.saved}
        images = replace(self.clip, labels=saved).frames()
        decoded = read_video(self.clip.path, select=set(frames) - set(saved))
        for number in frames:
            if (picture := next(images if number in saved else decoded, None)) is not None:
                yield number, picture

    def with_row(self, frame: int) -> str:
        """The table's text with an empty row for a frame, among the clip's own if it has any."""
        sheet, layout, own = self.sheet, self.sheet.layout, self.clip.labels
        values = dict(zip(layout.frame, self._frame_cells(frame), strict=True))
        if layout.clip is not None:
            spelling = next((label.clip for label in own.values() if label.clip), None)
            values[layout.clip] = spelling or self._clip_cell()
        earlier = [_row(label) for number, label in own.items() if number < frame]
        others = [self.row(min(own)) - 1] if own else map(_row, [*self.labels, *self.to_do])
        return sheet.with_row(max(earlier or others, default=layout.row), values)

    def _to_do(self) -> list[Label]:
        """The rows that name a frame but have no label, less any that repeat a frame."""
        found = {(fold(label.clip), label.frame): label for label in self.labels}
        labelled, gaps = set(map(_row, self.labels)), np.full((len(self.names), 2), np.nan)
        for row, cells in self.sheet.rows.items():
            if row not in labelled:
                with suppress(ValueError, IndexError):  # a note
                    label = row_label(f"{self.path}, row {row}", self.sheet.layout, cells, gaps)
                    label = replace(label, file=self.path)
                    found.setdefault((fold(label.clip), label.frame), label)
        return list(found.values())[len(self.labels) :]

    def _match(self, labels: list[Label]) -> LabelledClip:
        if isinstance(self.source, str):
            own = [label for label in labels if fold(label.clip) in ("", fold(self.source))]
            numbered = {label.frame: label for label in own if isinstance(label.frame, int)}
            return LabelledClip(self.source, Path(self.source), numbered)
        with warnings.catch_warnings(action="ignore"):  # they are about training
            clips = find_clips(self.source)
            found = match_labels(labels, clips, quiet=True)
        if found and found[0].path != self.source:
            raise ValueError(
                f"The images in {self.path} are not numbered as frames of {self.source}. Give "
                f"their folder, {found[0].path}, as the source."
            )
        return found[0] if found else LabelledClip(next(iter(clips)), self.source, {})

    def _clip_cell(self) -> str:
        """A clip away from the table goes by its path, as another folder may use its name too."""
        folder, source = map(Path, map(os.path.abspath, (self.path.parent, self.source)))
        if isinstance(self.source, str) or folder in (source, source.parent):
            return self.clip.name
        is_near = folder.drive == source.drive
        return Path(os.path.relpath(source, folder) if is_near else source).as_posix()

    def _frame_cells(self, frame: int) -> list[str]:
        """The frame's number, or its image's path where the table has those."""
        columns, own = self.sheet.layout.frame, list(self.clip.labels.values())
        examples = own or [*self.labels, *self.to_do]
        files = image_files(self.source) if isinstance(self.source, Path) else None
        is_named = examples[0].image if examples else self.sheet.is_deeplabcut and files
        if len(columns) == 1 and not (is_named and (files or self.sheet.is_deeplabcut)):
            return [str(frame)]
        if own:
            *folders, last = (self.sheet.rows[_row(own[0])][column] for column in columns)
            name = files[frame].name if files else self._extract(frame, own[0])
            return [*folders, last.removesuffix(PureWindowsPath(last).name) + name]
        if not files:
            raise ValueError(
                f"The rows of {self.path} name images, and none is from {self.clip.name}. Label "
                "this video into a new file."
            )
        parts = Path(os.path.abspath(files[frame])).parts[-3:]
        return list(parts) if len(columns) > 1 else ["/".join(parts)]

    def _extract(self, frame: int, like: Label) -> str:
        """Name a video's frame like another's image, and save it beside that, if it is there."""
        name = re.sub(r"\d+(?=\.\w+$)", lambda old: str(frame).zfill(len(old[0])), str(like.frame))
        if (other := find_image(like)) and not other.with_name(name).exists():
            for _, picture in self.pictures([frame]):
                with atomic_path(other.with_name(name)) as partial:
                    Image.fromarray(picture).save(partial)
        return name


def _row(label: Label) -> int:
    return int(label.where.rpartition(" ")[2])
