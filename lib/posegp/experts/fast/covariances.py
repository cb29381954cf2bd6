"""Experts overlap, so their covariances are cut from shared matrices, each computed once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from posegp._arrays import blocks, nearest, sq_distances
from posegp.experts.expert import Expert


def covariances(
    experts: Sequence[Expert], rows: np.ndarray, X: np.ndarray, new: np.ndarray, asked: np.ndarray
) -> Iterator[tuple[Any, np.ndarray]]:
    """For each expert: the rows of `new` that it is `asked` (N, T) about, and their covariances.

    X holds the inputs of the training `rows`, which include every expert's.
    """
    pairs = asked.sum(axis=0) @ [len(expert.rows) for expert in experts]
    shared = not experts[0].kernel.ard and pairs > len(new) * len(X)
    sq = sq_distances(X, new) if shared else None
    for expert, wanted in zip(experts, asked.T, strict=True):
        own, wanted = np.searchsorted(rows, expert.rows), slice(None) if wanted.all() else wanted
        if sq is None:
            yield wanted, expert.kernel(X[own], new[wanted]).T
        else:
            yield wanted, expert.kernel.from_distances(sq[own][:, wanted]).T


def neighbor_sets(
    expert: Expert,
    mine: np.ndarray,
    neighbors: np.ndarray,
    places: np.ndarray,
    X: np.ndarray,
    new: np.ndarray,
) -> Iterator[tuple[Any, np.ndarray, np.ndarray, np.ndarray]]:
    """For each training row in `mine`: where it stands in `neighbors` (N, M), the rows whose poses
    are nearest to its own, their covariances, and theirs with the `new` rows that use it."""
    for part in blocks(len(mine), len(X)):
        sets = nearest(places[mine[part]], places, len(expert.rows))
        pool, indices = np.unique(sets, return_inverse=True)
        users = np.flatnonzero(np.isin(neighbors, mine[part]).any(axis=1))
        inputs = X[pool].astype(float)
        K, k = expert.kernel(inputs, inputs), expert.kernel(new[users], X[pool])
        for neighbor, rows, own in zip(mine[part], sets, indices, strict=True):
            at, slot = np.nonzero(neighbors[users] == neighbor)
            yield (users[at], slot), rows, K[own].take(own, axis=1), k[np.ix_(at, own)]
