"""Keeping bones to their length, with no skeleton given.

The mean of two poses has shorter limbs than either, and a GP's answer is a weighted mean. So we ask
the data which runs of three columns stay the same distance apart while they move. Joint positions
have such pairs. Most other tables have none, and are left alone.
"""

import numpy as np

RIGID = 0.02  # a bone's length changes by less than this share of what its ends move


def _spans(poses: np.ndarray, bones: np.ndarray) -> np.ndarray:
    """The vectors (..., B, 3) between the triples that begin at the columns `bones` (B, 2)."""
    columns = bones[:, :, None] + np.arange(3)
    return poses[..., columns[:, 0]] - poses[..., columns[:, 1]]


def bone_lengths(poses: np.ndarray, bones: np.ndarray) -> np.ndarray:
    """(..., B), for poses (..., P)."""
    return np.linalg.norm(_spans(poses, bones), axis=-1)


def find_bones(steps: np.ndarray) -> np.ndarray:
    """The pairs of columns (B, 2) that begin a bone's ends, from pairs of rows (2, N, P)."""
    found, last = [np.empty((0, 2), dtype=int)], steps.shape[2] - 2
    for first in range(last - 3):
        pairs = np.column_stack(np.broadcast_arrays(first, np.arange(first + 3, last)))
        stretch = np.abs(np.subtract(*bone_lengths(steps, pairs)))
        spans = _spans(steps, pairs)
        swing = np.linalg.norm(spans[0] - spans[1], axis=-1)
        rigid = np.sum(stretch < RIGID * swing, axis=0) > 0.9 * np.isfinite(swing).sum(axis=0)
        found.append(pairs[rigid & (np.sum(swing > 0, axis=0) >= 10)])
    return np.vstack(found)


def restore(
    poses: np.ndarray, bones: np.ndarray, lengths: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """The nearest poses (N, P) with these `lengths` (N, B).

    Each column gives way as much as it moves in `steps`, so a still one stays where it is.
    """
    give = np.nansum(np.abs(steps[1] - steps[0]), axis=0)[:, None]
    poses, matrix = poses.copy(), _spans(np.eye(poses.shape[1]), bones)
    give /= give.max() or 1.0
    for pose, wanted in zip(poses, np.broadcast_to(lengths, (len(poses), len(bones))), strict=True):
        for _ in range(4):  # Gauss-Newton steps
            now = bone_lengths(pose, bones)
            J = np.vecdot(matrix, _spans(pose, bones)) / np.maximum(now, 1e-300)
            pose += (
                give * J @ np.linalg.solve(J.T @ (give * J) + 1e-4 * np.eye(len(now)), wanted - now)
            )
    return poses
