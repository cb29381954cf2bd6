"""Draw a body: in colour over a background, or as a mask.

NumPy works out the polygons for a block of frames at once, which leaves only OpenCV calls in the
loop over frames.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat

import cv2
import numpy as np

from posegp.datasets import Motion
from posegp.studio.bodies import Body
from posegp.studio.cameras import Camera
from posegp.studio.curves import clock, wander
from posegp.studio.shapes import outlines, parts

_BLOCK = 64
_SHIFT = 4  # corners are given to OpenCV in sixteenths of a pixel
_SHADES = ((1.0, 0.68), (0.8, 0.86), (0.5, 1.0))  # (width, brightness), from the rim inwards


def _corners(points: np.ndarray) -> np.ndarray:
    """(..., 2, K) pixels as OpenCV's (..., K, 2) fixed-point corners."""
    return np.rint(points * 2**_SHIFT).clip(-(2**19), 2**19).mT.astype(np.int32, order="C")


def fill_masks(positions: np.ndarray, body: Body, camera: Camera, legs: bool) -> np.ndarray:
    """Masks of (N, J, 3) joint positions, taken as they are."""
    shapes = [part for part in parts(body, legs) if not part.detail]
    masks = np.zeros((len(positions), *camera.shape), np.uint8)
    for start in range(0, len(masks), _BLOCK):
        block = slice(start, start + _BLOCK)
        # OpenCV also fills the pixels that a polygon's edge touches, so draw it a little thin.
        centres, rims, _ = outlines(positions[block], shapes, body.height, camera, inset=0.35)
        for mask, polygons in zip(masks[block], _corners(centres + rims), strict=True):
            for polygon in polygons:
                cv2.fillConvexPoly(mask, polygon, 255, cv2.LINE_8, _SHIFT)
    return masks


def render_masks(motion: Motion, body: Body, camera: Camera, legs: bool = True) -> np.ndarray:
    """(N, H, W) uint8: 255 on the body and 0 elsewhere."""
    return fill_masks(body.perform(motion).positions, body, camera, legs)


def render(
    motion: Motion,
    body: Body,
    camera: Camera,
    backgrounds: Iterable[np.ndarray] | None = None,
    drift: float = 0.08,
    noise: float = 3.0,
    random_state: int = 0,
) -> Iterator[np.ndarray]:
    """Yield (H, W, 3) RGB frames of `body` performing `motion`.

    Args:
        backgrounds: one RGB picture a frame, stretched to fit; plain grey if None.
        drift: deviation of the slowly changing brightness, as a fraction. The light's colour and
            direction drift with it.
        noise: deviation of the sensor's noise, in grey levels.
    """
    rng = np.random.default_rng(random_state)
    positions, shapes = body.perform(motion).positions, parts(body)
    height, width = camera.shape
    time = clock(len(positions), motion.fps)
    brightness, warmth, bearing = (drift * wander(time, 5.0, rng) for _ in range(3))
    gains = 1 + brightness[:, None] + np.outer(warmth, [0.3, 0, -0.3])
    light = np.stack([np.sin(5 * bearing - 0.8), -np.cos(5 * bearing - 0.8)], 1, dtype=np.float32)
    # Each frame reads its noise from a random place in one long strip.
    size = height * width * 3
    grain = np.rint(noise * rng.standard_normal(size + 2**16, np.float32)).astype(np.int16)
    strokes = [
        [(k, [gain * c for c in part.colour]) for k, (_, gain) in enumerate(_SHADES)]
        if not part.detail
        else [(0, [0.85 * c for c in part.colour])]
        for part in shapes
    ]
    # Drawing at twice the size and averaging down smooths the edges.
    fine = Camera(camera.rotation, camera.translation, 2 * camera.focal, (2 * height, 2 * width))
    scenery = (
        repeat(np.full((1, 1, 3), 225, np.uint8)) if backgrounds is None else iter(backgrounds)
    )
    for start in range(0, len(positions), _BLOCK):
        block = slice(start, start + _BLOCK)
        centres, rims, depth = outlines(positions[block], shapes, body.height, fine, inset=0.35)
        towards = 0.6 * np.abs(rims).max(axis=3, keepdims=True) * light[block, None, :, None]
        layers = [_corners(centres + w * rims + (1 - w) * towards) for w, _ in _SHADES]
        for i, order in enumerate(np.argsort(-depth, kind="stable").tolist()):
            background = next(scenery, None)
            if background is None:
                raise ValueError(f"Got {start + i} backgrounds for {len(positions)} frames.")
            canvas = cv2.resize(background, fine.shape[::-1])
            for part in order:
                for k, colour in strokes[part]:
                    cv2.fillConvexPoly(canvas, layers[k][i, part], colour, cv2.LINE_8, _SHIFT)
            frame = cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)
            frame = cv2.transform(frame, np.diag(gains[start + i]))
            speckle = grain[rng.integers(2**16) :][:size].reshape(frame.shape)
            yield cv2.add(frame, speckle, dtype=cv2.CV_8U)
