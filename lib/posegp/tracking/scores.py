"""A GP that scores each place in a picture from its surroundings.

It is trained to answer with a small bump round the place that is sought, and with zero elsewhere.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from posegp._arrays import thin
from posegp._linalg import gram
from posegp.features.cells import cell_maps, channel_gains, patches, surroundings
from posegp.tracking.sparse import FoldedGP, fit_sparse

CELL = 4  # a cell's side, in pixels
RANK = 128  # principal axes of the surroundings that are kept
NOISE = 0.005
NEAR = 25  # cells round its peaks that each map has scored in full


@dataclass(frozen=True, eq=False)
class Picture:
    """An image as maps: of `cells` (h, w, C), and of a network's `deep` features, if any."""

    cells: np.ndarray
    deep: np.ndarray | None = None

    @classmethod
    def of(cls, image: np.ndarray, deep: np.ndarray | None = None, cell: int = CELL) -> "Picture":
        return cls(cell_maps(image[None], (cell,), True)[0][0], deep)

    @property
    def size(self) -> np.ndarray:
        """(w, h) in cells."""
        return np.array(self.cells.shape[1::-1])

    @property
    def middles(self) -> np.ndarray:
        return cell_middles(self.cells.shape[:2])

    def describe(self, places: np.ndarray) -> np.ndarray:
        """A row of features for each of these cells."""
        rows = surroundings(self.cells, places)
        if self.deep is None:
            return rows
        return np.hstack([rows, patches(self.deep[None], 0, self.middles[places] / self.size, 1)])


def cell_middles(shape: tuple[int, ...]) -> np.ndarray:
    """Each cell's middle (h w, 2), as x, y in cells from the top-left corner."""
    return np.indices(shape).reshape(2, -1).T[:, ::-1] + 0.5


def bumps(offsets: np.ndarray, width: float) -> np.ndarray:
    """1 at no offset (..., 2), falling away over `width`; 0 for NaN."""
    return np.nan_to_num(np.exp(-np.vecdot(offsets, offsets) / (2 * width**2)))


@dataclass(frozen=True, eq=False)
class Scorer:
    """The `gp`, on the features' principal `axes` (D, rank).

    A row (x, |x|², 1) times `exponent` (rank + 2, M) is the log of its kernel with each point.
    """

    axes: np.ndarray
    gp: FoldedGP
    exponent: np.ndarray

    def __call__(self, rows: np.ndarray, fold: int | None = None) -> np.ndarray:
        """Scores (N, P) for `Picture.describe`'s rows, as if `fold` had never been seen."""
        gp, seen = self.gp, -1 if fold is None else fold
        # This is `gp.predict` with the kernel's exponent in one product, which halves the time.
        X = rows @ self.axes - gp.centre
        left = np.column_stack([X, np.vecdot(X, X), np.ones(len(X), "f")])
        k = left @ self.exponent
        return np.exp(k, out=k) @ gp.weights[seen] + gp.offsets[seen]

    def maps(self, picture: Picture, fold: int | None = None) -> np.ndarray:
        """Scores (h, w, P) for the whole picture.

        Most of a map is flat, so every fourth cell is scored, and the rest only near the peaks.
        """
        width, height = picture.size
        rows, places = picture.describe(np.arange(width * height)), np.arange(width * height)
        grid = places.reshape(height, width)[::2, ::2]
        maps = self(rows[grid.ravel()], fold).reshape(*grid.shape, -1)
        for axis, length in enumerate((height, width)):  # fill in halfway between those cells
            ends = np.arange(length + 1) // 2
            maps = (maps.take(ends[:-1], axis) + maps.take(ends[1:], axis, mode="clip")) / 2
        maps = maps.reshape(len(rows), -1)
        promise = (maps / (maps.max(axis=0).clip(0) + 0.05)).max(axis=1)
        promise[grid] = -np.inf
        near = np.argsort(-promise)[: min(NEAR * maps.shape[1], len(rows) - grid.size)]
        maps[near] = self(rows[near], fold)
        return maps.reshape(height, width, -1)


def fit_scorer(
    examples: Iterable[tuple[Picture, np.ndarray, np.ndarray, int]],
    n_points: int,
    width: float,
    rng: np.random.Generator,
) -> Scorer:
    """Learn from pictures, each with some of its places, their targets (n, P) and its fold."""
    parts = []
    for picture, places, targets, fold in examples:
        parts.append((picture.describe(places), targets, np.full(len(places), fold)))
    X, Y, folds = map(np.concatenate, zip(*parts, strict=True))
    sample, depth = X[thin(len(X), 4000)], 0 if picture.deep is None else picture.deep.shape[2]
    plain = sample[:, : X.shape[1] - depth].reshape(len(sample), -1, picture.cells.shape[2])
    gains = np.tile(channel_gains(plain), plain.shape[1])
    if depth:  # the two kinds of feature get equal shares of the distances
        spreads = np.split(sample.var(axis=0), [len(gains)])
        gains = np.r_[gains, [np.sqrt(spreads[0] @ gains**2 / spreads[1].sum())] * depth]
    axes = np.linalg.eigh(gram((sample - sample.mean(axis=0)) * gains))[1][:, -RANK:]
    axes = (gains[:, None] * axes).astype(np.float32)
    odds = 0.05 + np.abs(Y).max(axis=1)  # most inducing points go where there is something to find
    (gp,) = fit_sparse(X @ axes, [Y], folds, n_points, width, NOISE, rng, odds)
    terms = -2 * gp.points.T, np.ones(len(gp.points)), np.vecdot(gp.points, gp.points)
    exponent = np.vstack(terms) / (-2 * gp.kernel.length_scale**2)
    return Scorer(axes, gp, exponent.astype(np.float32))
