"""Where the GPLVM's points begin: the second line of Algorithm 1."""

import warnings

import numpy as np
from sklearn.impute import KNNImputer
from sklearn.manifold import Isomap

from posegp._arrays import blocks, thin

LANDMARKS = 1000  # Isomap's cost is cubic, so it learns from at most this many rows
NEIGHBOURS = 7  # fewer tear the graph apart, and more cut across its folds


def first_fill(X: np.ndarray) -> np.ndarray:
    """X with each gap roughly filled from the nearest rows. It only scales and starts the fit."""
    gaps = np.isnan(X)
    if not gaps.any():
        return X
    if len(empty := np.flatnonzero(gaps.all(axis=0))):
        raise ValueError(
            f"X is NaN in every row of columns {empty.tolist()} (counting from 0), so nothing can "
            "be learned about them. Drop those columns."
        )
    known = np.union1d(thin(len(X), LANDMARKS), gaps.argmin(axis=0))  # some value of each column
    filled = KNNImputer().fit(X[known]).transform(X)
    # A column's mean can round away from its only value, and would then seem to vary.
    return np.clip(filled, np.nanmin(X, axis=0), np.nanmax(X, axis=0))


def first_points(
    Y: np.ndarray, n_components: int, init: str, rng: np.random.RandomState
) -> np.ndarray:
    """Points (N, Q) of about unit spread for centred data Y (N, P), by "pca" or "isomap"."""
    distinct = np.unique(Y, axis=0)  # duplicates would be each other's only neighbours
    landmarks = distinct[rng.permutation(len(distinct))[:LANDMARKS]]
    if init == "pca" or len(landmarks) <= 2 * max(NEIGHBOURS, n_components):
        Z = Y @ np.linalg.svd(landmarks, full_matrices=False).Vh[:n_components].T
    else:
        isomap = Isomap(
            n_neighbors=NEIGHBOURS, n_components=min(n_components, Y.shape[1]), eigen_solver="dense"
        )
        with warnings.catch_warnings(action="ignore"):  # it joins a graph in pieces, and says so
            isomap.fit(landmarks)
        Z = np.concatenate([isomap.transform(Y[rows]) for rows in blocks(len(Y), LANDMARKS)])
    Z = np.pad(Z - Z.mean(axis=0), [(0, 0), (0, n_components - Z.shape[1])])
    return Z / (Z.std(axis=0).max() or 1.0)
