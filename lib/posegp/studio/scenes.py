"""Generated stand-ins for the two data sets of Fergie and Galata."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat

import cv2
import numpy as np

from posegp.datasets import Motion, Recording
from posegp.studio import scenery
from posegp.studio.actions import boxing, jogging, walking
from posegp.studio.bodies import Body
from posegp.studio.cameras import Camera
from posegp.studio.curves import clock, wander
from posegp.studio.gestures import signing
from posegp.studio.render import render, render_masks
from posegp.studio.skeleton import INDEX, place
from posegp.studio.upper_body import CREDIT

_ARM, _LEG = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")
_SIGN_NAMES = ["head", *(f"{s}_{name}" for s in "rl" for name in _ARM)]
_SIGN_PARENTS = [-1, 0, 1, 2, 0, 4, 5]
_EVA_LIMBS = [f"{s}_{name}" for limb in (_ARM, _LEG) for s in "lr" for name in limb]
_EVA_NAMES = ["pelvis", "neck", *_EVA_LIMBS, "head"]
_EVA_PARENTS = [-1, 0, 1, 2, 3, 1, 5, 6, 0, 8, 9, 0, 11, 12, 1]

Take = tuple[str, Motion]  # an action's name, and a stretch of it


def concatenate(recordings: Sequence[Recording]) -> Recording:
    """Join recordings of one frame size and skeleton end to end, keeping their `groups`."""
    return replace(
        recordings[0],
        frames=np.concatenate([r.frames for r in recordings]),
        joints=np.concatenate([r.joints for r in recordings]),
        groups=np.concatenate([r.groups for r in recordings]),
        info={k: np.concatenate([r.info[k] for r in recordings]) for k in recordings[0].info},
    )


def sign_scene(
    n_frames: int = 5910,
    step: int = 1,
    shape: tuple[int, int] = (120, 160),
    random_state: int = 0,
    masks: bool = False,
) -> Recording:
    """A signer in front of a television programme (left half) and a still backdrop (right half).

    The video lasts as long as `n_frames` at 25 frames a second, but is filmed at 25 / `step`.
    `groups` numbers its 16-second chunks, and the 7 joints are in pixels. `masks` adds
    `info["mask"]`.
    """
    if step < 1:
        raise ValueError(f"step must be at least 1; got {step}.")
    rng = np.random.default_rng(random_state)
    fps, half = 25 / step, shape[1] // 2
    time = clock(-(-n_frames // step), fps)
    shuffle = np.stack([wander(time, 6, rng), 0 * time, wander(time, 6, rng)], axis=1)
    motion = place(signing(len(time), fps, random_state), 8 * wander(time, 4, rng), 0.04 * shuffle)
    body = Body(shirt=(128, 52, 62), long_sleeves=True)
    camera = Camera.facing((-0.17, 1.33, 0), 0, 2, 3.5, 1.1, shape)
    still = scenery.backdrop((shape[0], shape[1] - half), rng)
    behind = (np.hstack([shot, still]) for shot in scenery.programme((shape[0], half), fps, rng))
    drawn = render(motion, body, camera, behind, random_state=random_state)
    frames = np.fromiter(drawn, np.dtype((np.uint8, (*shape, 3))), len(time))
    joints = camera.project(body.perform(motion).positions[:, [INDEX[n] for n in _SIGN_NAMES]])
    info = {"mask": render_masks(motion, body, camera)} if masks else {}
    groups = np.arange(0, n_frames, step) // 400
    return Recording(frames, joints, groups, _SIGN_NAMES, _SIGN_PARENTS, "px", CREDIT, fps, info)


def crop_loosely(
    frames: Iterable[np.ndarray], pixels: np.ndarray, fps: float, size: int, random_state: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Follow a person through one clip with a square box, as a poor detector would.

    The box is about 1.5 times as tall as the (N, J, 2) `pixels` of the joints. Its centre and its
    size each drift, with a deviation of 7% of that height. Returns the crops and their joints.
    """
    rng = np.random.default_rng(random_state)
    time = clock(len(pixels), fps)
    x, y, zoom = (0.07 * wander(time, 1.0, rng) for _ in range(3))
    height = np.ptp(pixels[..., 1], axis=1)
    sides = height * (1.5 + zoom)
    middles = (pixels.min(axis=1) + pixels.max(axis=1)) / 2 + (height * [x, y]).T
    crops = [
        cv2.resize(
            cv2.getRectSubPix(frame, (n, n), middle), (size, size), None, 0, 0, cv2.INTER_AREA
        )
        for frame, n, middle in zip(
            frames, sides.astype(int).tolist(), middles.tolist(), strict=True
        )
    ]
    scale = size / np.floor(sides)[:, None, None]
    return np.stack(crops), (pixels - middles[:, None]) * scale + (size - 1) / 2


def generated_takes(step: int = 1, random_state: int = 0) -> list[Take]:
    """Eight takes of 200 frames at 30 a second, keeping every `step`-th frame."""
    takes = []
    for action, count in ((walking, 3), (boxing, 3), (jogging, 2)):
        motion = action(200 * count, 30.0, random_state)
        for part in np.split(motion.positions, count):
            takes.append((action.__name__, replace(motion, positions=part[::step], fps=30 / step)))
    return takes


def humaneva_scene(
    takes: Sequence[Take] | None = None, step: int = 1, size: int = 96, random_state: int = 0
) -> Recording:
    """One person filmed by three cameras, each with its own background, and loosely cropped.

    Args:
        takes: (action, motion) pairs; by default `generated_takes(step)`, which make 4,800 frames.

    Returns:
        15 joints in millimetres, in each camera's frame, minus the pelvis. A group is one take
        through one camera. `info` has "action", "take", "camera" and the joints' "pixels".
    """
    if step < 1:
        raise ValueError(f"step must be at least 1; got {step}.")
    rng = np.random.default_rng(random_state)
    body = Body(shirt=(70, 96, 132))
    cameras = [
        Camera.facing((0, 0.8, 0), azimuth, elevation, 6.0, 3.9, (180, 240))
        for azimuth, elevation in ((0, 6), (95, 10), (200, 8))
    ]
    rooms = [scenery.room(camera, rng) for camera in cameras]
    clips: list[Recording] = []
    for take, (action, motion) in enumerate(takes or generated_takes(step, random_state)):
        world = body.perform(motion).positions[:, [INDEX[name] for name in _EVA_NAMES]]
        for number, (camera, room) in enumerate(zip(cameras, rooms, strict=True), 1):
            seed, n = int(rng.integers(2**31)), len(world)
            frames = render(motion, body, camera, repeat(room), random_state=seed)
            crops, pixels = crop_loosely(frames, camera.project(world), motion.fps, size, seed)
            labels = {"action": action, "take": take, "camera": f"C{number}"}
            info = {key: np.full(n, value) for key, value in labels.items()} | {"pixels": pixels}
            seen = 1000 * camera.view(world)
            joints, groups = seen - seen[:, :1], np.full(n, len(clips))
            skeleton = _EVA_NAMES, _EVA_PARENTS
            clips.append(
                Recording(crops, joints, groups, *skeleton, "mm", CREDIT, motion.fps, info)
            )
    return concatenate(clips)
