"""Make docs/tracking.gif: the tracker on generated video that it has not seen.

python -m tools.animation
"""

from itertools import pairwise

import numpy as np
from PIL import Image

from posegp import PoseTracker, studio, viz
from posegp._files import atomic_path
from posegp.viz.output import render
from tools.notebooks import ROOT

N_FRAMES = 50
STEADY = 18  # a pixel that changes by less keeps its value, or sensor noise would fill the file


def steadied(frames: np.ndarray) -> np.ndarray:
    """The frames, with changes too small to see left out."""
    frames = frames.astype(int)
    for before, after in pairwise(frames):
        np.copyto(after, before, where=np.abs(after - before).max(axis=2, keepdims=True) < STEADY)
    return frames.astype(np.uint8)


def pictures(
    frames: np.ndarray, joints: np.ndarray, std: np.ndarray, parents: list[int]
) -> np.ndarray:
    """Each frame beside its tracked pose, as RGB."""
    drawn = []
    for frame, pose, doubt in zip(frames, joints, std, strict=True):
        fig, (left, right) = viz.figure(1, 2, width=4.8, height=2.0)
        viz.draw_image(left, frame, "Generated video")
        viz.draw_image(right, frame // 3 + 170, "Tracked, with uncertainty")
        viz.draw_skeleton(right, pose, parents, viz.color("tracker"), std=doubt)
        drawn.append(np.asarray(render(fig)))
    return np.array(drawn)


def main() -> None:
    video = studio.sign_scene(n_frames=4400, step=2)
    is_last = video.groups == video.groups[-1]
    train, test = video[~is_last][::2], video[is_last][:N_FRAMES]
    times = 2 * np.arange(len(train))
    tracker = PoseTracker().fit(train.frames, train.joints, groups=train.groups, times=times)
    joints, std = tracker.predict(test.frames, groups=test.groups, return_std=True)

    film = pictures(steadied(test.frames), joints, std, test.parents)
    palette = Image.fromarray(np.vstack(list(film[::6]))).quantize(
        96, Image.Quantize.MAXCOVERAGE, kmeans=3
    )
    first, *rest = (
        Image.fromarray(it).quantize(palette=palette, dither=Image.Dither.NONE) for it in film
    )
    with atomic_path(ROOT / "docs" / "tracking.gif") as partial:
        first.save(partial, save_all=True, append_images=rest, duration=1000 / test.fps, loop=0)


if __name__ == "__main__":
    main()
