"""The views of trackers in formats 1 and 2: a fixed box, and one that follows colours."""

from dataclasses import dataclass

import cv2
import numpy as np

from posegp.features.frames import to_grey
from posegp.tracking.colours import belief_in, colour_codes, locate, small_codes
from posegp.tracking.views import Cut, cut, frame_size


@dataclass(frozen=True, eq=False)
class FollowingView:
    """A window that follows the middle and the height of the person's colours.

    Attributes:
        colours: (16³,) how strongly each colour belongs to the person, from 0 to 1.
        reach: the usual deviation (x, y) of those colours, in a frame whose shorter side is `SIDE`.
        extent: the box's usual width and height, in the same pixels.
        shape: the window's height and width.
        dim: fade the other colours out. It helps with 3D joints, which nothing else locates.
        backdrop: the grey that they fade to. Dark and pale clothes both stand out from the middle.
    """

    colours: np.ndarray
    reach: np.ndarray
    extent: np.ndarray
    shape: tuple[int, int]
    dim: bool
    backdrop: int = 128

    def __call__(self, frame: np.ndarray) -> Cut:
        belief = belief_in(self.colours, small_codes(frame))
        middle, deviation = locate(belief, self.reach)
        pixel = frame_size(frame) / frame_size(belief)
        zoom = np.clip(deviation[1] / self.reach[1], 0.5, 2)
        window, place = cut(frame, middle * pixel, np.diag(zoom * self.extent * pixel), self.shape)
        if not self.dim:
            return window, place
        light = self.colours.take(colour_codes(window))
        light = light[..., None] if window.ndim == 3 else light
        return (window * light + self.backdrop * (1 - light)).astype(np.uint8), place


@dataclass(frozen=True, eq=False)
class FixedView:
    """The same part of every frame: all that the joints ever reached.

    Attributes:
        middle, extent: the box, in shares of the frame's width and height.
        shape: the window's height and width.
        aspects: the training frames' ratios of width to height.
        usual: the mean training window, in grey.
    """

    middle: np.ndarray
    extent: np.ndarray
    shape: tuple[int, int]
    aspects: np.ndarray
    usual: np.ndarray

    def __call__(self, frame: np.ndarray) -> Cut:
        size = frame_size(frame)
        mismatch = np.abs(np.log(self.aspects * size[1] / size[0]))
        scenes = [size]
        if mismatch.min() > 0.02:
            # A frame of a new shape was stretched, or has gained or lost a border at the sides or
            # at top and bottom. The reading that looks most like the training frames wins.
            aspect = self.aspects[mismatch.argmin()]
            scenes += [size[1] * np.array([aspect, 1]), size[0] / np.array([1, aspect])]
        cuts = [
            cut(frame, size / 2 + (self.middle - 0.5) * s, np.diag(self.extent * s), self.shape)
            for s in scenes
        ]
        return cuts[0] if len(cuts) == 1 else max(cuts, key=self._likeness)

    def _likeness(self, candidate: Cut) -> float:
        return cv2.matchTemplate(to_grey(candidate[0]), self.usual, cv2.TM_CCOEFF_NORMED).item()
