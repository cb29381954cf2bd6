"""Pictures for the HumanEva experiment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from posegp.datasets import Recording
from posegp.experiments.comparison import GATE, NEIGHBOURS, TRACKER
from posegp.experiments.report import Report
from posegp.viz.scores import error_bars
from posegp.viz.skeleton import draw_image, draw_skeleton_3d
from posegp.viz.style import color, figure


def draw_poses(
    ax: Axes,
    video: Recording,
    poses: Mapping[str, np.ndarray],
    azimuth: float = 0.0,
    mark: str | None = None,
) -> None:
    """(J, 3) poses in a camera's frame, by method. At azimuth 0 we stand where the camera does.

    `mark` names a joint to draw with a large dot.
    """
    view: dict[str, Any] = {"azimuth": azimuth, "elevation": 8, "up": "-y"}
    for k, (method, joints) in enumerate(poses.items()):
        reach = None if k else 950
        draw_skeleton_3d(
            ax, joints, video.parents, color(method), reach=reach, label=method, **view
        )
        if mark is not None:
            dot = joints[[video.names.index(mark)]]
            draw_skeleton_3d(ax, dot, [-1], color(method), markersize=9, **view)


def error_breakdown(test: Recording, predictions: Mapping[str, np.ndarray]) -> Figure:
    """Each method's error by joint, with left and right together, and by action."""
    alt = "Bars of error by joint and by action. Errors grow towards the ends of the limbs."
    fig, axes = figure(1, 2, alt=alt, width_ratios=[8, 3], sharey=True)
    kinds = [name.removeprefix("l_").removeprefix("r_") for name in test.names]
    for k, (method, joints) in enumerate(predictions.items()):
        distances = pd.DataFrame(np.linalg.norm(joints - test.joints, axis=2))
        by_joint = distances.mean().groupby(kinds, sort=False).mean().iloc[1:]  # not the root
        by_action = distances.mean(axis=1).groupby(test.info["action"]).mean()
        for ax, means in zip(axes, (by_joint, by_action), strict=True):
            at, width = np.arange(len(means)), 0.8 / len(predictions)
            ax.bar(at - 0.4 + (k + 0.5) * width, means, width, color=color(method), label=method)
            ax.set_xticks(at, means.index)
    axes[0].set(xlabel="joint", ylabel="mean error (mm)")
    axes[1].set(xlabel="action")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return fig


def figures(report: Report) -> dict[str, Figure]:
    """Table 3 as bars, its breakdown and some predictions, by file name."""
    test, outcomes = report.arrays["test"], report.arrays["outcomes"]
    predictions = {method: outcomes[method].joints for method in (NEIGHBOURS, GATE, TRACKER)}
    alt = "Evenly spaced test frames, each above its true 3D pose and the logistic gate's."
    examples, axes = figure(2, 5, height=3.9, alt=alt)
    rows = np.linspace(0, len(test) - 1, 7).astype(int)[1:-1]
    for (above, below), row in zip(axes.T, rows, strict=True):
        draw_image(above, test.frames[row], test.info["action"][row])
        draw_poses(below, test, {"truth": test.joints[row], GATE: predictions[GATE][row]})
    examples.legend(*axes[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return {
        "table3_errors": error_bars(report.table("Table 3"), "mm"),
        "joints_and_actions": error_breakdown(test, predictions),
        "poses": examples,
    }
