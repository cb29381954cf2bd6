"""Bring a model that an earlier release saved up to today's format."""

from typing import Any

#: By format version and class: the attributes it added, at values that change no prediction.
ADDED: dict[int, dict[str, dict[str, Any]]] = {
    2: {
        "EnsembleGPRegressor": {"n_neighbors": 0, "nearest_": None},
        "FollowingView": {"backdrop": 0},
        "PoseTracker": {"motions_": None},
        "Timing": {"motions": None},
        "Weighting": {"mixing": None},
    },
}


def upgraded(name: str, state: dict[str, Any], version: int) -> dict[str, Any]:
    """The attributes of an instance of the class `name`, given those that `version` stored."""
    fitted = any(key.endswith("_") for key in state)
    for since, classes in ADDED.items():
        if version < since:
            added = classes.get(name, {})
            state = {k: v for k, v in added.items() if fitted or not k.endswith("_")} | state
    return state
