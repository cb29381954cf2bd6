"""A calibrated pinhole camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from posegp.studio.skeleton import rotation


@dataclass(frozen=True, eq=False)
class Camera:
    """A world point X is at `rotation @ X + translation` in the camera's frame.

    That frame has x to the right, y down and z away from the camera. `focal` is in pixels, `shape`
    is the picture's (height, width), and pixel (0, 0) is the centre of the top-left pixel.
    """

    rotation: np.ndarray
    translation: np.ndarray
    focal: float
    shape: tuple[int, int]

    @classmethod
    def facing(
        cls,
        target: ArrayLike = (0.0, 0.95, 0.0),
        azimuth: float = 0.0,
        elevation: float = 0.0,
        distance: float = 5.0,
        span: float = 2.4,
        shape: tuple[int, int] = (120, 160),
    ) -> "Camera":
        """Look at `target` from `distance` metres, so that `span` metres fill the picture's height.

        At `azimuth` 0 the camera sees a resting figure's front, and at 90 degrees its left side.
        A positive `elevation` looks down on it.
        """
        if min(*shape, distance, span) <= 0:
            raise ValueError(
                f"shape, distance and span must be positive; got {shape}, {distance} and {span}."
            )
        turn = rotation(0, 180 + elevation) @ rotation(1, -azimuth)
        shift = np.array([0, 0, distance]) - turn @ np.asarray(target)
        return cls(turn, shift, shape[0] * distance / span, shape)

    @property
    def centre(self) -> np.ndarray:
        """The pixel, as x and y, through which the optical axis passes."""
        return (np.array(self.shape[::-1]) - 1) / 2

    def view(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) world points in the camera's frame."""
        return points @ self.rotation.T + self.translation

    def project(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) world points as (..., 2) pixels."""
        seen = self.view(points)
        return self.focal * seen[..., :2] / seen[..., 2:] + self.centre
