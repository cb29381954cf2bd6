"""Two small tables that are standard tests for Gaussian processes."""

import pandas as pd
from scipy.io import loadmat
from sklearn.utils import Bunch

from posegp.datasets.downloads import CREDITS, locate

_OIL_SPLITS = {"train": "DataTrn", "validation": "DataVdn", "test": "DataTst"}


def load_oil_flow(split: str = "train") -> Bunch:
    """Simulated readings from a pipe that carries oil, water and gas.

    Returns `data` (1000, 12), the flow regime `target` (1000,) as 0, 1 or 2, and the water and oil
    `fractions` (1000, 2). `split` is "train", "validation" or "test".
    """
    if split not in _OIL_SPLITS:
        raise ValueError(f"split must be one of {', '.join(_OIL_SPLITS)}, not {split!r}.")
    arrays, key = loadmat(locate("oil_flow", "3Class.mat")), _OIL_SPLITS[split]
    return Bunch(
        data=arrays[key].astype(float, order="C"),  # the file is big-endian
        target=arrays[key + "Lbls"].argmax(axis=1),
        fractions=arrays[key + "Frctns"].astype(float, order="C"),
        credit=CREDITS["oil_flow"],
    )


def load_motorcycle() -> Bunch:
    """A crash test: `data` (133, 1) is milliseconds after impact, `target` (133,) the head's g."""
    table = pd.read_csv(locate("motorcycle", "mcycle.csv"))
    return Bunch(
        data=table[["times"]].to_numpy(float, copy=True),
        target=table["accel"].to_numpy(float, copy=True),
        credit=CREDITS["motorcycle"],
    )
