"""From windows to what the two stages read: features, and maps of cells."""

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
from posegp.features.silhouette import describe_windows
from posegp.tracking.cells import SIDES, cell_maps, channel_gains

NAMED = {"sift": None, "hmax": HMAX, "silhouette": SilhouetteDescriptor, "alt": AltMoments}


def as_transformer(features: Any) -> Any:
    """An unfitted transformer for the tracker's `features` setting; None stands for "sift"."""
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
    """Features by a fitted transformer or, without one, the coarse cells themselves.

    Attributes:
        gains: a factor for each channel of the cells.
        sides: the sizes of cell that are needed, coarsest first.
    """

    transformer: Any
    scaler: Scaler | None
    gains: np.ndarray
    sides: tuple[int, ...]

    @classmethod
    def fit(
        cls,
        transformer: Any,
        windows: np.ndarray,
        poses: np.ndarray,
        fold: np.ndarray,
        refine: bool,
    ) -> "Describer":
        """Learn from the training windows. The second stage needs both sizes of cell."""
        rows = thin(len(windows), 200)
        sample, Y = windows[rows], poses[rows].reshape(len(rows), -1)
        gains = channel_gains(cell_maps(sample, SIDES[:1])[0])
        sides = SIDES if refine else SIDES[: transformer is None]
        if transformer is None:
            return cls(None, None, gains, sides)
        plain = cls(transformer.fit(windows), None, gains, sides)
        Y = np.ma.masked_invalid(Y).anom(axis=0).filled(0)
        known, loss = Rows(plain(sample)[0], Y, fold[rows]), Loss(np.ones(Y.shape[1]), 1)
        return replace(plain, scaler=choose_scaling(known, loss, try_ranks=False).scaler)

    def __call__(self, windows: np.ndarray) -> list[np.ndarray]:
        """Float32 features (N, D), followed by the maps of cells."""
        maps = [m * self.gains for m in cell_maps(windows, self.sides)] if self.sides else []
        if self.transformer is None:
            X = maps[0]
        elif type(self.transformer) is SilhouetteDescriptor:  # these windows are its own
            X = describe_windows(windows, self.transformer.cells)
        else:
            X = np.asarray(self.transformer.transform(windows), dtype=float)
            check_finite(X, "The transformer's output")
        X = X.reshape(len(windows), -1)
        return [(self.scaler(X) if self.scaler else X).astype(np.float32, copy=False), *maps]
