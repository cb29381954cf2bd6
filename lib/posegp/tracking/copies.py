"""Altered copies of training windows, which teach the tracker what does not matter."""

import cv2
import numpy as np

# Standard deviations. Lengths are in shares of the window's side.
SHIFT, BEND = 0.02, 0.01
ZOOM, STRETCH, LIGHT, TINT = 0.04, 0.02, 0.1, 0.04  # logarithms of factors
TURN = 0.05  # radians
THICK = 0.15  # of the level at which a blurred silhouette is cut
GREY, LUMA = 0.1, np.array([0.299, 0.587, 0.114])  # the share of copies that lose their colour
DAMAGED, BITES = 0.15, 0.25  # the share of silhouettes damaged, and the most that one loses
BUILDS = 2.5  # silhouettes bend and stretch this much more, to stand in for other bodies


def _relit(window: np.ndarray, recolour: bool, rng: np.random.Generator) -> np.ndarray:
    gain = np.exp(LIGHT * rng.normal())
    if window.ndim == 2 or not recolour:
        return cv2.convertScaleAbs(window, alpha=gain)
    gains = gain * np.exp(TINT * rng.normal(size=3))
    drained = rng.random() < GREY
    return cv2.transform(window, np.tile(LUMA * gains, (3, 1)) if drained else np.diag(gains))


def _bitten(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A silhouette with discs missing, as where clothes match the background."""
    window, figure = window.copy(), np.argwhere(window > 127)
    if len(figure):
        count = int(np.exp(rng.uniform(0, 3)))
        radius = np.sqrt(rng.uniform(0, BITES) * len(figure) / (np.pi * count))
        for y, x in figure[rng.integers(len(figure), size=count)].tolist():
            cv2.circle(window, (8 * x, 8 * y), round(8 * radius), 0, cv2.FILLED, cv2.LINE_AA, 3)
    return window


def _rebuilt(window: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A silhouette of a heavier or slighter build, now and then damaged."""
    window = _bitten(window, rng) if rng.random() < DAMAGED else window
    soft = cv2.GaussianBlur(window, (0, 0), 1.0)
    edge = 255 * np.clip(0.5 + THICK * rng.normal(), 0.25, 0.75)
    return cv2.addWeighted(soft, 2.5, soft, 0, 127.5 - 2.5 * edge)


def altered_copy(
    window: np.ndarray, joints: np.ndarray, silhouette: bool, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The window shifted, scaled and relit at random, and its joints (J, 2 or 3) to match.

    With 2D joints it is also tinted, turned and gently bent, which makes a pose that was never
    filmed. 3D joints stay as they are. A silhouette is not relit, but changes its build, and may
    lose a few pieces.
    """
    size = np.array(window.shape[1::-1])
    middle, side, flat = (size - 1) / 2, np.sqrt(size.prod()), joints.shape[1] == 2
    turn, variety = flat * TURN * rng.normal(), BUILDS if silhouette else 1
    linear = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear *= np.exp(ZOOM * rng.normal() + variety * STRETCH * rng.normal(size=2))
    shift = middle + SHIFT * side * rng.normal(size=2) - linear @ middle
    bend = flat * variety * BEND * side * rng.standard_normal((5, 5, 2), np.float32)
    bend = cv2.resize(bend.astype(np.float32), size.tolist(), interpolation=cv2.INTER_CUBIC)

    # The copy's pixel p shows the window at linear @ p + shift + bend[p].
    x, y = (np.arange(n, dtype=np.float32) for n in size)
    source = [
        bend[..., axis] + a * x + (b * y + c)[:, None]
        for axis, (a, b, c) in enumerate(np.column_stack([linear, shift]).tolist())
    ]
    copy = cv2.remap(window, *source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if flat:
        target, inverse = joints - shift, np.linalg.inv(linear).T
        joints = target @ inverse
        for _ in range(3):  # the bend is gentle, so iterating undoes it
            x, y = np.fmin(np.fmax(joints + 0.5, 0), size - 1).astype(int).T
            joints = (target - bend[y, x]) @ inverse
    return _rebuilt(copy, rng) if silhouette else _relit(copy, flat, rng), joints
