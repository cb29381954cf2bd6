"""Write a small saved file of each model, with its predictions, to tests/storage/version_N/.

Run `python -m tests.storage.make_fixtures` when the format's version rises. The files of a released
version are never written again: every later release must open them.

Version 2 has five more files, written by commit 6e2a6ef with few inducing points, for the parts
that such small fits leave out. `ensemble_in_time` has whitening, nearest poses and all three uses
of time; `ensemble_wide` has 260 features; `latent_pose_in_time` tracks a long clip;
`tracker_following` follows a person and refines 2D joints; `tracker_3d` dims the background, has
local experts and recalls movements.
"""

from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern

import posegp
from posegp.features import HMAX
from posegp.storage import FORMAT_VERSION
from tests.media import moving_dots

TABLE_MODELS = {
    "gp": posegp.GPRegressor(ard=True),
    "gp_composite": posegp.GPRegressor(kernel=1.0 * RBF() * DotProduct() + Matern() ** 2),
    "sparse": posegp.SparseGPRegressor(8),
    "local": posegp.LocalGPRegressor(n_experts=2, expert_size=12),
    "neighbor": posegp.NeighborGPRegressor(n_experts=2, expert_size=12, n_neighbors=2),
    "gate": posegp.SparseLogisticGate(),
    "ensemble": posegp.EnsembleGPRegressor(),
    "gplvm": posegp.GPLVM(active_size=10),
    # A longer search can magnify a processor's rounding until it ends in another minimum.
    "latent_pose": posegp.LatentPoseRegressor(n_components=2, active_size=10, max_iter=2),
    "sma": posegp.SMARegressor(n_maps=2),
}
TRACKERS = {  # without copies of the frames, which would make the files large
    "tracker_sift": posegp.PoseTracker(augment=False),
    "tracker_hmax": posegp.PoseTracker(HMAX(n_patches=8), crop=False, augment=False, refine=False),
    "tracker_silhouette": posegp.PoseTracker("silhouette", augment=False),
    "tracker_alt": posegp.PoseTracker("alt", posegp.GPRegressor(), augment=False, refine=False),
}
MODELS = TABLE_MODELS | TRACKERS


def fit(name):
    """A fitted model, and inputs to try it on."""
    if name in TRACKERS:
        frames, y = moving_dots(11)
        X = frames[..., 0] > 128 if name.endswith(("silhouette", "alt")) else frames
    else:
        X = np.random.default_rng(0).normal(size=(33, 3))
        y = X[:, 0] > 0 if name == "gate" else np.sin(X[:, :2] + X[:, 1:])
    return clone(MODELS[name]).set_params(random_state=0).fit(X[3:], y[3:]), X[:3]


def answers(model, X):
    """Everything that the model can say about X."""
    methods = ("predict", "predict_proba", "predict_sequence", "transform")
    found = {name: getattr(model, name)(X) for name in methods if hasattr(model, name)}
    if hasattr(model, "predict_distribution"):
        found["std"] = model.predict_distribution(X).std
    if isinstance(model, posegp.GPLVM):
        found["inverse"] = model.inverse_transform(model.embedding_[:3])
    if isinstance(model, posegp.PoseTracker):
        found["in_time"], found["std"] = model.predict(X, groups=[0] * len(X), return_std=True)
    return found


if __name__ == "__main__":
    folder = Path(__file__).with_name(f"version_{FORMAT_VERSION}")
    folder.mkdir()  # refuses a version that has its files already
    for name in MODELS:
        model, X = fit(name)
        posegp.save(model, folder / f"{name}.posegp")
        np.savez_compressed(folder / f"{name}.npz", X=X, **answers(model, X))
