"""Frames, and skeletons in two and three dimensions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.patheffects import withStroke
from scipy.spatial.transform import Rotation

from posegp.viz.style import INK, PALE

# Rows: the directions that are right, up and towards the viewer when both angles are zero.
_FRONT_VIEWS = {
    "y": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "-y": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    "z": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
}


def draw_image(ax: Axes, image: np.ndarray, title: str | None = None) -> None:
    """Draw an RGB frame, a grey frame or a mask, without axis marks."""
    top = 255 if image.dtype == np.uint8 and image.max() > 1 else None
    ax.imshow(image, cmap="gray", vmin=0, vmax=top, interpolation_stage="data")
    ax.set_axis_off()
    if title is not None:
        ax.set_title(title)


def draw_skeleton(
    ax: Axes,
    joints: np.ndarray,
    parents: Sequence[int],
    color: Any = INK,
    *,
    std: np.ndarray | None = None,
    **line: Any,
) -> None:
    """Draw bones and joints, edged in white so that they show on any background.

    Args:
        joints: (J, 2) as x, y. A NaN joint is left out, with its bones. For pixel coordinates
            with no image beneath, set `ax.set(aspect="equal", ylim=(height, 0))`.
        parents: the joint that each joint hangs from, or -1.
        std: (J,) or (J, 2), drawn as an ellipse of two standard deviations around each joint.
        line: passed to `Axes.plot`, such as `label`, `alpha` or `linewidth`.
    """
    joints = np.asarray(joints, dtype=float)
    ends = [parent if parent >= 0 else joint for joint, parent in enumerate(parents)]
    path = np.stack([joints, joints[ends], np.full_like(joints, np.nan)], axis=1).reshape(-1, 2)
    width = line.pop("linewidth", line.pop("lw", 2.0))
    edge = [withStroke(linewidth=width + 1.2, foreground="white")]
    line = {"marker": "o", "markersize": 1.6 * width, "path_effects": edge} | line
    ax.plot(*path.T, color=color, linewidth=width, solid_capstyle="round", **line)
    if std is not None:
        across, down = 4 * np.broadcast_to(np.reshape(std, (len(joints), -1)), joints.shape).T
        place: dict[str, Any] = {"units": "xy", "offsets": joints, "offset_transform": ax.transData}
        ellipses = EllipseCollection(across, down, 0, color=color, alpha=0.3, **place)
        ax.add_collection(ellipses, autolim=False)


def draw_skeleton_3d(
    ax: Axes,
    joints: np.ndarray,
    parents: Sequence[int],
    color: Any = INK,
    *,
    azimuth: float = 30.0,
    elevation: float = 15.0,
    up: str = "y",
    reach: float | None = None,
    **line: Any,
) -> None:
    """Draw a 3D skeleton on ordinary axes, which redraw several times faster than 3D ones.

    Args:
        joints: (J, 3), with the root near the origin.
        azimuth, elevation: the viewpoint, in degrees.
        up: the axis that points up: "y", "z", or "-y" for a camera's frame.
        reach: if given, the view spans this distance each way from the origin, above a floor
            grid. Give it for the first skeleton on the axes.
    """
    if up not in _FRONT_VIEWS:
        raise ValueError(f"up is {up!r}: use one of {', '.join(_FRONT_VIEWS)}.")
    turn = Rotation.from_euler("yx", [-azimuth, elevation], degrees=True)
    if reach is not None:
        marks = np.linspace(-0.5, 0.5, 5)
        rails = np.array([[mark, -0.9, end] for mark in marks for end in (-0.5, 0.5, np.nan)])
        floor = reach * np.vstack([rails, rails[:, ::-1]]) @ turn.as_matrix().T
        ax.plot(floor[:, 0], floor[:, 1], color=PALE, linewidth=0.7, zorder=0)
        ax.set(xlim=(-reach, reach), ylim=(-1.2 * reach, reach))
    seen = np.asarray(joints) @ (turn.as_matrix() @ _FRONT_VIEWS[up]).T
    draw_skeleton(ax, seen[:, :2], parents, color, **line)
    ax.set_aspect("equal")
    ax.set_axis_off()
