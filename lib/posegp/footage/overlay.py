"""Draw predicted joints on frames, and write them as a video that browsers play."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from posegp._files import atomic_path

MAX_SIDE = 1920  # larger frames are shrunk
REGION_90 = 2.146  # standard deviations: the ellipse that holds 90% of a 2D Gaussian
_COLOURS = [(230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66), (204, 121, 167)]
_SHIFT = 4  # OpenCV draws at sixteenths of a pixel


def draw_joints(frame: np.ndarray, joints: np.ndarray, std: np.ndarray) -> None:
    """Draw, in place, a dot for each of the (J, 2) joints inside the ellipse of its 90% region."""
    dot = max(2, round(min(frame.shape[:2]) / 120)) << _SHIFT
    reach = 4 * max(frame.shape)
    shapes = np.hstack([joints, REGION_90 * std]).clip(-reach, reach) * 2**_SHIFT
    for j in np.flatnonzero(np.isfinite(shapes).all(axis=1)):
        x, y, across, down = shapes[j].round().astype(int).tolist()
        colour = _COLOURS[j % len(_COLOURS)]
        cv2.ellipse(frame, (x, y), (across, down), 0, 0, 360, colour, 1, cv2.LINE_AA, _SHIFT)
        cv2.circle(frame, (x, y), dot + 2**_SHIFT, (0, 0, 0), -1, cv2.LINE_AA, _SHIFT)
        cv2.circle(frame, (x, y), dot, colour, -1, cv2.LINE_AA, _SHIFT)


@contextmanager
def video_writer(path: Path, fps: float) -> Iterator[Callable[[np.ndarray], None]]:
    """Yield a function that appends an RGB frame to an H.264 MP4 file, written atomically.

    The first frame sets the size, with its sides made even as the codec needs.
    """
    reformatter = VideoReformatter()
    with (
        atomic_path(path) as partial,
        av.open(str(partial), "w", "mp4", options={"movflags": "faststart"}) as container,
    ):
        rate = Fraction(min(max(fps, 0.1), 1000)).limit_denominator(1001)
        stream = container.add_stream("h264", rate, options={"preset": "superfast", "crf": "22"})
        stream.pix_fmt = "yuv420p"
        started = False

        def write(frame: np.ndarray) -> None:
            nonlocal started
            if not started:
                sides = np.array(frame.shape[:2]) * min(1, MAX_SIDE / max(frame.shape))
                stream.height, stream.width = (2 * np.ceil(sides.round() / 2)).astype(int).tolist()
                started = True
            image = av.VideoFrame.from_ndarray(frame, "rgb24")
            image = reformatter.reformat(image, stream.width, stream.height, "yuv420p")
            container.mux(stream.encode(image))

        yield write
        container.mux(stream.encode())
