"""The text of a joints CSV, in which cells change and every other character stays."""

import csv
import re
from collections.abc import Mapping, Sequence

import numpy as np

from posegp.datasets.joints import as_cells
from posegp.datasets.joints_csv import as_text, find_header
from posegp.datasets.labels import fold

# What a person's click puts beside a joint that is in view, and beside one that is hidden.
_BESIDE = {"std": ("0", "0"), "likelihood": ("1", "0"), "visible": ("2", "1")}


class Sheet:
    """A wide or DeepLabCut table. Its rows are numbered from 1, as in messages.

    Attributes:
        layout: which column holds what.
        rows: the values in each row under the header that is not empty.
    """

    def __init__(self, path: str, text: str) -> None:
        self.layout, rows = find_header(path, plain(text))
        self.rows = dict(rows)
        lines, top = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text), self.layout.row
        reader = csv.reader(lines[top:], delimiter=self.layout.delimiter, skipinitialspace=True)
        ends = [top + reader.line_num for _ in reader]  # a quoted cell may span lines
        spans = zip([top, *ends], ends, strict=False)
        self._records = lines[:top] + ["".join(lines[start:end]) for start, end in spans]
        self._newline = _ending(lines[0]) or "\n"
        self._header = [fold(_unquoted(cell)) for cell in self.cells(top)]
        self.is_deeplabcut = self._header[self.layout.frame[0]] == "coords"
        columns = self.layout.joints.ravel().tolist()
        has_comma = any(
            "," in row[i] for row in self.rows.values() for i in columns if i < len(row)
        )
        self._decimal_mark = "," if has_comma else "."

    def cells(self, row: int) -> list[str]:
        """A row's cells as they are written, with their quotes and spaces, up to the full width."""
        mark = re.escape(self.layout.delimiter)
        record = self.layout.delimiter + self._records[row - 1].rstrip("\r\n")
        cells = re.findall(rf'{mark}((?: *"(?:[^"]|"")*")?[^{mark}]*)', record)
        return cells + [""] * (self.layout.width - len(cells))

    def joint_cells(self, joint: int, place: np.ndarray | None) -> dict[int, str]:
        """By column, what to write for a joint at a place, or hidden."""
        numbers = as_cells(np.full(2, np.nan) if place is None else place)
        numbers = [number.replace(".", self._decimal_mark) for number in numbers]
        cells = dict(zip(self.layout.joints[joint].tolist(), numbers, strict=True))
        cells |= {i: _BESIDE[kind][place is None] for i, kind in self._beside(joint).items()}
        return {column: _quoted(value, self.layout.delimiter) for column, value in cells.items()}

    def with_cells(self, changes: Mapping[int, Mapping[int, str]]) -> str:
        """The text with cells replaced, by row and column. A column just past the end is added."""
        records = list(self._records)
        for row, written in changes.items():
            cells = dict(enumerate(self.cells(row))) | dict(written)
            records[row - 1] = self.layout.delimiter.join(cells.values()) + _ending(
                records[row - 1]
            )
        return "".join(records)

    def with_row(self, after: int, values: Mapping[int, str]) -> str:
        """The text with a new row, given its values by column."""
        cells = [self._written(values.get(column, "")) for column in range(self.layout.width)]
        above, below = "".join(self._records[:after]), "".join(self._records[after:])
        above += "" if _ending(above) else self._newline
        return above + self.layout.delimiter.join(cells) + self._newline + below

    def with_joint(self, name: str) -> str:
        """The text with empty columns for a joint at the right."""
        layout = self.layout
        if self.is_deeplabcut:
            like = [*layout.joints[0].tolist(), *self._beside(0)]
            added = {}
            for row in range(1, layout.row + 1):
                cells = self.cells(row)
                title = fold(_unquoted(cells[layout.frame[0]]))
                if title == "bodyparts":
                    added[row] = [self._written(name)] * len(like)
                elif title in ("scorer", "individuals", "coords"):
                    added[row] = [cells[column] for column in like]
        else:
            added = {layout.row: [self._written(f"{name}_{axis}") for axis in "xy"]}
        gaps = [""] * len(added[layout.row])
        added |= {row: gaps for row, cells in self.rows.items() if len(cells) > layout.joints.max()}
        return self.with_cells({row: dict(enumerate(added[row], layout.width)) for row in added})

    def _beside(self, joint: int) -> dict[int, str]:
        """The columns that say how sure a joint's place is, and their kinds."""
        if self.is_deeplabcut:
            return {column: kind for column, own, kind in self.layout.flags if own == joint}
        name = as_text(self.layout.names[joint])
        kinds = {fold(f"{name}_{axis}_std"): "std" for axis in "xy"}
        kinds[fold(f"{name}_likelihood")] = "likelihood"
        return {column: kinds[key] for column, key in enumerate(self._header) if key in kinds}

    def _written(self, value: str) -> str:
        return _quoted(as_text(value), self.layout.delimiter)


def blank_table(names: Sequence[str]) -> str:
    """The header of a wide table."""
    columns = (_quoted(as_text(f"{name}_{axis}"), ",") for name in names for axis in "xy")
    return ",".join(["clip", "frame", *columns]) + "\r\n"


def plain(text: str) -> str:
    """A file's text as the readers take it: with newlines, and no byte-order mark."""
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def _ending(record: str) -> str:
    return record[len(record.rstrip("\r\n")) :]


def _quoted(value: str, delimiter: str) -> str:
    is_plain = not set(value) & set(f'"\r\n{delimiter}')
    return value if is_plain else '"' + value.replace('"', '""') + '"'


def _unquoted(cell: str) -> str:
    return cell.lstrip("\ufeff ").rstrip().removeprefix('"').removesuffix('"').replace('""', '"')
