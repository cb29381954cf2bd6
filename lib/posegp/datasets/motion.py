"""One way in to the motion capture formats, and one way out."""

import os
import warnings
from pathlib import Path

import numpy as np

from posegp._checks import check_number
from posegp.datasets.acclaim import read_amc
from posegp.datasets.bvh import read_bvh
from posegp.datasets.c3d import read_c3d, write_c3d
from posegp.datasets.containers import Motion


def read_motion(
    path: str | os.PathLike[str],
    skeleton: str | os.PathLike[str] | None = None,
    end_sites: bool = False,
) -> Motion:
    """Read a BVH, AMC or C3D file. Positions are (N, J, 3), in the file's own axes and `units`.

    Args:
        path: the file; its extension gives the format.
        skeleton: an AMC file's ASF file, if it does not lie beside it under a matching name.
        end_sites: add the tips of a BVH skeleton, such as the top of the head, as joints.
    """
    path = Path(path)
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    match path.suffix.lower():
        case ".bvh":
            return read_bvh(path, end_sites)
        case ".amc":
            return read_amc(path, None if skeleton is None else Path(skeleton))
        case ".c3d":
            motion = read_c3d(path)
            _note_gaps(path, motion)
            return motion
        case ".asf":
            raise ValueError(f"{path} is only a skeleton. Give the AMC file that moves it.")
    raise ValueError(f"{path} is not a motion file: its name must end .bvh, .amc or .c3d.")


def write_motion(path: str | os.PathLike[str], motion: Motion) -> None:
    """Save a motion as C3D, with each joint as a marker and NaN as an occluded one.

    C3D keeps the names, the rate, the `units` and positions to seven digits, but no skeleton.
    """
    path, shape = Path(path), np.shape(motion.positions)
    if path.suffix.lower() != ".c3d":
        raise ValueError(f"Motion is written as C3D, so the name {path} must end .c3d.")
    if shape[1:] != (len(motion.names), 3) or 0 in shape:
        raise ValueError(
            f"The positions of {len(motion.names)} names must have shape (frames, "
            f"{len(motion.names)}, 3), not {shape}. Reshape rows of poses to that."
        )
    if np.isinf(motion.positions).any():
        raise ValueError("The positions contain infinity. Mark a missing marker with NaN.")
    check_number("The motion's fps", motion.fps)
    write_c3d(path, motion)


def _note_gaps(path: Path, motion: Motion) -> None:
    counts = np.isnan(motion.positions).any(axis=2).sum(axis=0)
    if gaps := [f"{name} ({n})" for name, n in zip(motion.names, counts, strict=True) if n]:
        warnings.warn(
            f"{path}: markers are missing, and so NaN, in some of its {len(motion.positions)} "
            f"frames: {', '.join(gaps)}.",
            stacklevel=3,
        )
