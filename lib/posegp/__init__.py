"""Body pose from images with Gaussian processes."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Each name is imported on first use, so that `posegp --help` does not wait for scikit-learn.
_HOMES = {
    "GPRegressor": "gp",
    "SparseGPRegressor": "gp.sparse",
    "Mixture": "gp",
    "scg": "gp",
    "EnsembleGPRegressor": "ensemble.regressor",
    "LocalGPRegressor": "experts",
    "NeighborGPRegressor": "experts",
    "SparseLogisticGate": "experts",
    "GPLVM": "latent",
    "LatentPoseRegressor": "latent",
    "SMARegressor": "latent",
    "PoseTracker": "tracking",
    "load": "storage",
    "save": "storage",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"posegp.{_HOMES[name]}"), name)
    if name in ("datasets", "features", "studio"):
        return import_module(f"posegp.{name}")
    raise AttributeError(f"module 'posegp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
