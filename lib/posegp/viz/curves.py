"""Pictures of a Gaussian process with one input and one output."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from posegp.viz.style import COLORS, INK


def draw_points(ax: Axes, x: np.ndarray, y: np.ndarray, **line: Any) -> None:
    """Draw a few measurements as bold dots."""
    ax.plot(x, y, "o", color=INK, mec="white", ms=6.5, zorder=5, **line)


def draw_band(
    ax: Axes,
    x: np.ndarray,
    mean: np.ndarray,
    std: np.ndarray,
    color: Any = COLORS["one gp"],
    label: str | None = "mean ± 2 standard deviations",
) -> None:
    """Draw a mean, in a band of two standard deviations: 95% of a Gaussian."""
    x = np.ravel(x)
    ax.fill_between(x, mean - 2 * std, mean + 2 * std, color=color, alpha=0.25, linewidth=0)
    ax.plot(x, mean, color=color, linewidth=2.2, label=label)


def draw_score_map(ax: Axes, lengths: np.ndarray, spreads: np.ndarray, scores: np.ndarray) -> None:
    """Draw log marginal likelihoods (len(spreads), len(lengths)), with a star on the best."""
    top = np.ceil(scores.max())
    levels = np.arange(top - 20, top + 1, 2)
    shades = ax.contourf(lengths, spreads, scores, levels, extend="min")
    ax.figure.colorbar(shades, ax=ax, label="log marginal likelihood")
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    ax.plot(lengths[column], spreads[row], "*", color=INK, markersize=11)
    ax.set(xscale="log", yscale="log", xlabel="length scale (s)")
    ax.set(ylabel="noise standard deviation (m)", xlim=lengths[[0, -1]], ylim=spreads[[0, -1]])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:g}")
    ax.minorticks_off()
