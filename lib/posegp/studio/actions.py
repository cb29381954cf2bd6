"""Whole-body motions: walking and jogging round a room, and shadow boxing."""

from collections.abc import Iterator

import numpy as np

from posegp.datasets import Motion
from posegp.studio.curves import clock, through_keys, wander
from posegp.studio.gestures import ARMS
from posegp.studio.skeleton import place, pose


def _gait(n_frames: int, fps: float, random_state: int, run: float) -> Motion:
    """Laps of an uneven circle. `run` blends each quantity from a walk (0) to a jog (1)."""
    rng = np.random.default_rng([random_state, int(run)])
    time = clock(n_frames, fps)

    def drift(size: float, seconds: float = 2.0) -> np.ndarray:
        return size * wander(time, seconds, rng)

    strides = np.cumsum((0.85 + 0.45 * run) * (1 + drift(0.07))) / fps + rng.random()
    phase, vigour = 2 * np.pi * strides, 1 + drift(0.12)
    angles = {
        "bend": 3 + 8 * run + drift(2.5),
        "lean": 2 * np.cos(phase) - 3 * run + drift(2),
        "twist": (6 + 5 * run) * np.sin(phase) + drift(4),
        "nod": 5 + drift(6),
        "look": drift(12),
    }
    for s, own in (("l", phase), ("r", phase + np.pi)):
        forward = vigour * np.sin(own)  # of this side's leg; its arm goes the other way
        lift = ((1 + np.cos(own + 0.4)) / 2) ** 3  # peaks as the leg swings through
        ahead, out = -(20 + 10 * run) * forward - 10 * run + drift(5), 11 + 6 * run + drift(2)
        angles |= {
            f"{s}_hip": 7 + 9 * run + (21 + 5 * run) * forward,
            f"{s}_knee": 8 + 17 * run + (52 + 16 * run) * vigour * lift,
            f"{s}_ankle": 8 * forward + 6 * run,
            f"{s}_spread": 1 + drift(1.5),
            f"{s}_raise": np.hypot(ahead, out),
            f"{s}_swing": np.degrees(np.arctan2(ahead, out)),
            f"{s}_twist": -12 - 15 * run + drift(7),
            f"{s}_elbow": 25 + 62 * run - 11 * forward + drift(6),
        }
    lap = (1.15 + 0.2 * run) * strides / 1.3 + rng.uniform(0, 2 * np.pi)  # stride / radius
    radius = 1.3 + drift(0.15, 4.0)
    flight = 0.05 * run * np.sin(phase) ** 2
    path = np.stack([radius * np.sin(lap), flight, radius * np.cos(lap)], axis=1)
    return place(pose(angles, fps), np.degrees(lap) + 90 + drift(5), path)


def walking(n_frames: int = 200, fps: float = 30.0, random_state: int = 0) -> Motion:
    """Walking in a circle, with drifting pace, stride and carriage."""
    return _gait(n_frames, fps, random_state, run=0.0)


def jogging(n_frames: int = 200, fps: float = 30.0, random_state: int = 0) -> Motion:
    """Jogging in a circle, with drifting pace, stride and carriage."""
    return _gait(n_frames, fps, random_state, run=1.0)


_GUARD = (32, 70, -20, 128, 0)
_PUNCHES = [(88, 88, -20, 12, 0), (85, 60, -50, 85, 0), (70, 90, -5, 90, 0)]  # jab, hook, uppercut


def boxing(n_frames: int = 200, fps: float = 30.0, random_state: int = 0) -> Motion:
    """Jabs, hooks and uppercuts in random order, while ducking, shuffling and turning."""
    rng = np.random.default_rng([random_state, 2])
    time = clock(n_frames, fps)

    def keys() -> Iterator[tuple[float, np.ndarray]]:
        while True:
            punch = _PUNCHES[rng.choice(3, p=[0.5, 0.3, 0.2])]
            thrown = [*punch, *_GUARD, -24] if rng.random() < 0.5 else [*_GUARD, *punch, 24]
            for key in ([*_GUARD, *_GUARD, 0], thrown):
                yield rng.uniform(0.25, 0.5), key + rng.normal(0, 5, 11)

    angles = dict(zip([*ARMS, "twist"], through_keys(time, keys()).T, strict=True))
    crouch, step = 16 + 6 * wander(time, 0.8, rng), 11 + 6 * wander(time, 1.2, rng)
    angles |= {
        "bend": 0.7 * crouch + 3 * wander(time, 0.8, rng),
        "lean": 6 * wander(time, 0.7, rng),
        "look": -0.7 * angles["twist"],
    }
    for s, sign in (("l", 1), ("r", -1)):
        angles |= {
            f"{s}_hip": crouch + sign * step,
            f"{s}_knee": 1.8 * crouch,
            f"{s}_ankle": 0.8 * crouch - sign * step,
            f"{s}_spread": 8 + 2 * wander(time, 1.5, rng),
        }
    path = np.stack([wander(time, 3, rng), 0 * time, wander(time, 3, rng)], axis=1)
    return place(pose(angles, fps), rng.uniform(0, 360) + 45 * wander(time, 3, rng), 0.3 * path)
