"""Dividing the training poses among experts."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state

from posegp._parallel import one_thread
from posegp.gp.kernel import smallest, sq_distances
from posegp.gp.scaling import Scaler, blocks

MOST_EXPERTS, LARGEST_EXPERT = 32, 1000  # the defaults stop here, so cost grows linearly with N


def default_count(n_rows: int) -> int:
    """T: 3 experts for 100 rows, 10 for 1,000, and 32 from 10,000 on."""
    return int(np.clip(np.sqrt(n_rows / 10), 1, MOST_EXPERTS))


def expert_size(n_rows: int) -> int:
    """S for image features, which need many rows: a third of them all, up to 400."""
    return min(max(n_rows // 3, 1), 400)


def is_pose(scaler: Scaler) -> bool:
    """Whether outputs look like joints in one unit: six or more, a quarter near the widest."""
    spreads = scaler.scale[scaler.varies]
    return len(spreads) >= 6 and np.quantile(spreads, 0.75) > spreads.max() / 5


def pose_metric(scaler: Scaler) -> np.ndarray:
    """What to multiply standardised outputs by (P,) before measuring distances between them.

    Joints keep their proportions, so that a wrist's sweep counts for more than the head's tremor.
    Other outputs may be in unrelated units, and count equally.
    """
    if not is_pose(scaler):
        return np.ones(len(scaler.scale))
    return scaler.scale / np.sqrt(np.mean(scaler.scale[scaler.varies] ** 2))


def choose_centers(poses: np.ndarray, count: int, how: str, random_state: Any) -> np.ndarray:
    """Up to `count` distinct training poses: random, or the nearest to k-means' centres."""
    rng = check_random_state(random_state)
    sample = poses[rng.permutation(len(poses))[: max(5000, 10 * count)]]
    distinct = rng.permutation(np.unique(sample.round(6), axis=0))
    if how == "random" or len(distinct) <= count:
        return distinct[:count]
    with one_thread():
        means = KMeans(count, n_init=3, random_state=rng).fit(sample).cluster_centers_
    return distinct[np.unique(nearest(means, distinct))]


def nearest(points: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """For each point, the number of the nearest candidate."""
    return sq_distances(points, candidates).argmin(axis=1)


def neighborhoods(centers: np.ndarray, points: np.ndarray, size: int) -> np.ndarray:
    """The rows (T, size) of the points nearest to each centre, in rising order."""
    parts = (sq_distances(centers[rows], points) for rows in blocks(len(centers), len(points)))
    return np.concatenate([np.sort(smallest(sq, size)) for sq in parts])


def default_members(
    centers: np.ndarray, poses: np.ndarray, labels: np.ndarray, least: int = 20
) -> list[np.ndarray]:
    """Each expert's rows: its share of the poses and a margin, so that it need not extrapolate.

    With only a few experts a margin would reach into another branch, so they get none.
    """
    overlap = np.clip((len(centers) + 1) / 4, 1.0, 1.5)
    shares = np.bincount(labels, minlength=len(centers))
    sizes = np.minimum(np.maximum(overlap * shares, least), len(poses)).astype(int)
    members = (neighborhoods(c[None], poses, s)[0] for c, s in zip(centers, sizes, strict=True))
    return [rows[evenly(len(rows), LARGEST_EXPERT)] for rows in members]


def evenly(n_rows: int, most: int) -> np.ndarray:
    """At most `most` row numbers, spread evenly from first to last."""
    return np.linspace(0, n_rows - 1, min(n_rows, most)).round().astype(int)
