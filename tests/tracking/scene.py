"""A small generated video that the tracker's tests share."""

import cv2
import numpy as np

QUICK = {"augment": False, "relevance": False, "refine": False}


def film(n_clips, seed, length=25, roam=2, shape=(72, 96)):
    """A noisy video of a trunk with one waving arm: frames, joints (N, 3, 2), clips and masks."""
    rng = np.random.default_rng(seed)
    wall = cv2.resize(np.random.default_rng(0).integers(0, 90, (6, 8, 3), np.uint8), shape[::-1])
    phases = rng.uniform(0, 6.3, (4, n_clips, 1)) + np.arange(length) * np.array(
        [0.21, 0.33, 0.13, 0.09]
    ).reshape(4, 1, 1)
    upper, lower, x, y = np.sin(phases).reshape(4, -1)
    shoulder = shape[1] / 2 - 10 + roam * x + 1j * (shape[0] / 2 + roam * y / 2)
    elbow = shoulder + 16 * np.exp(0.8j * upper)
    points = np.stack([shoulder, elbow, elbow + 14 * np.exp(1j * (0.8 * upper + lower))], axis=1)
    joints = np.stack([points.real, points.imag], axis=2)
    figures = np.zeros((len(joints), *shape, 3), np.uint8)
    for figure, pose in zip(figures, (16 * joints).astype(np.int32), strict=True):
        trunk = np.array([pose[0] - (0, 200), pose[0] + (0, 300)], np.int32)
        cv2.polylines(figure, [trunk], False, (120, 130, 250), 9, cv2.LINE_AA, 4)
        cv2.polylines(figure, [pose], False, (250, 180, 130), 4, cv2.LINE_AA, 4)
    frames = np.maximum(figures, wall + rng.integers(0, 20, figures.shape, np.uint8))
    return frames, joints, np.arange(len(joints)) // length, figures.max(axis=3) > 125


FRAMES, JOINTS, CLIPS, MASKS = film(6, seed=1)
NEW_FRAMES, NEW_JOINTS, NEW_CLIPS, NEW_MASKS = film(8, seed=2)


def error(joints, truth=NEW_JOINTS):
    return np.linalg.norm(joints - truth, axis=2).mean()


GUESSING = error(JOINTS.mean(axis=0))
