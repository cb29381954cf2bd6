"""A table of errors, as bars."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from posegp.experiments.report import SPREAD
from posegp.viz.style import INK, color, figure


def error_bars(table: pd.DataFrame, units: str) -> Figure:
    """One panel for each measured column of a table whose rows are methods."""
    columns = [name for name in table if not name.endswith(SPREAD) and "published" not in name]
    winner = table[columns].mean(axis=1).idxmin()
    alt = f"Bars of each method's mean joint error. The shortest on average is {winner}."
    options: dict[str, Any] = {"sharex": True, "sharey": True, "squeeze": False}
    fig, axes = figure(1, len(columns), height=0.9 + 0.23 * len(table), alt=alt, **options)
    largest = np.nanmax(table[columns])
    for ax, name in zip(axes[0], columns, strict=True):
        colors, spread = [color(method) for method in table.index], table.get(name + SPREAD)
        bars = ax.barh(table.index, table[name], xerr=spread, color=colors, ecolor=INK)
        ax.bar_label(bars, fmt="%.0f" if largest > 80 else "%.1f", padding=2, fontsize=8)
        ax.set(title=name, xlabel=f"mean joint error ({units})", xlim=(0, 1.25 * largest))
    axes[0, 0].invert_yaxis()
    return fig
