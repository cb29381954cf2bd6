"""Bring a model that an earlier release saved up to today's format, without moving a prediction."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from posegp.storage.classes import class_named

State = dict[str, Any]

#: By format version and class: the attributes it added, at the values that were in force before.
ADDED: dict[int, dict[str, State]] = {
    2: {
        "EnsembleGPRegressor": {"n_neighbors": 0, "nearest_": None},
        "FollowingView": {"backdrop": 0},
        "PoseTracker": {"motions_": None},
        "Timing": {"motions": None},
        "Weighting": {"mixing": None},
    },
    3: {
        "Describer": {"exposed": False},
        "EnsembleGPRegressor": {
            "repeats_": None,
            "loss": None,
            "additive_": (),
            "noise_": None,
            "cover_factor_": 1.0,
        },
        "GPLVM": {"move_active": False, "dynamics": False, "tol": 0.0, "validate": False}
        | dict.fromkeys(["dynamics_", "noise_", "residuals_", "steps_"]),
        "GPRegressor": {
            "repeats_": None,
            "prior": None,
            "tol": 1e-5,
            "max_iter": 200,
            "n_iter_": None,
            "standardize_": None,
        },
        "Guess": {"gate": None, "sharpness": 4.0},
        "LatentPoseRegressor": {
            "optimizer": "lbfgs",
            "move_active": False,
            "restart": True,
            "restart_bonus": 1.5,
            "step_cost_": 0.1,
            "dynamics": False,
        },
        "LocalGPRegressor": {
            "repeats_": None,
            "ard_": None,
            "standardize_": None,
            "n_merged_": None,
        },
        "Motions": {"jump": 1e-4, "tolerance": 0.02},
        "Nearest": {"fade": 6.0, "floor": 0.1},
        "NeighborGPRegressor": {
            "repeats_": None,
            "ard_": None,
            "standardize_": None,
            "n_merged_": None,
        },
        "PoseTracker": dict.fromkeys(
            ("joint_names_", "n_clips_", "n_bunches_", "joint_errors_", "joint_cover_", "doubtful_")
        )
        | {"range_": 0.0},
        "Refiner": {"steps": 4, "context": 0.8, "exposed": False},
        "SMARegressor": {"n_dropped_": None},
        "Stages": {"halve": False, "network": None, "finder": None, "visibility": None},
        "Timing": {"n_guesses": 4},
    },
}


def upgraded(name: str, state: State, version: int) -> State:
    """The attributes of an instance of the class `name`, given those that `version` stored."""
    fitted = any(key.endswith("_") for key in state)
    for since, classes in ADDED.items():
        if version < since:
            added = classes.get(name, {})
            state = {k: v for k, v in added.items() if fitted or not k.endswith("_")} | state
    if version < 3 and name in RESHAPED:
        RESHAPED[name](state)
    return state


def _ensemble(state: State) -> None:
    """The gates' scores were further outputs of the first GP, and had 0.01 added."""
    if "experts_" in state:
        first, p = state["experts_"][0], len(state["y_scaler_"].mean)
        weights, ends = (
            first.posterior.weights,
            np.cumsum([p] + [g.members.shape[1] for g in state["gates_"]]),
        )
        state["scores_"] = [
            class_named("LabelScores")(
                (weights * first.scale)[:, a:b], first.mean[a:b] + 0.01, 0.01
            )
            for a, b in pairwise(ends)
        ]
        posterior = replace(first.posterior, weights=weights[:, :p].copy())
        state["experts_"][0] = replace(
            first, mean=first.mean[:p], scale=first.scale[:p], posterior=posterior
        )


def _guess(state: State) -> None:
    """Likewise for the tracker's gate."""
    if count := len(state["experts"]):
        gp = state["gp"]
        scores = gp.weights[-1][:, -count:], gp.offsets[-1][-count:]
        state["gate"] = class_named("LabelScores")(*scores, 1e-3)
        state["gp"] = replace(gp, weights=gp.weights[..., :-count], offsets=gp.offsets[:, :-count])


def _neighbors(state: State) -> None:
    """Six or more outputs kept their proportions, if a quarter of them were near the widest."""
    if scaler := state.get("y_scaler_"):
        spreads = scaler.scale[scaler.varies]
        joints = len(spreads) >= 6 and np.quantile(spreads, 0.75) > spreads.max() / 5
        state["rows_"] = np.arange(len(state["poses_"]))
        state["places_"] = state["poses_"] * (scaler.scale if joints else 1)


def _stages(state: State) -> None:
    state["error_model"] = class_named("ErrorModel")(*state.pop("signs"), (-1.5, 3.0))
    describer, refiner = state["describer"], state["refiner"]
    sides = describer.__dict__.pop("sides")  # the close look read the describer's cells
    if refiner is not None:
        refiner.__dict__.update(sides=sides, gains=describer.gains)


def _renamed(key: str, old: Any, new: Any) -> Callable[[State], None]:
    return lambda state: state.update({key: new} if state[key] == old else {})


#: What version 3 stores in another way.
RESHAPED: dict[str, Callable[[State], Any]] = {
    "EnsembleGPRegressor": _ensemble,
    "GPRegressor": _renamed("optimizer", "lbfgs", "auto"),
    "Guess": _guess,
    "NeighborGPRegressor": _neighbors,
    "PoseTracker": lambda state: state.pop("n_axes_", None),
    "Posterior": lambda state: state.update(factor=np.ascontiguousarray(state["factor"])),
    "SparseLogisticGate": _renamed("standardize", "auto", True),
    "Stages": _stages,
}
