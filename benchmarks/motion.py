"""The GPLVM on motion capture: the price of dynamics, and fits beside GPy's at one stopping rule.

Both libraries start from Isomap. Both stop by the GPLVM's default `tol`, or after `MAX_ITER`
iterations of L-BFGS. Our time includes the held-out pass and the final placing.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import GPy
import numpy as np
from GPy.models.bayesian_gplvm_minibatch import BayesianGPLVMMiniBatch
from scipy.optimize import minimize

from benchmarks.latent import row
from benchmarks.measure import timed
from posegp import GPLVM
from posegp._scaling import pose_scaler
from posegp.datasets import load_cmu, load_oil_flow
from posegp.experiments.motion import FPS, hide, load_takes, rms
from posegp.latent.space import PATIENCE
from posegp.latent.start import first_fill, first_points

MAX_ITER = 100


def gpy_fit(X: np.ndarray, size: int) -> tuple[Any, Any]:
    """GPy's model of the scaled data, and the scaler. With gaps it has only its Bayesian GPLVM."""
    scaler = pose_scaler(filled := first_fill(X), 0.03)
    Y, start = scaler(X), first_points(scaler(filled), size, "isomap", np.random.RandomState(0))
    how = {"X": start, "kernel": GPy.kern.RBF(size)}
    if np.isnan(X).any():
        how |= {"X_variance": np.full(start.shape, 0.01), "Z": start[:: len(X) // 50]}
        model = BayesianGPLVMMiniBatch(
            Y, size, num_inducing=len(how["Z"]), missing_data=True, **how
        )
    else:
        model = GPy.models.GPLVM(Y, size, **how)
    model.likelihood.variance, values = 0.1, [np.inf] * PATIENCE

    def cost(vector: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = model._objective_grads(vector)
        values.append(min(value, values[-1]))
        return value, gradient

    def stop_if_settled(_: np.ndarray) -> None:
        if values[-1 - PATIENCE] - values[-1] < PATIENCE * GPLVM().tol * Y.size:
            raise StopIteration

    how = {"method": "L-BFGS-B", "callback": stop_if_settled, "options": {"maxiter": MAX_ITER}}
    with warnings.catch_warnings(action="ignore"):
        model.optimizer_array = minimize(cost, model.optimizer_array.copy(), jac=True, **how).x
    return model, scaler


def run() -> Iterator[dict[str, Any]]:
    takes, oil = load_takes("cmu"), [load_oil_flow(part).data for part in ("train", "test")]
    moving = takes.X.std(axis=0) > 0  # GPy would model the root's constant columns
    X, new = takes.X[:, moving], np.vstack(takes.tests)[:, moving]
    for name, train, test, size in (
        ("CMU", X, new, 2),
        ("CMU", X, new, 5),
        ("oil flow", oil[0], oil[1][:200], 2),
    ):
        seconds, ours = timed(partial(GPLVM(size, max_iter=MAX_ITER).fit, train))
        peer_seconds, (peer, scaler) = timed(partial(gpy_fit, train, size))
        theirs = scaler.undo(peer.predict(np.array(peer.infer_newX(scaler(test))[0]))[0])
        error = rms(ours.inverse_transform(ours.transform(test)) - test)
        work = f"{name}, {len(train)} rows, {size} dimensions"
        yield row(work, seconds, "held-out RMSE", error, peer_seconds, rms(theirs - test))

    clips = [takes.X[takes.groups == name] for name in np.unique(takes.groups)[::2]]
    holed = [hide(clip, takes.names, "half-second gaps", k) for k, clip in enumerate(clips)]
    truth, X = np.vstack(clips)[:, moving], np.vstack(holed)[:, moving]
    seconds, ours = timed(partial(GPLVM(max_iter=MAX_ITER).fit, X))
    peer_seconds, (peer, scaler) = timed(partial(gpy_fit, X, 2))
    fills = ours.impute(X), scaler.undo(peer.predict(np.array(peer.X.mean))[0])
    errors = [rms((filled - truth)[np.isnan(X)]) for filled in fills]
    work = f"CMU with gaps, {len(X)} rows"
    yield row(work, seconds, "RMSE in the gaps", errors[0], peer_seconds, errors[1])

    clips = [m.positions for m in load_cmu(activities=["walk", "run"], fps=FPS).values()]
    X = np.vstack([(clip - clip[:, :1]).reshape(len(clip), -1) for clip in clips])
    groups = np.repeat(np.arange(len(clips)), [len(clip) for clip in clips])
    for label, size in (("full", None), ("active set of 200", 200)):
        still, moves = (
            timed(partial(GPLVM(active_size=size, dynamics=dynamics).fit, X, groups=groups))[0]
            for dynamics in (False, True)
        )
        yield row(
            f"dynamics, {len(X)} frames, {label}", moves, "times the static fit", moves / still
        )
