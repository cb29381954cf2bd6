"""Arm motions of a standing figure: aircraft-marshalling signals and made-up signing."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from posegp.datasets import Motion
from posegp.studio.curves import clock, through_keys, wander
from posegp.studio.skeleton import INDEX, LIMITS, pose

#: A key pose lists these angles: the left arm's five, then the right arm's.
ARMS = [f"{s}_{name}" for s in "lr" for name in ("raise", "swing", "twist", "elbow", "wrist")]
_LOW, _HIGH = np.array([LIMITS[name] for name in ARMS]).T

Arm = tuple[int, int, int, int]  # raise, swing, twist, elbow
_DOWN, _LOW_OUT, _LEVEL = (12, 10, 0, 10), (45, 5, 0, 5), (90, 5, 60, 5)
_HIGH_OUT, _UP, _CROSSED = (135, 5, 80, 8), (168, 10, 80, 8), (160, 15, 90, 65)
_OPEN, _BECKON = (88, 10, 90, 45), (95, 15, 90, 125)
_HUG, _AHEAD = (50, 80, -65, 125), (85, 85, 0, 10)


def _both(*arms: Arm) -> list[tuple[Arm, Arm]]:
    return [(arm, arm) for arm in arms]


#: Each signal's cycle of (left arm, right arm) key poses, loosely after the flight-deck signals.
SIGNALS: dict[str, list[tuple[Arm, Arm]]] = {
    "open wings": _both(_HUG, (75, 55, -20, 70), _LEVEL, _LOW_OUT),
    "fold wings": _both(_LEVEL, (85, 50, 0, 40), _HUG, _DOWN),
    "move ahead": _both(_OPEN, _BECKON),
    "move back": _both(_DOWN, (80, 60, 10, 35)),
    "turn left": [(_OPEN, _LOW_OUT), (_BECKON, _LOW_OUT)],
    "turn right": [(_LOW_OUT, _OPEN), (_LOW_OUT, _BECKON)],
    "slow down": _both((30, 15, 0, 15), (70, 15, 0, 20)),
    "stop": _both(_LEVEL, _HIGH_OUT, _CROSSED, _HIGH_OUT),
    "this way": _both(_HIGH_OUT, _UP),
    "insert chocks": _both((50, 0, 0, 5), (22, 80, -60, 30)),
    "start engine": [(_HIGH_OUT, (90, 20, 90, e)) for e in (55, 110)],
    "cut engine": [(_DOWN, (80, 25, -5, 140)), (_DOWN, (75, 85, -70, 110))],
    "move up": _both(_LEVEL, _HIGH_OUT),
    "launch": [(_DOWN, _UP), (_DOWN, _AHEAD), (_DOWN, _LOW_OUT), (_DOWN, _LEVEL)],
}


def _standing(time: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Nobody stands still: slow sway of the trunk and head, in degrees."""
    sway = {"bend": 2.5, "lean": 2.5, "twist": 5.0, "nod": 6.0, "look": 9.0}
    return {name: size * wander(time, 1.5, rng) for name, size in sway.items()}


def _perform(
    keys: Iterator[tuple[float, np.ndarray]], n_frames: int, fps: float, rng: np.random.Generator
) -> Motion:
    """Follow key poses as a person would: never quite on the mark, and never quite on time."""
    time = clock(n_frames, fps)
    angles = _standing(time, rng)
    loose = (
        (seconds * rng.uniform(0.75, 1.3), np.clip(key + rng.normal(0, 6, 10), _LOW, _HIGH))
        for seconds, key in keys
    )
    return pose(angles | dict(zip(ARMS, through_keys(time, loose).T, strict=True)), fps)


def signal(name: str, n_frames: int = 120, fps: float = 30.0, random_state: int = 0) -> Motion:
    """One of `SIGNALS`, repeated for `n_frames`. Each seed has its own tempo and habits."""
    if name not in SIGNALS:
        raise ValueError(f"Unknown signal {name!r}. Choose from {list(SIGNALS)}.")
    rng = np.random.default_rng([random_state, list(SIGNALS).index(name)])
    habit, tempo = rng.normal(0, 4, 10), rng.uniform(0.55, 0.8)

    def keys() -> Iterator[tuple[float, np.ndarray]]:
        while True:
            for left, right in SIGNALS[name]:
                yield tempo, np.array([*left, 0, *right, 0]) + habit

    return _perform(keys(), n_frames, fps, rng)


_REST = np.array([18.0, 35, -45, 80, 0])  # hands together at the waist


@cache
def _lexicon(n_signs: int = 80) -> list[np.ndarray]:
    """Made-up signs, the same for every signer: two or three key poses each."""
    rng = np.random.default_rng(0)
    arms = rng.uniform([10, 0, -80, 45, -40], [75, 100, 50, 145, 40], (3000, 5))
    wrist = pose(dict(zip(ARMS[:5], arms.T, strict=True))).positions[:, INDEX["l_wrist"]]
    inside = np.all((wrist > [-0.12, 1.05, 0.17]) & (wrist < [0.42, 1.68, 0.45]), axis=1)
    arms, wrist = arms[inside], wrist[inside]  # the signing space, in front of chest and face

    def stroke(n_keys: int) -> np.ndarray:
        near = np.linalg.norm(wrist - rng.choice(wrist), axis=1) < 0.22
        return rng.choice(arms[near], n_keys)

    signs = []
    for _ in range(n_signs):
        right = stroke(int(rng.integers(2, 4)))
        # The weaker hand rests, mirrors the stronger one, or holds still as a base for it.
        left = [_REST, right, stroke(1)][rng.choice(3, p=[0.35, 0.4, 0.25])]
        signs.append(np.hstack(np.broadcast_arrays(left, right)))
    return signs


def signing(n_frames: int = 400, fps: float = 25.0, random_state: int = 0) -> Motion:
    """Continuous signing in a made-up language, with common signs, rare signs and pauses."""
    rng = np.random.default_rng(random_state)
    signs = _lexicon()
    frequency = 1 / (np.arange(len(signs)) + 5)

    def keys() -> Iterator[tuple[float, np.ndarray]]:
        while True:
            for key in signs[rng.choice(len(signs), p=frequency / frequency.sum())]:
                yield 0.36, key
            if rng.random() < 0.12:
                yield from [(0.45, np.tile(_REST, 2))] * 2

    return _perform(keys(), n_frames, fps, rng)
