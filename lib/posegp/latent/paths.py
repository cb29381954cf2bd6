"""A way from one pose to another that stays where the GPLVM is sure."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from posegp._arrays import sq_distances


def route(poses: np.ndarray) -> np.ndarray:
    """The rows of `poses` (N, P) that lead from the first to the last.

    A step costs its squared length, so many short steps among known poses beat one leap.
    """
    costs = sq_distances(poses, poses) + 1e-6  # to SciPy, a zero is no edge at all
    before = dijkstra(costs, indices=0, return_predecessors=True)[1]
    rows = [len(poses) - 1]
    while rows[-1]:
        rows.append(before[rows[-1]])
    return np.array(rows[::-1])


def evenly(poses: np.ndarray, n: int) -> np.ndarray:
    """n poses at equal steps along the line through `poses` (N, P), its ends among them."""
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(poses, axis=0), axis=1)))
    places = np.linspace(0, along[-1], n)
    return np.column_stack([np.interp(places, along, column) for column in poses.T])
