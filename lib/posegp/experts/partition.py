"""Dividing the training poses among experts (section 2). Poses come scaled by `pose_scaler`."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from posegp._arrays import nearest, thin
from posegp._parallel import one_thread

MOST_EXPERTS, LARGEST_EXPERT = 32, 1000  # the defaults stop here, so cost grows linearly with N


def default_count(n_rows: int) -> int:
    """T: 3 experts for 100 rows, 10 for 1,000, and 32 from 10,000 on."""
    return int(np.clip(np.sqrt(n_rows / 10), 1, MOST_EXPERTS))


def expert_size(n_rows: int) -> int:
    """S for image features, which need many rows: a third of them all, up to 400."""
    return min(max(n_rows // 3, 1), 400)


def choose_centers(poses: np.ndarray, count: int, how: str, random_state: Any) -> np.ndarray:
    """Up to `count` distinct training poses: random, or the nearest to k-means' centres."""
    rng = check_random_state(random_state)
    sample = poses[rng.permutation(len(poses))[: max(5000, 10 * count)]]
    distinct = rng.permutation(np.unique(sample.round(6), axis=0))
    if how == "random" or len(distinct) <= count:
        return distinct[:count]
    from sklearn.cluster import KMeans  # slow to import, and only fitting needs it

    with one_thread():
        means = KMeans(count, n_init=3, random_state=rng).fit(sample).cluster_centers_
    return distinct[np.unique(assign(means, distinct))]


def assign(poses: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The paper's class labels: for each pose, the number of the nearest centre."""
    return nearest(poses, centers, 1)[:, 0]


def default_members(
    centers: np.ndarray, poses: np.ndarray, labels: np.ndarray, least: int = 20
) -> list[np.ndarray]:
    """Each expert's rows: its share of the poses and a margin, so that it need not extrapolate.

    With only a few experts a margin would reach into another branch, so they get none.
    """
    overlap = np.clip((len(centers) + 1) / 4, 1.0, 1.5)
    shares = np.bincount(labels, minlength=len(centers))
    sizes = np.minimum(np.maximum(overlap * shares, least), len(poses)).astype(int)
    members = (nearest(c[None], poses, s)[0] for c, s in zip(centers, sizes, strict=True))
    return [rows[thin(len(rows), LARGEST_EXPERT)] for rows in members]
