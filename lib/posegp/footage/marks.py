"""Draw joints and their key on a frame, in place."""

import colorsys
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

REGION_90 = 2.146  # standard deviations: the ellipse that holds 90% of a 2D Gaussian
_OKABE_ITO = "E69F00 56B4E9 009E73 F0E442 CC79A7 D55E00 0072B2"  # safe for the colour-blind
_SHIFT = 4  # OpenCV draws at sixteenths of a pixel
_FONT, _BLACK, _WHITE = cv2.FONT_HERSHEY_SIMPLEX, (0, 0, 0), (255, 255, 255)


@cache
def joint_colours(n: int) -> list[tuple[int, ...]]:
    """An RGB colour for each of n joints, no two alike."""
    safe = [tuple(bytes.fromhex(code)) for code in _OKABE_ITO.split()]
    if n <= len(safe):
        return safe[:n]
    tones = [(1, 1), (0.4, 1), (1, 0.65)]  # neighbouring hues differ in tone too
    shares = (colorsys.hsv_to_rgb(j / n, *tones[j % len(tones)]) for j in range(n))
    return [tuple(round(255 * share) for share in rgb) for rgb in shares]


def draw_joints(frame: np.ndarray, joints: np.ndarray, std: np.ndarray) -> None:
    """A dot for each of the (J, 2) joints that is not NaN, inside the ellipse of its 90% region."""
    dot = max(2, round(min(frame.shape[:2]) / 120)) << _SHIFT
    reach = 4 * max(frame.shape)
    shapes = np.hstack([joints, REGION_90 * std]).clip(-reach, reach) * 2**_SHIFT
    for j in np.flatnonzero(np.isfinite(shapes).all(axis=1)):
        x, y, across, down = shapes[j].round().astype(int).tolist()
        colour = joint_colours(len(joints))[j]
        cv2.ellipse(frame, (x, y), (across, down), 0, 0, 360, colour, 1, cv2.LINE_AA, _SHIFT)
        cv2.circle(frame, (x, y), dot + 2**_SHIFT, _BLACK, -1, cv2.LINE_AA, _SHIFT)
        cv2.circle(frame, (x, y), dot, colour, -1, cv2.LINE_AA, _SHIFT)


def draw_labels(frame: np.ndarray, labels: np.ndarray, joints: np.ndarray) -> None:
    """A cross for each of the (J, 2) labels that is not NaN, and a line from it to its joint."""
    reach = 4 * max(frame.shape)
    ends = np.hstack([labels, np.where(np.isnan(joints), labels, joints)]).clip(-reach, reach)
    for j in np.flatnonzero(np.isfinite(labels[:, 0])):
        x, y, *joint = ends[j].round().astype(int).tolist()
        for colour, width in ((_BLACK, 3), (joint_colours(len(labels))[j], 1)):
            cv2.line(frame, (x, y), joint, colour, width, cv2.LINE_AA)
            cv2.drawMarker(frame, (x, y), colour, cv2.MARKER_TILTED_CROSS, 9, width, cv2.LINE_AA)


def draw_key(frame: np.ndarray, names: Sequence[str], in_view: np.ndarray) -> None:
    """Each joint's colour and name, in the top left corner. One that is not in view is greyed."""
    line = max(11, min(frame.shape[:2]) // 28)
    n_rows, left = max(1, frame.shape[0] // line - 1), 0
    for first in range(0, len(names), n_rows):
        column = names[first : first + n_rows]
        width = line + max(text_width(name, line) for name in column) + line // 3
        frame[: len(column) * line + line // 4, left : left + width] //= 3
        for row, name in enumerate(column):
            j, top = first + row, row * line
            centre, colour = (left + line // 2, top + 3 * line // 5), joint_colours(len(names))[j]
            cv2.circle(frame, centre, line // 4, colour, -1 if in_view[j] else 1, cv2.LINE_AA)
            draw_text(frame, name, (left + line, top), line, _WHITE if in_view[j] else (140,) * 3)
        left += width


def draw_text(
    frame: np.ndarray, text: str, corner: tuple[int, int], line: int, colour: Sequence[int] = _WHITE
) -> None:
    """One line of text, `line` pixels high, from its top left corner."""
    start = corner[0], corner[1] + round(0.85 * line)
    cv2.putText(frame, text, start, _FONT, line / 34, colour, 1, cv2.LINE_AA)


def text_width(text: str, line: int) -> int:
    """How many pixels wide `draw_text` makes a text."""
    return cv2.getTextSize(text, _FONT, line / 34, 1)[0][0]
