"""HumanEva-I, from the user's own copy in its native layout."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from posegp.datasets.containers import Recording
from posegp.datasets.decoding import is_cut_short
from posegp.datasets.humaneva_mocap import NAMES, PARENTS, Markers, joints_at, shoulder_half_width
from posegp.datasets.images import convert, scaled_size
from posegp.datasets.kinematics import parse_numbers
from posegp.datasets.limits import read_text
from posegp.datasets.video import read_video, video_info

CAMERAS = ("C1", "C2", "C3", "BW1", "BW2", "BW3", "BW4")
FPS = 60.0
FIRST_FRAME = 6  # the five before it are the codec's duplicates
CREDIT = "HumanEva-I: Sigal, Balan and Black. The user's own copy, under its own licence."


@dataclass(frozen=True)
class _Calibration:
    """A .cal file: focal lengths, centre, skew, distortion, rotation and translation."""

    numbers: np.ndarray

    def to_camera(self, world: np.ndarray) -> np.ndarray:
        return world @ self.numbers[10:19].reshape(3, 3).T + self.numbers[19:]

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        fx, fy, cx, cy, skew, k1, k2, p1, p2, k3 = self.numbers[:10]
        x, y = points[..., 0] / points[..., 2], points[..., 1] / points[..., 2]
        r2 = x**2 + y**2
        gain = 1 + k1 * r2 + k2 * r2**2 + k3 * r2**3
        xd = gain * x + 2 * p1 * x * y + p2 * (r2 + 2 * x**2)
        yd = gain * y + p1 * (r2 + 2 * y**2) + 2 * p2 * x * y
        return np.stack([fx * (xd + skew * yd) + cx, fy * yd + cy], axis=-1)


def load_humaneva(
    folder: str | os.PathLike[str],
    subject: str = "S1",
    actions: Sequence[str] = ("Walking", "Box", "Jog"),
    cameras: Sequence[str] = ("C1", "C2", "C3"),
    scale: float = 0.25,
    grey: bool = False,
    step: int = 1,
    trial: int = 1,
) -> Recording:
    """One subject's video with 15 joints in each camera's frame, minus the pelvis, in millimetres.

    Each action seen by each camera is a clip. Frames without valid motion capture are left out and
    counted in `n_invalid`. `info` holds each frame's "action", "camera", official "frame" number,
    "moment" (shared by the cameras that saw the same instant) and projected "pixels".

    Args:
        folder: the one that holds S1, S2 and so on.
        scale: shrink the frames. At full size, S1's default clips would fill 7 GB.
        step: keep every `step`-th frame.
    """
    if step < 1 or not actions or not cameras or not set(cameras) <= set(CAMERAS):
        raise ValueError(f"Expected step >= 1, some actions, and cameras among {CAMERAS}.")
    root = Path(folder) / subject
    half_width = shoulder_half_width(Markers(_required(root / "Mocap_Data/Static.c3d")))
    frames: list[np.ndarray] = []
    clips, n_invalid, first_moment, size = [], 0, 0, None
    for action in actions:
        take = f"{action}_{trial}"
        markers = Markers(_required(root / f"Mocap_Data/{take}.c3d"))
        starts, first_row, rate = _synchronise(root / "Sync_Data", take, cameras)
        rows = np.arange(first_row - 1, len(markers.points) - 1 + 1e-10, rate)
        world = joints_at(markers, rows, half_width)  # world[k - 1] belongs to official frame k
        for camera in cameras:
            calibration = _Calibration(_numbers(root / f"Calibration_Data/{camera}.cal", 22))
            video = root / f"Image_Data/{take}_({camera})"
            video = video if video.is_dir() else _required(video.with_suffix(".avi"))
            kept = []
            for number, frame in enumerate(read_video(video, strict=True), 1):
                k = number - starts[camera] + 1
                if k < FIRST_FRAME or (k - FIRST_FRAME) % step:
                    continue
                if k > len(world) or np.isnan(world[k - 1]).any():
                    n_invalid += 1
                    continue
                size = size or scaled_size(frame.shape[1], frame.shape[0], scale)
                frames.append(convert(frame, size, grey))
                kept.append(k)
            if is_cut_short(number, video_info(video).n_frames):
                raise ValueError(f"{video} is cut short: it stops at frame {number}.")
            if not kept or size is None:
                raise ValueError(f"{video} has no frame with valid motion capture in {take}.c3d.")
            points = calibration.to_camera(world[np.array(kept) - 1])
            clips.append(
                {
                    "joints": points - points[:, :1],
                    "groups": np.full(len(kept), f"{take}_{camera}"),
                    "action": np.full(len(kept), action),
                    "camera": np.full(len(kept), camera),
                    "frame": np.array(kept),
                    "moment": np.array(kept) + first_moment,
                    "pixels": calibration.to_pixels(points) * size / frame.shape[1::-1],
                }
            )
        first_moment += len(world)
    info = {key: np.concatenate([clip[key] for clip in clips]) for key in clips[0]}
    joints, groups = info.pop("joints"), info.pop("groups")
    skeleton = list(NAMES), list(PARENTS)
    return Recording(
        np.stack(frames), joints, groups, *skeleton, "mm", CREDIT, FPS / step, info, n_invalid
    )


def _synchronise(
    folder: Path, take: str, cameras: Sequence[str]
) -> tuple[dict[str, int], float, float]:
    """Put the cameras on their common clock, whose frames are the official ones.

    Returns, for official frame 1, each camera's video frame and the motion capture row (both
    counted from 1), and then the rows that pass in one frame.
    """
    paths = {camera: folder / f"{take}_({camera}).ofs" for camera in CAMERAS}
    used = [c for c in CAMERAS if c == "C1" or c in cameras or paths[c].is_file()]
    image, row, rate = np.array([_numbers(paths[camera], 3) for camera in used]).T
    for camera, value in zip(used, rate, strict=True):
        if not 0.1 < value < 100:
            raise ValueError(f"{paths[camera]} gives {value:g} rows a frame, where 2 is usual.")
    starts = image + (row[0] - row) / rate
    shift = min(starts.min() - 1, (row[0] - 1) / rate.mean())  # back to the last stream's start
    rounded = {camera: int(start - shift + 0.5) for camera, start in zip(used, starts, strict=True)}
    return rounded, max(1.0, row[0] - rate.mean() * shift), rate.mean()


def _numbers(path: Path, count: int) -> np.ndarray:
    return parse_numbers(str(path), read_text(_required(path)), count)


def _required(path: Path) -> Path:
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} is missing. Expected a HumanEva-I folder with S1/Image_Data, Mocap_Data, "
            "Sync_Data and Calibration_Data."
        )
    return path
