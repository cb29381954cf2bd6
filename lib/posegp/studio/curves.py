"""Smooth random curves, from which the motions, the light and the camera work are made."""

from collections.abc import Iterable

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator


def clock(n_frames: int, fps: float) -> np.ndarray:
    """Each frame's time in seconds."""
    if n_frames < 1 or not fps > 0:
        raise ValueError(f"n_frames and fps must be positive; got {n_frames} and {fps}.")
    return np.arange(n_frames) / fps


def wander(time: np.ndarray, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """A curve of about unit deviation that takes a new value every `seconds`."""
    knots = seconds * (np.arange(time[-1] // seconds + 4) - 1 - rng.random())
    return CubicSpline(knots, rng.normal(size=len(knots)).clip(-2, 2))(time)


def through_keys(time: np.ndarray, keys: Iterable[tuple[float, np.ndarray]]) -> np.ndarray:
    """(N, A) values eased through an endless supply of (seconds to the next key, A values).

    The interpolation never overshoots a key, so keys inside the joint limits stay inside.
    """
    times, values = [0.0], []
    for seconds, value in keys:
        values.append(value)
        if len(values) > 2 and times[-2] > time[-1]:
            break
        times.append(times[-1] + seconds)
    return PchipInterpolator(times, values)(time)
