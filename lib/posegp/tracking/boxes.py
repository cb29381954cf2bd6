"""Where the subject is in each training frame, for the locator to learn from.

A box is x and y in shares of the frame, a heading, and the log of a size. Sizes are shares of the
geometric mean of the frame's sides.
"""

import numpy as np

SMALLEST = 1 / 16


def from_joints(joints: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    """Boxes (N, 4) by Procrustes analysis: how the mean shape must move to meet each pose.

    Joints count by how closely they keep to the shape, so a trunk outweighs a waving hand, and a
    stray label counts for little. `scenes` (N, 2) holds each frame's sides in the units of size.
    """
    z = (joints * scenes[:, None]) @ [1, 1j]  # as complex numbers, which turn by multiplying
    known, z = np.isfinite(z), np.nan_to_num(z)
    weights, pose = known * 1.0, np.ones((len(z), 1), complex)
    middle = _mean(z, weights)
    shape = (z - middle)[known.sum(axis=1).argmax()]
    for step in range(12):
        if step:
            shape = _mean(((z - middle) / pose).T, weights.T)[:, 0]
            shape -= np.average(shape, weights=weights.sum(axis=0))
        own, seen = shape - _mean(shape, weights), z - _mean(z, weights)
        slack = 1e-3 * np.mean(np.abs(shape) ** 2) + 1e-12  # a lone joint gets the usual pose
        pose = (_mean(seen * own.conj(), weights) + slack) / (_mean(abs(own) ** 2, weights) + slack)
        middle = _mean(z, weights) - pose * _mean(shape, weights)
        misses = np.where(known, np.abs(z - middle - pose * shape) ** 2, np.nan)
        usual = np.nanmedian(misses, axis=0) + np.nanmedian(misses) + slack
        weights = np.nan_to_num(1 / (usual + misses / 4))
        pose /= np.median(np.abs(pose)) * np.exp(1j * np.angle(np.sum(pose / np.abs(pose))))
    reach = np.where(known, np.abs(z - middle), 0).max(axis=1, keepdims=True) / np.abs(pose)
    size = np.abs(pose).clip(1 / 4, 4) * max(2 * np.median(reach), SMALLEST)
    return np.hstack([np.hstack([middle.real, middle.imag]) / scenes, np.angle(pose), np.log(size)])


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
