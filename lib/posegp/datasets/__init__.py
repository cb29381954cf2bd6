"""File readers, public and licensed data sets, and splits."""

from posegp._lazy import lazy_names

_HOMES = {
    "Motion": "containers",
    "Recording": "containers",
    "cmu_trials": "cmu",
    "data_folder": "downloads",
    "download": "downloads",
    "load_asl": "asl",
    "load_bbc_pose": "bbc_pose",
    "load_cmu": "cmu",
    "load_humaneva": "humaneva",
    "load_mice": "mice",
    "load_motorcycle": "tables",
    "load_oil_flow": "tables",
    "load_weizmann": "weizmann",
    "read_joints": "joints",
    "read_motion": "motion",
    "read_video": "video",
    "split_by_chunk": "splits",
    "split_by_clip": "splits",
    "video_info": "video",
    "weizmann_video": "weizmann",
    "write_joints": "joints",
    "write_motion": "motion",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES | dict.fromkeys(_HOMES.values(), ""))


def __dir__() -> list[str]:
    return __all__
