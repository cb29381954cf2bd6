"""What the BVH and ASF/AMC readers share: numbers from text, and positions from joint angles."""

from collections.abc import Callable

import numpy as np

_LARGEST = 1e30  # keeps every sum and product along a skeleton finite
_BLOCK = 2**18  # joint rotations held at once


def parse_numbers(where: str, text: str, count: int) -> np.ndarray:
    """Exactly `count` finite numbers, or an error that begins with `where`."""
    words = text.split(maxsplit=count)
    if len(words) != count:
        found = len(words) if len(words) < count else "more"
        raise ValueError(f"{where}: expected {count} number(s) but found {found}.")
    try:
        values = np.array(words, dtype=float)
    except ValueError as error:
        raise ValueError(f"{where}: {str(error)[:80]}.") from None
    if not (np.abs(values) < _LARGEST).all():
        raise ValueError(f"{where}: a value is not a finite number of sensible size.")
    return values


def turn(axis: str, radians: np.ndarray) -> np.ndarray:
    """The (..., 3, 3) right-handed rotations about "x", "y" or "z"."""
    k = "xyz".index(axis)
    i, j = (k + 1) % 3, (k + 2) % 3
    matrices = np.zeros((*np.shape(radians), 3, 3))
    matrices[..., k, k] = 1
    matrices[..., i, i] = matrices[..., j, j] = np.cos(radians)
    matrices[..., j, i] = np.sin(radians)
    matrices[..., i, j] = -matrices[..., j, i]
    return matrices


def chain(
    parents: list[int], n_frames: int, local: Callable[[int, slice], tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Forward kinematics: the (N, J, 3) positions of joints that each follow their parent.

    `local(j, rows)` gives joint j's shift, (n, 3), and rotation, (n, 3, 3), in its parent's frame.
    """
    positions = np.empty((n_frames, len(parents), 3))
    step = max(1, _BLOCK // len(parents))
    for start in range(0, n_frames, step):
        rows = slice(start, start + step)
        orientations: list[np.ndarray] = []
        for j, parent in enumerate(parents):
            shift, rotation = local(j, rows)
            if parent >= 0:
                shift = positions[rows, parent] + (orientations[parent] @ shift[..., None])[..., 0]
                rotation = orientations[parent] @ rotation
            positions[rows, j] = shift
            orientations.append(rotation)
    return positions
