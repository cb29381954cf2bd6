"""Read and write the markers of a C3D file, through ezc3d."""

import shutil
import struct
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from posegp._files import atomic_path
from posegp.datasets.containers import Motion
from posegp.datasets.limits import check_motion_size

_BLOCK = 512
_MOST_FRAMES = 2**15 - 1  # the header counts them in 16 bits, which some readers take as signed
# For each processor's code: the byte order, and the header byte with the sign of the point scale.
_PROCESSORS = {84: ("<", 15), 85: ("<", 13), 86: (">", 12)}


def read_c3d(path: Path) -> Motion:
    """Markers have no skeleton, so every parent is -1. An occluded marker is NaN."""
    _need_ezc3d("Reading")
    _check_header(path)
    damaged = f"{path} is damaged: ezc3d cannot read it."
    # A damaged file can crash ezc3d, and would take a notebook's kernel with it.
    with TemporaryDirectory() as folder:
        result = Path(folder, "markers.npz")
        child = [sys.executable, "-P", str(Path(__file__).with_name("_c3d_child.py"))]
        seconds = 30 + path.stat().st_size / 1e6
        try:
            subprocess.run([*child, path, result], check=True, capture_output=True, timeout=seconds)
        except subprocess.SubprocessError:
            raise ValueError(damaged) from None
        with np.load(result) as arrays:
            names, positions, fps = (arrays[key] for key in ("names", "positions", "fps"))
            units = str(arrays["units"])
    if not positions.size or not 0 < fps < np.inf:
        raise ValueError(f"{path} holds no marker positions or no frame rate.")
    positions = np.ascontiguousarray(positions)
    return Motion(names.tolist(), [-1] * len(names), positions, float(fps), units)


def write_c3d(path: Path, motion: Motion) -> None:
    """A marker that lacks any coordinate is written as occluded."""
    _need_ezc3d("Writing")
    import ezc3d

    positions = np.asarray(motion.positions, dtype=float)
    if len(positions) > _MOST_FRAMES:
        raise ValueError(
            f"A C3D file holds up to {_MOST_FRAMES:,} frames, and the motion has "
            f"{len(positions):,}. Write it in parts."
        )
    if len(set(motion.names)) < len(motion.names) or not all(
        0 < len(name.encode()) < 256 for name in motion.names
    ):
        raise ValueError("In C3D, each joint needs a name of its own, of 1 to 255 bytes.")
    file, points = ezc3d.c3d(), np.ones((4, *positions.shape[1::-1]))
    lost = np.isnan(positions).any(axis=2, keepdims=True).T
    points[:3] = np.where(lost, 0, positions.T)
    file["data"]["meta_points"]["residuals"] = np.where(lost, -1.0, 0.0)  # the format's mark
    group = file["parameters"]["POINT"]
    group["RATE"]["value"], group["LABELS"]["value"] = [float(motion.fps)], list(motion.names)
    group["UNITS"]["value"], file["data"]["points"] = [motion.units], points
    with atomic_path(path) as partial, TemporaryDirectory() as folder:
        file.write(str(whole := Path(folder, "motion.c3d")))  # it would rename a ".C3D"
        shutil.copyfile(whole, partial)


def _need_ezc3d(task: str) -> None:
    if find_spec("ezc3d") is None:
        raise ImportError(f"{task} C3D needs ezc3d. Run `pip install ezc3d`.")


def _check_header(path: Path) -> None:
    """Refuse a file that is too large or cut short, which ezc3d would read without a word."""
    with path.open("rb") as file:
        header = file.read(256 * _BLOCK)
    at = (header[0] - 1) * _BLOCK + 3 if header else -1
    if not 24 <= at < len(header) or header[1] != 0x50 or header[at] not in _PROCESSORS:
        raise ValueError(f"{path} is not a C3D file, or its header is damaged.")
    order, sign = _PROCESSORS[header[at]]
    n_points, n_analog, first, last, *_, start = struct.unpack_from(f"{order}8H", header, 2)
    n_frames, word = last - first + 1, 4 if header[sign] >= 128 else 2
    check_motion_size(path, n_frames, n_points)
    if path.stat().st_size < (start - 1) * _BLOCK + n_frames * (4 * n_points + n_analog) * word:
        raise ValueError(f"{path} is cut short: it does not hold the {n_frames} frames it lists.")
