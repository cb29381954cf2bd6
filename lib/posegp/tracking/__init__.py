"""Frames in, poses out."""

from posegp.tracking.tracker import PoseTracker

__all__ = ["PoseTracker"]
