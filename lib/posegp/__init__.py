"""Body pose from images with Gaussian processes."""

from posegp._lazy import lazy_names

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
__getattr__ = lazy_names(__name__, _HOMES | dict.fromkeys(["datasets", "features", "studio"], ""))


def __dir__() -> list[str]:
    return __all__
