"""What the tracker does to each frame on its own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from posegp._parallel import parallel_map
from posegp.features.frames import BLOCK
from posegp.tracking.describe import Describer
from posegp.tracking.guess import CustomGuess, Guess
from posegp.tracking.intake import each_frame, is_blank, with_colour
from posegp.tracking.refine import Refiner
from posegp.tracking.spread import ErrorModel
from posegp.tracking.views import Cut, SilhouetteView, View, frame_size, into_frame

CutAndSize = tuple[Cut | None, np.ndarray]  # a frame's window and place (None if blank); its size


def second_look(
    refiner: Refiner | None,
    maps: list[np.ndarray],
    poses: np.ndarray,
    novelty: np.ndarray,
    fold: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Refine poses (N, J, d), and gather each joint's warning signs (N, J, C).

    The signs are how unlike the training data the window is, how unlike it the joint's patch is,
    and how far the two stages disagree.
    """
    signs = [np.broadcast_to(novelty[:, None] + 0.01, poses.shape[:2])]
    if refiner is not None:
        refined, strangeness = refiner(maps, poses, fold)
        signs += [strangeness + 0.01, np.linalg.norm(refined - poses, axis=2) + 0.5]
        poses = refined
    return poses, np.stack(signs, axis=2)


@dataclass(frozen=True, eq=False)
class Stages:
    """A fitted tracker's parts, in the order that a frame meets them.

    Attributes:
        colour: whether it was trained on RGB frames.
        shape: a pose's (J, d).
    """

    view: View
    colour: bool
    describer: Describer
    guess: Guess | CustomGuess
    refiner: Refiner | None
    error_model: ErrorModel
    shape: tuple[int, ...]

    def estimates(self, frames: Iterable[Any], n_jobs: int | None) -> Iterator[list[np.ndarray]]:
        """For each block: joints, relative errors, the windows' scales and the frames' sizes.

        2D joints and scales are in shares of the frame. Blank frames give NaN. Only one frame is
        held at full size at a time.
        """
        cuts = self._cuts(frames)
        blocks = iter(lambda: list(islice(cuts, BLOCK)), [])
        while tasks := [(block,) for block in islice(blocks, effective_n_jobs(n_jobs))]:
            yield from parallel_map(self._estimate, tasks, n_jobs, "threads")

    def _cuts(self, frames: Iterable[Any]) -> Iterator[CutAndSize]:
        masks = isinstance(self.view, SilhouetteView)
        for frame in each_frame(frames, masks):
            cut = None if is_blank(frame, masks) else self.view(with_colour(frame, self.colour))
            yield cut, frame_size(frame)

    def _estimate(self, cuts: list[CutAndSize]) -> list[np.ndarray]:
        n, (n_joints, d) = len(cuts), self.shape
        joints, relative, scale = (
            np.full((n, *shape), np.nan) for shape in ((n_joints, d), (n_joints, 1), (1, d))
        )
        seen = {row: cut for row, (cut, _) in enumerate(cuts) if cut is not None}
        if seen:
            rows, (windows, places) = list(seen), map(np.array, zip(*seen.values(), strict=True))
            X, *maps = self.describer(windows)
            poses, novelty = self.guess.predict(X)
            poses = poses.reshape(-1, n_joints, d).astype(float)
            poses, signs = second_look(self.refiner, maps, poses, novelty)
            joints[rows], scale[rows] = into_frame(poses, places)
            relative[rows] = self.error_model(signs)
        return [joints, relative, scale, np.array([size for _, size in cuts])[:, None]]
