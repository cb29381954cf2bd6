"""A body's build and clothes."""

from dataclasses import dataclass

import numpy as np

from posegp.datasets import Motion
from posegp.studio.skeleton import INDEX, LENGTHS, NAMES, PARENTS, chain, unit

Colour = tuple[int, int, int]
_SKINS = [(236, 194, 165), (214, 163, 124), (172, 119, 84), (121, 82, 58)]
_HAIRS = [(38, 30, 28), (86, 56, 36), (168, 128, 70), (150, 148, 146)]
_BUILD = ("height", "girth", "shoulders", "arms", "legs", "head")


@dataclass(frozen=True)
class Body:
    """Proportions, each as a multiple of an average adult's, and RGB colours.

    `height` scales everything; 1 is about 1.75 m. `girth` thickens trunk and limbs, `shoulders`
    widens the chest, `arms` and `legs` lengthen the limbs, and `head` enlarges the head.
    """

    height: float = 1.0
    girth: float = 1.0
    shoulders: float = 1.0
    arms: float = 1.0
    legs: float = 1.0
    head: float = 1.0
    skin: Colour = _SKINS[1]
    hair: Colour = _HAIRS[1]
    shirt: Colour = (62, 104, 150)
    trousers: Colour = (62, 62, 74)
    long_sleeves: bool = False

    def __post_init__(self) -> None:
        for name in _BUILD:
            if not 0.25 <= getattr(self, name) <= 4:
                raise ValueError(
                    f"{name} is a multiple of the average build, from 0.25 to 4; "
                    f"got {getattr(self, name)}."
                )

    @classmethod
    def random(cls, random_state: int = 0) -> "Body":
        """An adult of ordinary build, in any clothes."""
        rng = np.random.default_rng(random_state)
        height, girth, shoulders, arms, legs, head = (
            1 + rng.uniform(-1, 1, 6) * [0.08, 0.25, 0.12, 0.07, 0.05, 0.08]
        ).tolist()
        r, g, b, dark = rng.integers(30, 210, 4).tolist()
        skin, hair = _SKINS[rng.integers(4)], _HAIRS[rng.integers(4)]
        clothes = (r, g, b), (dark // 2, dark // 2, 20 + dark // 2), bool(rng.random() < 0.5)
        return cls(height, girth, shoulders, arms, legs, head, skin, hair, *clothes)

    @property
    def lengths(self) -> np.ndarray:
        """(J,) metres from each joint to its parent."""
        scale = dict.fromkeys(("head", "head_top", "chin"), self.head)
        scale |= dict.fromkeys(("elbow", "wrist", "hand"), self.arms)
        scale |= {"shoulder": self.shoulders, "knee": self.legs, "ankle": self.legs}
        sideless = [name.removeprefix("l_").removeprefix("r_") for name in NAMES]
        return self.height * LENGTHS * [scale.get(name, 1.0) for name in sideless]

    def perform(self, motion: Motion) -> Motion:
        """The same motion with this body's bone lengths. Every bone keeps its direction."""
        if motion.names != NAMES:
            raise ValueError(
                "This motion is not on the studio's skeleton. Pass it through studio.retarget."
            )
        bones = motion.positions - motion.positions[:, PARENTS]
        leg = [INDEX["l_knee"], INDEX["l_ankle"]]
        stature = self.lengths[leg].sum() / np.linalg.norm(bones[0, leg], axis=1).sum()
        bones = unit(bones) * self.lengths[:, None]
        bones[:, 0] = motion.positions[:, 0] * stature  # so that the feet still meet the floor
        return Motion(NAMES, PARENTS, chain(bones), motion.fps, "m")
