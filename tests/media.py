"""Small videos for the tests."""

import av
import numpy as np


def write_video(path, frames, codec="libx264", rotation=0, options=None, container_options=None):
    """Write RGB frames at 30 a second; `rotation` is the tag, in degrees anticlockwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=container_options or {}) as container:
        stream = container.add_stream(codec, rate=30, options=options or {})
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt = {"mjpeg": "yuvj420p", "ffv1": "bgr0"}.get(codec, "yuv420p")
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return path


def counting_frames(n, height=48, width=64):
    """Flat frames whose brightness gives their number away."""
    return [np.full((height, width, 3), 20 + 4 * i, np.uint8) for i in range(n)]


def numbers_of(frames):
    """The numbers of counting frames, with -5 for a black one."""
    return [round((frame.mean() - 20) / 4) for frame in frames]
