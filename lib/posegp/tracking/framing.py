"""Choose the tracker's view, and find where it looks in each training frame."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from posegp._arrays import thin
from posegp.features.cells import cell_maps, channel_gains
from posegp.tracking.boxes import from_joints
from posegp.tracking.colours import from_colours
from posegp.tracking.following import LocatedView, fit_locator
from posegp.tracking.intake import Labelled
from posegp.tracking.sparse import fit_sparse
from posegp.tracking.views import (
    SIDE,
    Cut,
    SilhouetteView,
    View,
    WholeView,
    halved,
    into_frame,
    into_window,
    window_shape,
)

MARGIN = 0.15  # around the joints, as a share of the subject's size
Cutter = Callable[[int], Cut]  # from a training row to its window and place


def _scenes(data: Labelled) -> np.ndarray:
    """Each frame's sides (N, 2), in the units of a box's size."""
    return data.sizes / np.sqrt(data.sizes.prod(axis=1, keepdims=True))


def _bounded(view: LocatedView, data: Labelled, boxes: np.ndarray) -> LocatedView:
    """The view with a window that holds nearly all that the joints reach, round the true boxes."""
    axes = np.array([view.axes(box) for box in boxes])
    local = ((data.joints - boxes[:, None, :2]) * _scenes(data)[:, None]) @ np.linalg.inv(axes)
    local[np.abs(local) > 2] = np.nan
    low, high = np.nanpercentile(local, [0.5, 99.5], axis=(0, 1))
    extent = np.maximum(high - low + 2 * MARGIN * max(*high - low), 0.5)
    shape = window_shape(extent, SIDE, 2)
    return replace(view, bounds=np.array([(low + high) / 2, extent]), shape=shape)


def _held_out_error(cutter: Cutter, data: Labelled, fold: np.ndarray) -> float:
    """The error of one quick GP on these windows."""
    rows = thin(len(fold), 300)
    windows, places = map(np.array, zip(*map(cutter, rows), strict=True))
    cells, joints = cell_maps(halved(windows), (8,), True)[0], data.joints[rows]
    X, Y = (cells * channel_gains(cells)).reshape(len(rows), -1), into_window(joints, places)
    rng = np.random.default_rng(0)
    (gp,) = fit_sparse(X, [Y.reshape(len(Y), -1)], fold[rows], len(rows), 1.0, 0.02, rng)
    found = into_frame(gp.predict(X, fold[rows])[0].reshape(Y.shape), places)[0]
    units = data.sizes[rows, None] if joints.shape[2] == 2 else 1
    return float(np.nanmean(np.linalg.norm((found - joints) * units, axis=2)))


def choose_view(
    data: Labelled, fold: np.ndarray, masks: bool, crop: bool, augment: bool, rng: Any
) -> tuple[View, Cutter, Cutter]:
    """The view; its windows, found without each frame's fold; and those with the misses put right.

    A view that follows the subject turns or zooms with it, if that is clearly better when held out.
    """

    def plain(view: View) -> tuple[View, Cutter, Cutter]:
        def cutter(row: int) -> Cut:
            return view(data.frames[row])

        return view, cutter, cutter

    whole = plain(SilhouetteView() if masks else WholeView(window_shape(data.sizes[0], SIDE, 2)))
    if masks or not crop:
        return whole
    flat, scenes = data.joints.shape[2] == 2, _scenes(data)
    if flat:
        boxes = from_joints(data.joints, scenes)
    else:
        boxes, extent = from_colours(data.frames)
    locator = fit_locator(data.frames, boxes, np.unique(data.sizes, axis=0), fold, augment, rng)
    found = np.array([locator(frame, f)[0] for frame, f in zip(data.frames, fold, strict=True)])

    def cutter(view: LocatedView, boxes: np.ndarray) -> Cutter:
        return lambda row: view.around(data.frames[row], boxes[row])

    ways = list(product((False, True) if flat else (False,), (False, True)))
    if flat:
        views = [_bounded(LocatedView(locator, np.empty(0), (0, 0), *w), data, boxes) for w in ways]
    else:
        bounds, shape = np.array([[0, 0], extent]), window_shape(extent, SIDE, 2)
        views = [LocatedView(locator, bounds, shape, *way) for way in ways]
    errors = [_held_out_error(cutter(view, found), data, fold) for view in views]
    view = views[np.argmin(1.1 ** np.sum(ways, axis=1) * errors)]
    if not flat and _held_out_error(whole[1], data, fold) < min(errors):
        return whole
    astray = np.linalg.norm((found - boxes)[:, :2] * scenes, axis=1) > 0.2 * np.exp(boxes[:, 3])
    astray |= view.turns & (np.cos(found[:, 2] - boxes[:, 2]) < 0.8)
    return view, cutter(view, found), cutter(view, np.where(astray[:, None], boxes, found))
