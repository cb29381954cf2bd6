"""Fergie and Galata's local GP experts. Read `partition`, `expert`, `gate`, then `local`."""

from posegp.experts.gate import SparseLogisticGate
from posegp.experts.local import LocalGPRegressor
from posegp.experts.neighbors import NeighborGPRegressor

__all__ = ["LocalGPRegressor", "NeighborGPRegressor", "SparseLogisticGate"]
