"""Tian, Li and Sclaroff's GPLVM inversion. Read `space`, `gplvm`, `inversion`, then `regressor`."""

from posegp.latent.gplvm import GPLVM
from posegp.latent.regressor import LatentPoseRegressor
from posegp.latent.sma import SMARegressor

__all__ = ["GPLVM", "LatentPoseRegressor", "SMARegressor"]
