"""Joints in a table: posegp's wide CSV, or DeepLabCut's with its three header rows."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np

from posegp.datasets.images import SUFFIXES
from posegp.datasets.labels import Label, NotJointsError, fold, split_image_path
from posegp.datasets.limits import MAX_COLUMNS, MAX_COORDINATE, check_limit, check_motion_size

_HEADER_WITHIN = 50  # rows
_END = "\ud800"  # cannot occur in UTF-8 text
_GAPS = {"", "-", "nan", "na", "n/a", "#n/a", "null", "none"}
_NO_PLACE = _GAPS | {"-1", "-1.0"}
_SUMMARIES = {"total", "totals", "grand_total", "sum", "average", "mean", "count"}
_FORMULA = tuple("=+-@\t\r")
_AXIS = re.compile(r"(.*[^\s_])[\s_.-]([xyz])", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[+-]?[0-9]+)?")
_FRAME = re.compile(r"([0-9]{1,9})(?![.,]000$)([.,]0*)?")  # 1.000 may mean a thousand

_Rows = Iterator[tuple[int, list[str]]]


@dataclass
class Layout:
    """Which column holds what. A frame's path may be spread over several."""

    width: int
    clip: int | None
    frame: list[int]
    names: list[str]
    joints: np.ndarray  # (J, 2 or 3) column numbers
    # Columns that may mark a joint as missing: (column, joint, "visible" or "likelihood").
    flags: list[tuple[int, int, str]] = field(default_factory=list)
    row: int = 1  # the header's last, counted from 1
    delimiter: str = ","


def as_text(cell: str) -> str:
    """A cell that a spreadsheet will show as it is and never run as a formula."""
    return "'" + cell if cell.lstrip(" '").startswith(_FORMULA) else cell


def _from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell.lstrip(" '").startswith(_FORMULA) else cell


def parse_csv(path: str, text: str) -> tuple[list[str], list[Label]]:
    """The joints' names and a label for each row."""
    layout, rows = find_header(path, text)
    columns = layout.joints.ravel().tolist()
    needed = max(*columns, *layout.frame, layout.clip or 0) + 1
    labels: list[Label] = []
    marks = _DecimalMarks()
    for number, cells in _without_summaries(path, layout, rows):
        where = f"{path}, row {number}"
        if all(cells[column].lower() in _GAPS for column in columns if column < len(cells)):
            continue  # an unlabelled frame, or a note under the table
        if len(cells) < needed or any(cells[layout.width :]):
            raise ValueError(
                f"{where} has {len(cells)} cells but the header has {layout.width}. Give every row "
                "all its cells, and separate them by semicolons if numbers have decimal commas."
            )
        check_motion_size(path, len(labels) + 1, len(layout.names))
        values = np.array([marks.number(where, cells[column]) for column in columns])
        values = values.reshape(layout.joints.shape)
        for column, joint, kind in layout.flags:
            if column < len(cells) and _is_missing(kind, cells[column], values[joint]):
                values[joint] = np.nan
        labels.append(row_label(where, layout, cells, values))
    marks.check()
    return layout.names, labels


def row_label(where: str, layout: Layout, cells: list[str], joints: np.ndarray) -> Label:
    """These joints, for the clip and frame that a row names."""
    image = "/".join(cells[column] for column in layout.frame)
    clip, frame = _frame(where, image)
    if layout.clip is not None:
        clip = _from_text(cells[layout.clip]) or clip
    return Label(where, clip, frame, joints, None, "" if isinstance(frame, int) else image)


def _without_summaries(path: str, layout: Layout, rows: _Rows) -> _Rows:
    """Leave out a spreadsheet's "Total" row. A name that several rows share is a clip's."""
    held = defaultdict(list)
    places = layout.frame if layout.clip is None else [layout.clip, *layout.frame]
    for number, cells in rows:
        words = {fold(cells[i]).rstrip(":") for i in places if i < len(cells)} & _SUMMARIES
        if words:
            held[min(words)].append((number, cells))
        else:
            yield number, cells
    for word, found in held.items():
        if len(found) > 1:
            yield from found
        else:
            warnings.warn(f"Left out {path}, row {found[0][0]}: it is a {word}.", stacklevel=2)


def _is_missing(kind: str, cell: str, position: np.ndarray) -> bool:
    """Lightning Pose's `visible` is 0 for unlabelled, 1 for hidden and 2 for seen."""
    if not _NUMBER.fullmatch(cell.lower()):
        return False
    value = float(cell.replace(",", "."))
    return value < 2 if kind == "visible" else value < 0 or (value == 0 and not position.any())


def _rows(
    path: str, lines: Iterable[str], delimiter: str, first: int, closed: bool = True
) -> _Rows:
    """The rows that are not empty, numbered from `first`. With `closed`, quotes must end."""
    number = first - 1

    def checked(line: str) -> str:
        check_limit(f"{path}, row {number + 1}", line.count(delimiter) + 1, MAX_COLUMNS, "columns")
        return line

    lines = chain(lines, [_END] if closed else [])  # an open quote would swallow this last line
    reader = csv.reader(map(checked, lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, row in enumerate(reader, first):
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                raise ValueError(f"{path}, row {number}: a quote is never closed. Remove it.")
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
    except csv.Error as error:
        if closed:
            raise ValueError(f"{path}, row {number + 1}: {error}. Check its quotes.") from None


def find_header(path: str, text: str) -> tuple[Layout, _Rows]:
    """Try each separator on the first rows, until one of them reads as a header."""
    for delimiter in ",;\t|":
        lines = (line[0] for line in re.finditer(r".*\n|.+", text))
        above: dict[str, list[str]] = {}  # DeepLabCut's rows, by their titles
        for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
            # One line at a time, so that a stray quote in a title swallows nothing.
            for _, cells in _rows(path, [line.replace("\n", "")], delimiter, number, closed=False):
                where, keys = f"{path}, row {number}", [fold(cell) for cell in cells]
                rest = _rows(path, lines, delimiter, number + 1)
                if "coords" in keys and "x" in keys and "bodyparts" in above:
                    if "individuals" in above:
                        table = list(rest)
                        keys = _one_individual(where, above["individuals"], keys, table)
                        rest = iter(table)
                    layout = _deeplabcut_layout(where, above["bodyparts"], keys)
                    return replace(layout, row=number, delimiter=delimiter), rest
                if "frame" in keys and any(_AXIS.fullmatch(cell) for cell in cells):
                    layout = _wide_layout(where, cells, keys)
                    return replace(layout, row=number, delimiter=delimiter), rest
                above |= {key: cells for key in ("individuals", "bodyparts") if key in keys}
    raise NotJointsError(
        f"{path} has no header row like `clip,frame,head_x,head_y` or DeepLabCut's `bodyparts` and "
        "`coords` rows. A COCO file's name must end .json."
    )


def _wide_layout(where: str, cells: list[str], keys: list[str]) -> Layout:
    if keys.count("frame") > 1 or keys.count("clip") > 1:
        raise ValueError(f"{where}: the column frame or clip appears twice. Remove one.")
    matches = {i: match for i, cell in enumerate(cells) if (match := _AXIS.fullmatch(cell))}
    # If our own words have been restyled, as in "Frame" or "HEAD X", so have the joints' names.
    plain = "frame" in cells and all(cells[i][-2:] in ("_x", "_y", "_z") for i in matches)
    spell = str if plain else fold
    columns = [(i, spell(_from_text(match[1])), match[2].lower()) for i, match in matches.items()]
    clip = keys.index("clip") if "clip" in keys else None
    return Layout(len(cells), clip, [keys.index("frame")], *_pair_up(where, columns))


def _one_individual(
    where: str, owners: list[str], axes: list[str], rows: list[tuple[int, list[str]]]
) -> list[str]:
    """The `coords` row, with the columns of unlabelled individuals struck out."""
    columns = {i: owner for i, owner in enumerate(owners) if axes[i : i + 1] in (["x"], ["y"])}
    labelled = {
        owner: None
        for i, owner in columns.items()
        if any(i < len(cells) and cells[i].lower() not in _NO_PLACE for _, cells in rows)
    }
    animals = [owner for owner in labelled if fold(owner) != "single"]  # its name for landmarks
    if len(animals) > 1:
        raise ValueError(
            f"{where}: several individuals are labelled: {', '.join(animals)}. posegp follows one: "
            "remove the others' columns."
        )
    struck = set(columns.values()) - set(labelled or list(columns.values())[:1])
    return ["unused" if i < len(owners) and owners[i] in struck else a for i, a in enumerate(axes)]


def _deeplabcut_layout(where: str, parts: list[str], axes: list[str]) -> Layout:
    parts = list(map(_from_text, parts))
    columns = [
        (i, part, axis)
        for i, (part, axis) in enumerate(zip(parts, axes, strict=False))
        if axis in ("x", "y", "z")
    ]
    if not columns or any(axis in ("x", "y", "z") for axis in axes[len(parts) :]):
        raise ValueError(f"{where}: expected x and y under each of the bodyparts.")
    first = axes.index("coords")  # newer files spread the image's path over three columns
    is_spread = axes[first + 1 : first + 3] == ["", ""] and any(axes[first + 3 : first + 4])
    path_columns = list(range(first, first + (3 if is_spread else 1)))
    names, joints = _pair_up(where, columns)
    numbers = {fold(name): j for j, name in enumerate(names)}
    flags = [
        (i, numbers[fold(part)], axis)
        for i, (part, axis) in enumerate(zip(parts, axes, strict=False))
        if axis in ("visible", "likelihood") and fold(part) in numbers
    ]
    return Layout(len(axes), None, path_columns, names, joints, flags)


def _pair_up(where: str, columns: list[tuple[int, str, str]]) -> tuple[list[str], np.ndarray]:
    """Gather (column, joint, axis) entries into the joints' names and their columns."""
    names: dict[str, str] = {}
    found: dict[tuple[str, str], int] = {}
    for column, name, axis in columns:
        names.setdefault(fold(name), name)
        if not name or found.setdefault((fold(name), axis), column) != column:
            raise ValueError(
                f"{where}: column {name}_{axis} is unnamed or appears twice. Label one individual, "
                "with a name for each joint."
            )
    check_motion_size(where, 1, len(names))
    axes = "xyz" if any(axis == "z" for _, axis in found) else "xy"
    for key, name in names.items():
        for axis in axes:
            if (key, axis) not in found:
                raise ValueError(f"{where}: there is no column {name}_{axis}. Add it.")
    return list(names.values()), np.array([[found[key, axis] for axis in axes] for key in names])


def _frame(where: str, cell: str) -> tuple[str, int | str]:
    if match := _FRAME.fullmatch(cell):
        return "", int(match[1])
    if cell.lower().endswith(SUFFIXES):
        return split_image_path(cell)
    raise ValueError(
        f"{where}: frame {cell[:40]!r} must be a whole number from 0, in up to 9 plain digits, or "
        "an image's file name."
    )


class _DecimalMarks:
    """Reads numbers with a decimal point or comma, and notices when a file leaves it in doubt."""

    def __init__(self) -> None:
        self.first: dict[str, tuple[str, str]] = {}  # where each mark was first seen, and in what
        self.all_like_thousands = True

    def number(self, where: str, cell: str) -> float:
        text = cell.lower().replace("\N{MINUS SIGN}", "-")
        if text in _GAPS:
            return np.nan
        value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else np.inf
        if abs(value) > MAX_COORDINATE:
            raise ValueError(
                f"{where}: {cell[:40]!r} is not a coordinate. Write a number with no mark for "
                "thousands, or leave the cell empty if the joint is unlabelled."
            )
        if mark := "," if "," in text else "." if "." in text else "":
            self.first.setdefault(mark, (where, cell))
            if self.all_like_thousands and not re.fullmatch(r"[1-9][.,][0-9]{3}", text):
                self.all_like_thousands = False
        return value

    def check(self) -> None:
        if len(self.first) == 2 or ("," in self.first and self.all_like_thousands):
            where, cell = list(self.first.values())[-1]
            raise ValueError(
                f"{where}: {cell!r} is ambiguous, as its mark may separate decimals or thousands. "
                "Use one decimal mark throughout, and none for thousands."
            )
