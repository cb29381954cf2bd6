"""A stand-in for a fitted tracker, whose answers are known."""

import numpy as np

from posegp import PoseTracker
from tests.media import numbers_of


class Scripted(PoseTracker):
    """In counting frame n the nose is at (20 + n, 20). The tail, at (40, 30), hides from frame 5.

    The spread is 1 + n / 10.
    """

    def __init__(self, **fitted):
        super().__init__()
        self.joint_names_, self.labelled_ = ["nose", "tail"], np.ones(2, bool)
        self.rows_, self.n_clips_, self.n_bunches_ = np.arange(60), 3, 60
        self.validation_ = {"PoseTracker": 2.0, "k-NN": 5.0, "mean pose": 20.0}
        self.joint_errors_, self.joint_cover_ = np.array([1.5, 2.5]), np.array([0.93, 0.81])
        self.doubtful_ = np.zeros((0, 2), int)
        vars(self).update(fitted)

    n_axes_ = 2

    def fit(self, frames, joints, groups=None, times=None, names=None):
        return self

    def track(self, frames, times=None, return_visible=False):
        self.times = times
        for frame in frames:
            (n,) = numbers_of([frame])
            joints, visible = [[20.0 + n, 20], [40, 30]], [1, 0.9 if n < 5 else 0.2]
            yield np.array(joints), np.full((2, 2), 1 + n / 10), np.array(visible)

    def predict(self, frames, groups=None, return_std=False, return_visible=False, times=None):
        joints, std, visible = map(np.array, zip(*self.track(frames), strict=True))
        return (joints, std, visible) if return_std else (joints, visible)
