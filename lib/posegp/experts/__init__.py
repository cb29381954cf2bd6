"""Local Gaussian process experts, and the ways to choose among them."""

from posegp.experts.ensemble import EnsembleGPRegressor
from posegp.experts.gate import SparseLogisticGate
from posegp.experts.local import LocalGPRegressor
from posegp.experts.neighbors import NeighborGPRegressor

__all__ = ["EnsembleGPRegressor", "LocalGPRegressor", "NeighborGPRegressor", "SparseLogisticGate"]
