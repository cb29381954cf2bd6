"""What an experiment returns, and how it prints."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

SPREAD = " sd"  # the column "error sd" holds the spread of the column "error"


def summarise(scores: pd.DataFrame, rows: str, columns: str, values: str) -> pd.DataFrame:
    """Pivot one-score-a-row records into means over the splits, in order of first appearance.

    Where there are several splits, each column is followed by its standard deviation.
    """
    index = pd.Index(scores[rows].unique(), name=rows)
    table = {}
    for column, part in scores.groupby(columns, sort=False):
        grouped = part.groupby(rows)[values]
        table[column] = grouped.mean()
        if grouped.count().max() > 1:
            table[f"{column}{SPREAD}"] = grouped.std()
    return pd.DataFrame(table).reindex(index).dropna(how="all")


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with "mean ± spread" in one cell and about three significant digits."""
    text = {}
    for name in table:
        column = table[name]
        if str(name).endswith(SPREAD):
            continue
        if column.dtype.kind != "f":
            text[name] = column
            continue
        typical = column.abs().median()
        digits = int(np.clip(2 - np.floor(np.log10(typical)), 1, 4)) if typical > 0 else 2
        digits = 2 if "published" in str(name) else digits
        spreads = table.get(f"{name}{SPREAD}", column * np.nan)
        text[name] = [
            " ± ".join(f"{v:.{digits}f}" for v in pair if not np.isnan(v)) or "-"
            for pair in zip(column, spreads, strict=True)
        ]
    return pd.DataFrame(text, index=table.index.set_names([None] * table.index.nlevels))


@dataclass(eq=False)
class Report:
    """Titled tables of numbers, notes on how they were made, and what the figures need."""

    title: str
    tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)
    arrays: dict[str, Any] = field(default_factory=dict, repr=False)

    def table(self, start: str) -> pd.DataFrame:
        """The first table whose title starts with these words."""
        for title, table in self.tables.items():
            if title.startswith(start):
                return table
        raise ValueError(
            f"No table's title starts with {start!r}. Choose from {list(self.tables)}."
        )

    def __str__(self) -> str:
        blocks = [f"{self.title}\n{'=' * len(self.title)}"]
        blocks += [f"{title}\n{readable(t).to_string()}" for title, t in self.tables.items()]
        notes = (textwrap.fill(f"- {note}", 100, subsequent_indent="  ") for note in self.notes)
        return "\n\n".join([*blocks, "\n".join(notes)]).rstrip()
