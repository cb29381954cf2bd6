"""What the readers, the loaders and the studio return."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Motion:
    """Joint positions over time.

    `positions` is (N, J, 3), NaN where a marker is missing. `parents[j]` is the joint that joint
    j hangs from, or -1. `units` is that of the positions, such as "mm" or "m", or "" where the
    file does not say.
    """

    names: list[str]
    parents: list[int]
    positions: np.ndarray = field(repr=False)
    fps: float
    units: str = ""


@dataclass(frozen=True, eq=False)
class Recording:
    """Frames with their joints, in time order within each clip.

    Attributes:
        frames: (N, H, W) grey or (N, H, W, 3) RGB, uint8.
        joints: (N, J, 2) as x, y in the frames' pixels, or (N, J, 3); NaN where unlabelled.
        groups: (N,) each frame's clip.
        names, parents: the skeleton, as in `Motion`.
        units: of `joints`, such as "px" or "mm".
        credit: who made the data and on what terms. Generated data says that it is generated.
        fps: frames a second.
        info: further arrays with one row a frame, such as "mask", "signer", "action" or "camera".
        n_invalid: how many frames the loader left out because their labels were invalid.
    """

    frames: np.ndarray = field(repr=False)
    joints: np.ndarray = field(repr=False)
    groups: np.ndarray = field(repr=False)
    names: list[str]
    parents: list[int]
    units: str
    credit: str
    fps: float = 30.0
    info: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    n_invalid: int = 0

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: Any) -> "Recording":
        """The recording cut down to a slice, a mask or a list of frame numbers."""
        return replace(
            self,
            frames=self.frames[rows],
            joints=self.joints[rows],
            groups=self.groups[rows],
            info={name: values[rows] for name, values in self.info.items()},
        )
