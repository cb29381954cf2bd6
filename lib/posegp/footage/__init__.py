"""Your own footage: choose frames, train a PoseTracker, score it, and write its predictions."""

from posegp._lazy import lazy_names

_HOMES = {
    "evaluate_files": "evaluation",
    "evaluation_report": "report",
    "predict_files": "prediction",
    "suggest_frames": "suggestions",
    "train_from_files": "training",
    "training_report": "report",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
