"""Features and the renderer beside the library calls they cannot avoid.

The OpenCV and FFT calls of one run are recorded and played back. The matrix products are added.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
from scipy import fft

from benchmarks.measure import timed
from posegp import studio
from posegp.features import HMAX, AltMoments, SiftGrid, SilhouetteDescriptor, hmax

CALLS = {
    cv2: "GaussianBlur Sobel add boundingRect boxFilter cartToPolar connectedComponents "
    "copyMakeBorder cvtColor fillConvexPoly moments resize transform warpAffine",
    fft: "fft2 ifft",
}


def library_calls(work: Callable[[], Any]) -> list[Callable[[], Any]]:
    calls = []

    def recorded(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        calls.append(partial(function, *args, **kwargs))
        return function(*args, **kwargs)

    with ExitStack() as stack:
        for module, names in CALLS.items():
            for name in names.split():
                stack.enter_context(
                    patch.object(module, name, partial(recorded, getattr(module, name)))
                )
        work()
    return calls


def product(*shapes: tuple[int, ...], dtype: type = np.float32) -> Callable[[], Any]:
    return partial(np.matmul, *(np.ones(shape, dtype) for shape in shapes))


def compare(name: str, n: int, work: Callable[[], Any], *products: Callable[[], Any]) -> dict:
    calls = [*library_calls(work), *products]

    def replay() -> None:
        for call in calls:
            call()

    ours, bare = (1000 * timed(job, 0.5)[0] / n for job in (work, replay))
    return {"work": name, "ms a frame": ours, "bare calls (ms)": bare, "ratio": ours / bare}


def run() -> Iterator[dict[str, Any]]:
    n, motion = 64, studio.signing(64)
    for height, width in ((120, 160), (480, 640)):
        size, frames = f"{width}x{height}", studio.sign_scene(n, shape=(height, width)).frames
        sift = SiftGrid().fit(frames)
        (h, w), (down, across) = sift.shape_, 4 * np.array(sift.grid_shape_)
        pooling = [product((down, h), (8, h, w)), product((8, down, w), (w, across))] * n
        yield compare(f"SiftGrid, {size}", n, partial(sift.transform, frames), *pooling)

        model = HMAX().fit(frames)
        bands = model.layers(frames[0]).c1
        matches = [
            product(
                (16 * np.prod(np.array(band.shape[:2]) - side + 1), 4 * side**2),
                (4 * side**2, len(patches)),
            )
            for side, patches in zip(hmax.PATCH_SIDES, model.patches_, strict=True)
            for band in bands
            if min(band.shape[:2]) >= side
        ]
        yield compare(f"HMAX, {size}", 16, partial(model.transform, frames[:16]), *matches)

        masks = studio.silhouettes(motion, size=height).frames
        sums = [
            partial(masks[0].astype, float),
            product((6, height), (height, height), dtype=float),
        ] * n
        square = f"{height}x{height}"
        yield compare(f"AltMoments, {square}", n, partial(AltMoments().transform, masks), *sums)
        pooling = [product((10, 64), (9, 64, 64)), product((9, 10, 64), (64, 10))] * n
        describe = partial(SilhouetteDescriptor().transform, masks)
        yield compare(f"SilhouetteDescriptor, {square}", n, describe, *pooling)

        camera = studio.Camera.facing(shape=(height, width))
        yield compare(f"renderer, {size}", n, partial(film, motion, camera))


def film(motion: Any, camera: studio.Camera) -> None:
    for _ in studio.render(motion, studio.Body(), camera):
        pass
