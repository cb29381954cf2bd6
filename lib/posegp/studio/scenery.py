"""What stands behind the figure: rooms, a studio backdrop and a television programme."""

from collections.abc import Iterator

import cv2
import numpy as np

from posegp.studio.actions import boxing, walking
from posegp.studio.bodies import Body
from posegp.studio.cameras import Camera
from posegp.studio.gestures import signing
from posegp.studio.render import render

Shape = tuple[int, int]


def _clouds(shape: Shape, cells: int, rng: np.random.Generator, channels: int = 3) -> np.ndarray:
    """(H, W, channels) smooth noise with about `cells` bumps each way."""
    coarse = rng.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC).reshape(*shape, -1)


def _textured(picture: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    shape = picture.shape[0], picture.shape[1]
    texture = _clouds(shape, 5, rng) + sum(_clouds(shape, n, rng, 1) for n in (16, 64))
    return (picture + strength * texture).clip(0, 255).astype(np.uint8)


def _colour(rng: np.random.Generator, spread: float = 35) -> list[float]:
    return (rng.uniform(40, 215) + spread * rng.normal(size=3)).tolist()


def collage(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """A cluttered picture: blocks, discs and poles of all sizes over sky and ground."""
    picture = np.empty((*shape, 3), np.uint8)
    picture[:] = np.clip(_colour(rng), 0, 255)
    picture[int(shape[0] * rng.uniform(0.3, 0.7)) :] = np.clip(_colour(rng), 0, 255)
    for size in np.sort(shape[0] * 0.3 * rng.uniform(0.3, 1, rng.integers(15, 50)) ** 2)[::-1]:
        x, y = (rng.random(2) * shape[::-1]).astype(int).tolist()
        w, h = (1 + size * rng.uniform(0.3, 1, 2)).astype(int).tolist()
        kind, colour = rng.integers(3), _colour(rng)
        if kind == 0:
            cv2.rectangle(picture, (x - w, y - h), (x + w, y + h), colour, -1)
        elif kind == 1:
            cv2.ellipse(picture, (x, y), (w, h), rng.uniform(0, 180), 0, 360, colour, -1)
        else:
            cv2.line(picture, (x, y), (x + int(rng.normal(0, w)), y - 3 * h), colour, 1 + w // 5)
    return _textured(picture, rng.uniform(3, 14), rng)


def programme(shape: Shape, fps: float, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Endless television: shots of one to five seconds that pan and zoom, half with a person."""
    while True:
        n_frames = max(2, round(fps * rng.uniform(1, 5)))
        picture = collage((2 * shape[0], 2 * shape[1]), rng)
        # The window's size, and its corner within the room left, at the shot's two ends.
        ends = rng.uniform([0.8, 0, 0], [1.4, 1, 1]) + rng.normal(0, [0.08, 0.2, 0.1], (2, 3))
        shot = (
            cv2.warpAffine(
                picture,
                np.array([[s, 0, x * (2 - s) * shape[1]], [0, s, y * (2 - s) * shape[0]]]),
                shape[::-1],
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REFLECT,
            )
            for s, x, y in np.linspace(ends[0], ends[1], n_frames)
        )
        if rng.random() < 0.5:
            yield from shot
            continue
        seed = int(rng.integers(2**31))
        motion = (walking, boxing, signing)[rng.integers(3)](n_frames, fps, seed)
        target = motion.positions[:, 1].mean(axis=0) + rng.normal(0, [0.2, 0.05, 0.2])
        camera = Camera.facing(target, rng.normal(0, 30), 5, 5, rng.uniform(1.2, 3), shape)
        yield from render(motion, Body.random(seed), camera, shot, 0, 0)


def backdrop(shape: Shape, rng: np.random.Generator) -> np.ndarray:
    """A broadcaster's still backdrop: softly lit panels."""
    stripes = np.sin(np.linspace(0, 16, shape[1])) > 0.6
    picture = np.zeros((*shape, 3)) + np.array([120, 140, 165]) + 16 * stripes[:, None]
    return _textured(picture + np.linspace(20, -25, shape[0])[:, None, None], 3, rng)


def room(camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """A laboratory as one camera sees it: its own cluttered wall, and a mat on the floor."""
    picture = collage(camera.shape, rng) // 2 + 70

    def disc(radius: float) -> np.ndarray:
        angle = np.linspace(0, 2 * np.pi, 48)
        points = radius * np.stack([np.sin(angle), 0 * angle, np.cos(angle)], axis=1)
        return camera.project(points).round().astype(np.int32)

    picture[max(disc(3.5)[:, 1].min(), 0) :] = np.clip(_colour(rng, 8), 90, 190)
    cv2.fillConvexPoly(picture, disc(1.9), (135, 95, 85))
    return _textured(picture, 3, rng)
