"""The silhouettes that Tian, Li and Sclaroff's method is trained and tested on, and its errors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from posegp import studio
from posegp._checks import check_choice
from posegp.datasets import Motion, Recording, load_cmu

NECK, SPINE_BASE, ARMS = 2, 11, slice(5, 11)  # the paper's joints 3, 12, and 6 to 11
FPS = 15.0
CMU_TRIALS = ("13_26", "13_29", "14_08", "14_12", "05_12")  # those that gesture with the arms
TEST_BODIES = (
    studio.Body(height=0.94, girth=0.82, shoulders=0.9, arms=0.97),  # slight, as in the paper
    studio.Body(girth=1.22, shoulders=1.08, arms=0.96),  # heavy
    studio.Body(height=1.06, girth=0.88, arms=1.06, head=0.94),  # lanky
)
Shot = tuple[Motion, float]  # a clip's motion, and the view in degrees


class Splits(NamedTuple):
    """Training clips, and the two protocols' test clips, which show a differently built body."""

    train: Recording
    same_poses: Recording
    unseen_motion: Recording


def _signal_shots(views: Sequence[float], n_frames: int, seed: int) -> list[Shot]:
    """Every signal from every view, each time performed anew."""
    return [
        (studio.signal(name, n_frames, FPS, 10 * seed + k), view)
        for k, view in enumerate(views)
        for name in studio.SIGNALS
    ]


@cache
def _cmu_chunks() -> list[Motion]:
    """Two-second pieces of CMU motion in which the trunk stays upright, as the paper assumes."""
    chunks, length = [], int(2 * FPS)
    neck, pelvis = studio.NAMES.index("neck"), studio.NAMES.index("pelvis")
    for motion in map(studio.retarget, load_cmu(CMU_TRIALS, fps=FPS).values()):
        trunk = motion.positions[:, neck] - motion.positions[:, pelvis]
        upright = trunk[:, 1] > np.cos(np.radians(45)) * np.linalg.norm(trunk, axis=1)
        for start in range(0, len(trunk) - length + 1, length):
            if upright[start : start + length].all():
                chunks.append(replace(motion, positions=motion.positions[start : start + length]))
    return chunks


def _cmu_shots(chunks: list[Motion], views: Sequence[float], seed: int) -> list[Shot]:
    """Every chunk from a random view, then every chunk from another, and so on."""
    order = np.random.default_rng(seed).permuted(np.tile(views, (len(chunks), 1)), axis=1)
    return [shot for turn in order.T for shot in zip(chunks, turn, strict=True)]


def _film(shots: list[Shot], bodies: Sequence[studio.Body], n_frames: int, cut: bool) -> Recording:
    needed = -(-n_frames // len(shots[0][0].positions))
    clips = [
        studio.silhouettes(motion, bodies[clip % len(bodies)], view, cut=cut, clip=clip)
        for clip, (motion, view) in enumerate(shots[:needed])
    ]
    return studio.concatenate(clips)[:n_frames]


def make_splits(
    data: str = "generated",
    full: bool = False,
    random_state: int = 0,
    validation: bool = False,
    many_bodies: bool = False,
    cut: bool = False,
) -> Splits:
    """Render the experiment's masks, with joints (N, 12, 2) in pixels, at 15 frames a second.

    Args:
        data: "generated" aircraft signals, where unseen motion is a new performance of each
            signal, or "cmu" motion capture, where it is every third two-second chunk.
        full: the paper's 3,092 training and 3,000 test frames, from five views. Otherwise 1,050
            and 700, from three.
        random_state: picks the performances or views, and one of `TEST_BODIES`.
        validation: leave the test motions and bodies alone, and give others to tune on.
        many_bodies: render each training clip on another build, not all on the average one.
        cut: erase everything below the spine's base, as cropping a real mask does.
    """
    check_choice("data", data, ("generated", "cmu"))
    n_train, n_test, length = (3092, 3000, 45) if full else (1050, 700, 25)
    views = [0, -40, 40, -20, 20] if full else [0, -30, 30]
    seed = 4 * random_state + 2 * validation
    if data == "generated":
        seen, unseen = (_signal_shots(views, length, seed + k) for k in (0, 1))
    else:
        first, held_out, third = (_cmu_chunks()[k::3] for k in range(3))
        parts = (first, third) if validation else (first + third, held_out)
        seen, unseen = (_cmu_shots(part, views, seed) for part in parts)

    strangers = [TEST_BODIES[random_state % len(TEST_BODIES)]]
    if validation:
        strangers = [studio.Body.random(500 + 20 * random_state + k) for k in range(11)]
    models = [studio.Body.random(k) for k in range(101)] if many_bodies else [studio.Body()]
    return Splits(
        _film(seen, models, n_train, cut),
        _film(seen, strangers, n_test, cut),
        _film(unseen, strangers, n_test, cut),
    )


def normalise(joints: np.ndarray) -> np.ndarray:
    """Joints (N, 12, 2 or 3) as poses (N, 24 or 36): from the neck, in neck-to-spine lengths."""
    joints = joints - joints[:, [NECK]]
    return joints.reshape(len(joints), -1) / np.linalg.norm(joints[:, [SPINE_BASE]], axis=2)


def align(poses: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """2D poses (N, 12, 2) moved, turned and scaled until neck and spine base match `truth`."""
    # As complex numbers, one multiplication turns and scales.
    z, target = (np.reshape(points, (-1, 12, 2)) @ [1, 1j] for points in (poses, truth))
    z = z - z[:, [NECK]]
    z = z * (target[:, [SPINE_BASE]] - target[:, [NECK]]) / z[:, [SPINE_BASE]] + target[:, [NECK]]
    return np.stack([z.real, z.imag], axis=-1)


def joint_errors(poses: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Distances (N, 12) after `align`, in neck-to-spine lengths. Any units may go in."""
    target = normalise(np.reshape(truth, (-1, 12, 2))).reshape(-1, 12, 2)
    return np.linalg.norm(align(poses, target) - target, axis=2)


def arm_error(poses: np.ndarray, truth: np.ndarray) -> float:
    """The mean of `joint_errors` over frames, elbows, wrists and hands."""
    return float(joint_errors(poses, truth)[:, ARMS].mean())


def jitter(poses: np.ndarray, truth: np.ndarray, groups: np.ndarray | None = None) -> float:
    """How far the arm joints' step from frame to frame is from their true step, on average.

    In neck-to-spine lengths. Standing still scores the true steps' size, not zero.
    """
    target = normalise(np.reshape(truth, (-1, 12, 2))).reshape(-1, 12, 2)
    steps = np.diff((align(poses, target) - target)[:, ARMS], axis=0)
    within = slice(None) if groups is None else groups[1:] == groups[:-1]
    return float(np.linalg.norm(steps[within], axis=2).mean())
