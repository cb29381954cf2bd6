"""Latent spaces of poses, and pose from features by searching them (Tian, Li and Sclaroff)."""

from posegp.latent.gplvm import GPLVM
from posegp.latent.regressor import LatentPoseRegressor
from posegp.latent.sma import SMARegressor

__all__ = ["GPLVM", "LatentPoseRegressor", "SMARegressor"]
