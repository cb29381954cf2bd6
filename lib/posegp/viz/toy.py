"""Pictures of the sine toy. An expert keeps its colour, from the lowest y to the highest."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from posegp.experiments.toy import forward
from posegp.gp import Mixture
from posegp.viz.curves import draw_band
from posegp.viz.style import INK, PALE, PALETTE, color, figure

LIMITS = (-0.15, 1.15)
GRID = np.linspace(*LIMITS, 131)


def panels(*titles: str, height: float = 3.2) -> tuple[Figure, Any]:
    """A row of panels of y against x, each with the noise-free curve."""
    width = 4.6 if len(titles) == 1 else 8.0
    fig, axes = figure(1, len(titles), width=width, height=height, sharey=True)
    for ax, title in zip(fig.axes, titles, strict=True):
        prepare(ax, title)
        ax.label_outer(remove_inner_ticks=True)
    return fig, axes


def prepare(ax: Axes, title: str = "") -> None:
    """Label some axes as y against x, and draw the noise-free curve."""
    y = np.linspace(0, 1, 100)
    ax.plot(forward(y), y, color=INK, linewidth=1, zorder=4)
    ax.set(xlim=LIMITS, ylim=LIMITS, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], title=title)
    ax.set(xlabel="feature x (what we see)", ylabel="pose y (what we want)")


def dots(ax: Axes, X: np.ndarray, y: np.ndarray, color: Any = PALE, **line: Any) -> None:
    """Draw y against the first feature."""
    line = {"ms": 3, "alpha": 0.8} | line
    ax.plot(X[:, 0], y, "o", color=color, mew=0, **line)


def expert_colors(model: Any) -> list[str]:
    """Each expert's colour."""
    return [PALETTE[rank % len(PALETTE)] for rank in model.centers_[:, 0].argsort().argsort()]


def draw_members(ax: Axes, model: Any, X: np.ndarray, y: np.ndarray) -> None:
    """Colour each expert's training points, and mark its centre. Unused points stay grey."""
    dots(ax, X, y)
    for expert, centre, shade in zip(
        model.experts_, model.centers_, expert_colors(model), strict=True
    ):
        dots(ax, X[expert.rows], y[expert.rows], shade, ms=4)
        ax.plot(LIMITS[0] + 0.03, centre[0], ">", color=shade, markersize=8)


def draw_experts(ax: Axes, model: Any) -> None:
    """Draw every expert's own prediction, whatever the gate thinks of it."""
    for i, shade in enumerate(expert_colors(model)):
        expert, z = model.experts_[i], model.x_scaler_(GRID[:, None])
        mean, variance = expert.predict(
            expert.kernel(z, model.X_[model.rows_.searchsorted(expert.rows)])
        )
        std = model.y_scaler_.scale * np.sqrt(variance)
        draw_band(ax, GRID, model.y_scaler_.undo(mean)[:, 0], std[:, 0], shade, label=None)


def draw_samples(ax: Axes, X: np.ndarray, prediction: Mixture, method: str) -> None:
    """Draw one random answer for each row of X, in the method's colour."""
    dots(ax, X, prediction.sample(1, random_state=0)[0], color(method))


def draw_weights(ax: Axes, model: Any, weights: np.ndarray) -> None:
    """Draw the experts' weights (len(GRID), T) against x, stacked."""
    order = model.centers_[:, 0].argsort()
    shades = np.array(expert_colors(model))[order]
    names = ["lower", "middle", "upper"] if len(order) == 3 else []
    ax.stackplot(GRID, weights.T[order], colors=shades, labels=names, alpha=0.85)
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlabel="feature x")


def draw_path(ax: Axes, alphas: np.ndarray, path: np.ndarray) -> None:
    """Draw the size of each feature's weights, from `path` (len(alphas), T, D), against alpha."""
    sizes = np.abs(path).sum(axis=1)
    ax.plot(alphas, sizes[:, 0], color=color("logistic gate"), label="the useful feature")
    noise = ax.plot(alphas, sizes[:, 1:], color="#999999", linewidth=0.8)
    noise[0].set_label("noise features")
    ax.set(xscale="log", xlabel="penalty α", ylabel="size of weights (standardised)")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    ax.legend(loc="upper right")


def noise_curves(results: pd.DataFrame) -> Figure:
    """RMSE and NLD against "noise features" for each "method": the mean and spread over seeds."""
    fig, axes = figure(1, 2, height=3.9)
    for method, rows in results.groupby("method", sort=False):
        dashes = ":" if method == "best possible" else "--" if "," in str(method) else "-"
        for ax, score in zip(axes, ("RMSE", "NLD"), strict=True):
            by_count = rows.groupby("noise features")[score]
            mean, std, shade = by_count.mean(), by_count.std(), color(str(method))
            ax.plot(mean, dashes, color=shade, marker="" if dashes == ":" else "o", label=method)
            ax.fill_between(mean.index, mean - std, mean + std, color=shade, alpha=0.2, lw=0)
            ax.set(xlabel="number of noise features", ylabel=f"{score} (lower is better)")
    entries = axes[0].get_legend_handles_labels()
    fig.legend(*entries, loc="outside upper center", ncols=3, handlelength=4)
    return fig
