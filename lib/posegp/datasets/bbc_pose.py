"""BBC Pose, from the user's own copy in its native layout."""

import os
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from posegp.datasets.asl import NAMES, PARENTS
from posegp.datasets.containers import Recording
from posegp.datasets.images import convert, empty_frames, read_image, scaled_size

CREDIT = "BBC Pose: Visual Geometry Group, Oxford. The user's own copy, under its own licence."
_STORED = ["head", "r_wrist", "l_wrist", "r_elbow", "l_elbow", "r_shoulder", "l_shoulder"]


def load_bbc_pose(
    folder: str | os.PathLike[str],
    video: int = 1,
    scale: float = 1.0,
    grey: bool = False,
    max_frames: int | None = 5910,
    part: str = "train",
) -> Recording:
    """One signer's frames with 7 joints, ordered as in `load_asl`, in the returned frames' pixels.

    `info["frame"]` holds the frames' numbers in the broadcast.

    Args:
        folder: the one that holds bbcpose.mat (or code/bbcpose.mat) and the folders 1, 2, ...
        video: which video, counted from 1.
        max_frames: keep the first so many; the default is the length of the paper's sequence.
        part: "train" for the tracker's labels, or "test" for the manual ones of videos 11 to 20.
    """
    if part not in ("train", "test") or (max_frames is not None and max_frames < 1):
        raise ValueError('part must be "train" or "test", and max_frames at least 1.')
    folder = Path(folder)
    numbers, joints = _labels(_find(folder, "bbcpose.mat", "code"), video, part)
    valid = np.flatnonzero(np.isfinite(joints).all(axis=(1, 2)))
    rows = valid[np.argsort(numbers[valid], kind="stable")][:max_frames]
    if not len(rows):
        raise ValueError(f"Video {video} of {folder} has no {part} labels. Choose another.")

    images = _find(folder, str(video), "data")
    height, width = read_image(images / f"{numbers[rows[0]]}.jpg").shape[:2]
    size = scaled_size(width, height, scale)
    frames = empty_frames(len(rows), size, grey)
    for frame, number in zip(frames, numbers[rows], strict=True):
        image = read_image(images / f"{number}.jpg")
        if image.shape[:2] != (height, width):
            raise ValueError(f"{images / f'{number}.jpg'} is not {width}x{height} like the others.")
        frame[:] = convert(image, size, grey)
    return Recording(
        frames,
        (joints[rows] - 1) * size / (width, height),  # MATLAB counts pixels from 1
        np.full(len(rows), str(video)),
        list(NAMES),
        list(PARENTS),
        units="px",
        credit=CREDIT,
        fps=25.0,
        info={"frame": numbers[rows]},
        n_invalid=len(numbers) - len(valid),
    )


def _find(folder: Path, name: str, subfolder: str) -> Path:
    for path in (folder / name, folder / subfolder / name):
        if path.exists():
            return path
    raise FileNotFoundError(f"{folder} has no {name} or {subfolder}/{name}, which BBC Pose needs.")


def _labels(path: Path, video: int, part: str) -> tuple[np.ndarray, np.ndarray]:
    """The frame numbers, (N,), and the joints, (N, 7, 2)."""
    try:
        entries = loadmat(path, variable_names=["bbcpose"])["bbcpose"].ravel()
        numbers, joints = entries[f"{part}_frames"], entries[f"{part}_joints"]
    except Exception as error:  # SciPy reports a damaged file in many ways
        raise ValueError(
            f"{path} is damaged, or lacks the struct bbcpose with {part}_frames and {part}_joints."
        ) from error
    if not 1 <= video <= len(entries):
        raise ValueError(f"video must be from 1 to {len(entries)} for {path}, not {video}.")
    numbers, joints = numbers[video - 1].ravel().astype(int), joints[video - 1].astype(float)
    if joints.size != 14 * len(numbers) or (joints.size and joints.shape[:2] != (2, 7)):
        raise ValueError(
            f"{path}: video {video} has {part}_joints of shape {joints.shape}, where "
            f"(2, 7, {len(numbers)}) is expected."
        )
    return numbers, joints.reshape(2, 7, len(numbers)).T[:, [_STORED.index(n) for n in NAMES]]
