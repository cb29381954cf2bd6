"""Read the markers of a C3D file, through ezc3d."""

from pathlib import Path

import numpy as np

from posegp.datasets.containers import Motion


def read_c3d(path: Path) -> Motion:
    """Markers have no skeleton, so every parent is -1. An occluded marker is NaN."""
    try:
        import ezc3d
    except ImportError:
        raise ImportError("Reading C3D needs ezc3d. Run `pip install ezc3d`.") from None
    file = ezc3d.c3d(str(path))
    positions = np.ascontiguousarray(file["data"]["points"][:3].T)
    names = file["parameters"]["POINT"]["LABELS"]["value"][: positions.shape[1]]
    return Motion(names, [-1] * len(names), positions, file["header"]["points"]["frame_rate"])
