"""Our own regressor, built on the small library."""

from posegp.ensemble.regressor import EnsembleGPRegressor

__all__ = ["EnsembleGPRegressor"]
