"""Images in, vectors out."""

from posegp.features.alt import AltMoments
from posegp.features.hmax import HMAX
from posegp.features.sift import SiftGrid
from posegp.features.silhouette import SilhouetteDescriptor

__all__ = ["HMAX", "AltMoments", "SiftGrid", "SilhouetteDescriptor"]
