"""From windows to the features that the first guess reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from posegp._arrays import thin
from posegp._checks import check_finite
from posegp._scaling import Scaler
from posegp.ensemble.held_out import Loss, Rows
from posegp.ensemble.weighting import choose_scaling
from posegp.features import HMAX, AltMoments, SilhouetteDescriptor
from posegp.features.cells import cell_maps, channel_gains
from posegp.features.silhouette import describe_windows, pooling
from posegp.tracking.views import frame_size, window_shape

CELL = 8  # pixels
GRID, DEPTH = 9, 24  # the cells along each side of a network's map, and the channels, that are read
NAMED = {
    "sift": None,
    "pretrained": None,
    "hmax": HMAX,
    "silhouette": SilhouetteDescriptor,
    "alt": AltMoments,
}


def as_transformer(features: Any) -> Any:
    """An unfitted transformer for the tracker's `features` setting; None stands for cells."""
    if isinstance(features, str) and features in NAMED:
        kind = NAMED[features]
        return kind and kind()
    if not (hasattr(features, "fit") and hasattr(features, "transform")):
        names = ", ".join(map(repr, NAMED))
        raise ValueError(f"features must be one of {names}, or a transformer; got {features!r}.")
    return clone(features)


def reads_masks(transformer: Any) -> bool:
    """Whether the transformer, or a pipeline's first step, describes silhouettes."""
    first = transformer.steps[0][1] if hasattr(transformer, "steps") else transformer
    return isinstance(first, SilhouetteDescriptor | AltMoments)


@dataclass(frozen=True, eq=False)
class Describer:
    """Features by a fitted transformer or, without one, coarse cells, with `gains` by channel."""

    transformer: Any
    scaler: Scaler | None
    gains: np.ndarray
    exposed: bool = True

    @classmethod
    def fit(
        cls, transformer: Any, windows: np.ndarray, poses: np.ndarray, fold: np.ndarray
    ) -> "Describer":
        """Learn from the training windows."""
        rows = thin(len(windows), 200)
        sample, Y = windows[rows], poses[rows].reshape(len(rows), -1)
        if transformer is None:
            return cls(None, None, channel_gains(cell_maps(sample, (CELL,), True)[0]))
        plain = cls(transformer.fit(windows), None, np.empty(0))
        Y = np.ma.masked_invalid(Y).anom(axis=0).filled(0)
        known, loss = Rows(plain(sample), Y, fold[rows]), Loss(np.ones(Y.shape[1]), 1)
        return replace(plain, scaler=choose_scaling(known, loss, try_ranks=False).scaler)

    def __call__(self, windows: np.ndarray, deep: Sequence[Any] = (None,)) -> np.ndarray:
        """Float32 features (N, D). A network's `deep` maps, if any, stand beside the cells."""
        if self.transformer is None:
            X = cell_maps(windows, (CELL,), self.exposed)[0] * self.gains
        elif type(self.transformer) is SilhouetteDescriptor:  # these windows are its own
            X = describe_windows(windows, self.transformer.cells)
        else:
            X = np.asarray(self.transformer.transform(windows), dtype=float)
            check_finite(X, "The transformer's output")
        X = X.reshape(len(windows), -1)
        if deep[0] is not None:
            down, across = map(pooling, deep[0].shape, window_shape(frame_size(deep[0]), GRID))
            coarse = [np.tensordot(down, across @ m[..., :DEPTH], 1).ravel() for m in deep]
            X = np.hstack([X, coarse])
        return (self.scaler(X) if self.scaler else X).astype(np.float32, copy=False)
