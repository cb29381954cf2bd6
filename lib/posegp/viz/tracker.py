"""Pictures of the ablations: what each idea is worth, and whether the intervals can be trusted."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from posegp.experiments.report import SPREAD, Report
from posegp.experiments.tracker import FIRST, LAST, LEVELS, Task
from posegp.viz.skeleton import draw_image
from posegp.viz.style import INK, PALETTE, color, figure


def draw_steps(
    ax: Axes, errors: pd.Series, label: str, model: str, spread: pd.Series | None = None
) -> None:
    """A bar for each step's error, from the top down. `label` is like "sign (px)"."""
    name, bracket, units = label.partition(" (")
    colors = [color(FIRST if step == FIRST else model) for step in errors.index]
    bars = ax.barh(errors.index, errors, xerr=spread, color=colors, ecolor=INK)
    ax.bar_label(bars, fmt="%#.3g" if errors.max() < 100 else "%.0f", padding=3, fontsize=8)
    longest = (errors if spread is None else errors + spread).max()
    ax.set(xlim=(0, 1.3 * longest), ylim=(len(errors) - 0.4, -0.6))
    ax.set(title=name, xlabel=f"error{bracket}{units}")
    ax.locator_params(axis="x", nbins=4)


def calibration_axes(ax: Axes) -> None:
    """Label the axes of a calibration plot, and draw the diagonal that an honest model follows."""
    ax.plot([0, 100], [0, 100], ":", color=color("best possible"), linewidth=1)
    ax.set(xlim=(0, 100), ylim=(0, 100), xlabel="interval's claim (%)", ylabel="truths inside (%)")


def draw_cover(ax: Axes, curves: Mapping[str, np.ndarray], colors: Sequence[str] = ()) -> None:
    """Curves of cover at `LEVELS`, by label. The labels name methods unless `colors` are given."""
    for (label, curve), tint in zip(curves.items(), colors or map(color, curves), strict=False):
        ax.plot(100 * LEVELS, curve, "o-", color=tint, label=label, markersize=3, clip_on=False)
    ax.legend(loc="upper left")


def draw_trial(
    axes: Sequence[Axes], task: Task, joints: np.ndarray, cover: np.ndarray, model: str
) -> None:
    """A model's errors on the test frames, from best to worst, and its calibration curve."""
    errors = task.frame_errors(joints)
    axes[0].plot(np.linspace(0, 100, len(errors)), np.sort(errors), color=color(model), label=model)
    axes[0].set_title(f"mean error {errors.mean():.3g}")
    axes[0].legend(loc="upper left")
    draw_cover(axes[1], {model: cover})
    axes[1].set_title(f"90% intervals hold {cover[LEVELS == 0.9].item():.1f}%")


def trial_axes(task: Task, plain: np.ndarray, units: str) -> np.ndarray:
    """Axes for `draw_trial`, with the errors of the plainest model's joints as a backdrop."""
    _, axes = figure(1, 2, width_ratios=[3, 2])
    errors = np.sort(task.frame_errors(plain))
    axes[0].plot(np.linspace(0, 100, len(errors)), errors, color=color(FIRST), label=FIRST)
    axes[0].set(xlabel="test frames, from best to worst (%)", ylabel=f"error ({units})")
    axes[0].set(xlim=(0, 100), ylim=(0, 1.05 * errors[-1]))
    calibration_axes(axes[1])
    return axes


def draw_relevance(ax: Axes, frame: np.ndarray, centres: np.ndarray, relevance: np.ndarray) -> None:
    """A disc at each SIFT descriptor, whose area is the mean relevance of its features."""
    draw_image(ax, frame // 2 + 127)
    sizes = relevance.reshape(len(centres), -1).mean(axis=1)
    x, y = centres.T
    ax.scatter(x, y, s=2 + 450 * sizes / sizes.max(), color=color("ensemble"), alpha=0.8)


def figures(report: Report) -> dict[str, Figure]:
    """Both ablations as bars, and calibration plots, by file name."""
    found = {}
    for model in ("ensemble", "tracker"):
        table = report.table(f"The {model}, one idea at a time: error")
        tasks = [name for name in table if not name.endswith(SPREAD)]
        alt = f"Bars of the {model}'s error as ideas are added, one panel for each kind of data."
        found[f"{model}_ablation"], axes = figure(1, len(tasks), height=2.6, alt=alt, sharey=True)
        for ax, task in zip(axes, tasks, strict=True):
            draw_steps(ax, table[task], task, model, table.get(task + SPREAD))

    alt = "How often intervals hold the truth against how often they claim to, for three models."
    found["calibration"], axes = figure(1, 3, height=2.9, alt=alt, sharey=True)
    panels = {
        "one GP": ("ensemble", FIRST),
        "ensemble": ("ensemble", "+ calibration"),
        "PoseTracker": ("tracker", LAST),
    }
    for ax, (title, (model, step)) in zip(axes, panels.items(), strict=True):
        calibration_axes(ax)
        curves = {task.split(" (")[0]: report.arrays["curves"][model][step, task] for task in tasks}
        draw_cover(ax, curves, PALETTE)
        ax.set_title(title)
        ax.label_outer()
    return found
