"""File readers, public and licensed data sets, and splits."""

from posegp.datasets.containers import Motion, Recording

__all__ = ["Motion", "Recording"]
