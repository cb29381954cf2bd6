"""File readers, public and licensed data sets, and splits."""

from posegp.datasets.asl import load_asl
from posegp.datasets.bbc_pose import load_bbc_pose
from posegp.datasets.cmu import cmu_trials, load_cmu
from posegp.datasets.containers import Motion, Recording
from posegp.datasets.downloads import data_folder, download
from posegp.datasets.humaneva import load_humaneva
from posegp.datasets.joints import read_joints, write_joints
from posegp.datasets.mice import load_mice
from posegp.datasets.motion import read_motion
from posegp.datasets.splits import split_by_chunk, split_by_clip
from posegp.datasets.tables import load_motorcycle, load_oil_flow
from posegp.datasets.video import read_video, video_info
from posegp.datasets.weizmann import load_weizmann, weizmann_video

__all__ = [
    "Motion",
    "Recording",
    "cmu_trials",
    "data_folder",
    "download",
    "load_asl",
    "load_bbc_pose",
    "load_cmu",
    "load_humaneva",
    "load_mice",
    "load_motorcycle",
    "load_oil_flow",
    "load_weizmann",
    "read_joints",
    "read_motion",
    "read_video",
    "split_by_chunk",
    "split_by_clip",
    "video_info",
    "weizmann_video",
    "write_joints",
]
