"""Filling a long clip a stretch at a time, since the time is cubic in the unknowns."""

from collections.abc import Iterator

import numpy as np

MOST_UNKNOWNS, MOST_WHOLE_FRAMES = 2400, 300


def stretches(n_gaps: np.ndarray, n_components: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The frames to fill next, and all the frames to look at for that, given each one's gaps (T,).

    Those are the nearest frames with gaps, up to a number of unknowns, and the nearest whole ones.
    """
    gappy, whole = np.flatnonzero(n_gaps), np.flatnonzero(n_gaps == 0)
    ends = np.cumsum(n_gaps[gappy] + n_components)
    parts = ends // (MOST_UNKNOWNS // 2) * (ends.max(initial=0) > MOST_UNKNOWNS)
    for part in np.unique(parts):
        own = gappy[parts == part]
        near = gappy[abs(ends - (part + 0.5) * MOST_UNKNOWNS / 2) < MOST_UNKNOWNS / 2]
        distance = abs(whole[:, None] - own).min(axis=1)
        context = whole[np.argsort(distance, kind="stable")[:MOST_WHOLE_FRAMES]]
        yield own, np.unique(np.concatenate([own, near, context]))
