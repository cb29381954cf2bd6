"""Parts that are no longer fitted, and that an older saved model needs in order to predict."""

from dataclasses import dataclass

import numpy as np

from posegp._scaling import Scaler


@dataclass(frozen=True, eq=False)
class MixedWeighting:
    """An ensemble's weighting in formats 1 and 2: some columns, scaled, and perhaps whitened."""

    used: np.ndarray
    scaler: Scaler
    dtype: str
    mixing: np.ndarray | None

    def __call__(self, X: np.ndarray) -> np.ndarray:
        Z = self.scaler(X.take(self.used, axis=1), np.dtype(self.dtype))
        return Z if self.mixing is None else Z @ self.mixing
