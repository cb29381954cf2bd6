"""Alt moments: ten numbers that describe a silhouette, whatever its position and size."""

import numpy as np
from numpy.typing import ArrayLike

from posegp.features.frames import FrameTransformer, check_frames
from posegp.features.masks import as_masks

ORDERS = ((1, 1), (0, 3), (1, 2), (2, 1), (3, 0), (0, 4), (1, 3), (2, 2), (3, 1), (4, 0))
_BLOCK_PIXELS = 200_000  # a block this large stays in the processor's cache


def _powers(counts: np.ndarray) -> np.ndarray:
    """Powers 0 to 4 of the standardised coordinate, (N, 5, L), from pixel counts (N, L)."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    z = np.arange(counts.shape[1]) - (shares @ np.arange(counts.shape[1]))[:, None]
    spread = np.sqrt(np.vecdot(shares, z * z))
    z /= np.where(spread > 0, spread, 1)[:, None]  # a figure one pixel thick has z = 0
    square = z * z
    return np.stack([np.ones_like(z), z, square, square * z, square * square], axis=1)


def _moments(masks: np.ndarray) -> np.ndarray:
    """The sum over pixels splits into one over columns and one over rows: two matrix products."""
    pixels = masks.astype(float)
    by_row = _powers(np.ones(pixels.shape[1]) @ pixels) @ pixels.mT
    table = _powers(by_row[:, 0]) @ by_row.mT
    p, q = np.transpose(ORDERS)
    return table[:, p, q] / table[:, :1, 0]


class AltMoments(FrameTransformer):
    """Masks (N, H, W[, 3]), saved as bool, 0/1 or 0/255, to their Alt moments (N, 10).

    Moment pq is the mean over the foreground pixels of ((u - mean u) / std u)^p times
    ((v - mean v) / std v)^q, with u the row and v the column, in the order of `ORDERS`. The paper
    prints the intensity inside the brackets, which would not be invariant to position.
    """

    _learns = False

    def fit(self, X: ArrayLike, y: object = None) -> "AltMoments":
        """There is nothing to learn."""
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """The moments (N, 10). An empty mask is an error that names its frame."""
        masks = check_frames(X)
        step = max(1, _BLOCK_PIXELS // masks[0].size)
        starts = range(0, len(masks), step)
        return np.concatenate([_moments(as_masks(masks[i : i + step], i)) for i in starts])

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The paper's names for the columns."""
        return np.array([f"eta{p}{q}" for p, q in ORDERS], dtype=object)
