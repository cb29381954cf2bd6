"""A seeded suite of ordinary tables: `TABLES[name](seed)` gives X, y, new X and new y."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri
from sklearn import datasets

from posegp.datasets import load_motorcycle

Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
NEW_ROWS = 1000  # of a generated table

#: Functions of causes U (N, D), each uniform on 0 to 1, and of a standard normal vector w (D,).
SIGNALS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "linear": lambda U, w: U @ w,
    "dense": lambda U, w: np.tanh(4 * (U - 0.5) @ w / np.linalg.norm(w)),
    "sparse": lambda U, w: np.sin(5 * U[:, :3] + w[:3]).sum(axis=1),
    "waves": lambda U, w: np.sin(40 * np.pi * U[:, 0] + w[0]),
    "trend and waves": lambda U, w: 6 * U[:, 0] + np.sin(100 * np.pi * U[:, 0] + w[0]),
    "chirp": lambda U, w: np.sin(60 * U[:, 0] ** 3 + w[0]),
    "steps": lambda U, w: np.floor(3 * U[:, :3] + w[:3]).sum(axis=1),
    "interaction": lambda U, w: (U[:, :3] - 0.5).prod(axis=1),
}
#: How the causes are recorded as columns.
UNITS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "plain": lambda U: 2 * U - 1,
    "mixed": lambda U: (U + np.resize([0, -5, 1000], U.shape[1])) * np.logspace(-4, 6, U.shape[1]),
    "non-negative": lambda U: U * np.where(np.arange(U.shape[1]) < 5, 1, 1000),
    "heavy-tailed": lambda U: np.exp(1.5 * ndtri(U)),
}


@dataclass(frozen=True)
class Recipe:
    """A generated table, from ingredients that combine freely. Call it with a seed."""

    rows: int
    columns: int
    signal: str = "sparse"
    noise: float = 0.2  # in standard deviations of the signal
    varying: bool = False  # the noise grows 25-fold along the last column
    units: str = "plain"
    order: str = "shuffled"  # or "by x", "by y", or "interleaved": categories take turns along x
    repeats: int = 1  # of each training input, with fresh noise
    copies: int = 1  # of each training row, noise and all
    categories: int = 1  # several add one-hot columns, and each has its own variant of the signal
    outputs: int = 1  # several come in unrelated units

    def __call__(self, seed: int) -> Split:
        rng, n = np.random.default_rng(seed), self.rows // self.copies
        inputs = np.r_[np.arange(n) // self.repeats, n : n + NEW_ROWS]
        U, category = rng.random((n + NEW_ROWS, self.columns))[inputs], inputs % self.categories
        if self.order in ("by x", "interleaved"):
            U[:n] = U[U[:n, 0].argsort()]
        Y = np.empty((len(U), self.outputs))
        for output, kind in np.ndindex(self.outputs, self.categories):
            signal = SIGNALS[self.signal](U, rng.normal(size=self.columns))
            Y[category == kind, output] = (signal / signal.std() + rng.normal())[category == kind]
        loudness = self.noise * (0.1 + 2.4 * U[:, -1:] ** 2 if self.varying else 1)
        Y = (Y + loudness * rng.normal(size=Y.shape)) * np.logspace(0, 6, self.outputs)
        X, y = UNITS[self.units](U), Y.squeeze()
        if self.categories > 1:
            X = np.c_[X, np.eye(self.categories)[category]]
        train = np.repeat(Y[:n, 0].argsort() if self.order == "by y" else range(n), self.copies)
        train = rng.permutation(train) if self.order == "shuffled" else train
        return X[train], y[train], X[n:], y[n:]


def _friedman(make: Callable[..., Any], noise: float, seed: int) -> Split:
    X, y = make(400 + NEW_ROWS, noise=noise, random_state=seed)
    return X[:400], y[:400], X[400:], y[400:]


def _real(load: Callable[[], Any], seed: int) -> Split:
    """Hold out a random quarter. The other rows keep the order in which they were published."""
    table = load()
    X, y = np.asarray(table["data"], float), np.asarray(table["target"], float)
    new = np.random.default_rng(seed).permutation(len(X)) < len(X) / 4
    return X[~new], y[~new], X[new], y[new]


def _motorcycle() -> dict[str, Any]:
    table = load_motorcycle()
    return {"data": table.data, "target": table.target}


def _statsmodels(name: str) -> dict[str, Any]:
    table = import_module(f"statsmodels.datasets.{name}").load_pandas().data.dropna()
    if name == "co2":
        table = table.assign(day=(table.index - table.index[0]).days)
    if name == "star98":  # pupils above and below the national median become a share
        table["NABOVE"] /= table["NABOVE"] + table.pop("NBELOW")
    return {"target": table.pop(STATSMODELS[name]), "data": pd.get_dummies(table)}


#: The column to predict in each of the tables that statsmodels ships.
STATSMODELS = {
    "longley": "TOTEMP",
    "stackloss": "STACKLOSS",
    "nile": "volume",
    "grunfeld": "invest",
    "engel": "foodexp",
    "star98": "NABOVE",
    "sunspots": "SUNACTIVITY",
    "co2": "co2",
    "fair": "affairs",
    "randhie": "mdvis",
}
TABLES: dict[str, Callable[[int], Split]] = {
    "10 rows": Recipe(10, 1),
    "30 rows, mixed units": Recipe(30, 5, "linear", units="mixed"),
    "100 rows, sorted by y": Recipe(100, 3, order="by y"),
    "30,000 rows": Recipe(30_000, 8, units="mixed"),
    "linear, no noise": Recipe(200, 10, "linear", noise=0),
    "linear, 200 columns": Recipe(600, 200, "linear", noise=0.05),
    "linear, 1,000 columns": Recipe(200, 1000, "linear"),
    "dense, 30 columns": Recipe(400, 30, "dense", order="by y"),
    "dense, non-negative": Recipe(500, 80, "dense", units="non-negative"),
    "sparse, 40 columns": Recipe(200, 40, units="mixed"),
    "sparse, non-negative": Recipe(400, 150, units="non-negative"),
    "sparse, 1,000 columns": Recipe(300, 1000),
    "heavy-tailed columns": Recipe(400, 5, units="heavy-tailed"),
    "waves, no noise": Recipe(300, 1, "waves", noise=0, order="by x"),
    "waves, idle columns": Recipe(500, 4, "waves"),
    "trend and waves, sorted": Recipe(2000, 1, "trend and waves", noise=0.03, order="by x"),
    "chirp": Recipe(300, 1, "chirp", noise=0.1, units="mixed"),
    "exact copies": Recipe(450, 3, noise=0.4, copies=3),
    "exact copies, sorted": Recipe(400, 1, noise=0.5, copies=5, order="by x"),
    "replicated inputs": Recipe(400, 2, noise=0.4, repeats=10, order="by x"),
    "loud noise": Recipe(300, 10, noise=2),
    "loud noise, sorted by y": Recipe(1000, 5, "linear", noise=3, order="by y"),
    "varying noise": Recipe(1000, 4, noise=0.3, varying=True),
    "varying noise, sorted": Recipe(200, 1, noise=0.3, varying=True, order="by x"),
    "one-hot, 4 kinds": Recipe(300, 2, categories=4, units="mixed"),
    "one-hot, 40 kinds": Recipe(600, 2, "dense", categories=40),
    "one-hot, interleaved": Recipe(12_000, 1, noise=0.1, categories=3, order="interleaved"),
    "steps": Recipe(500, 5, "steps"),
    "interaction": Recipe(500, 8, "interaction"),
    "3 outputs, unrelated units": Recipe(200, 4, outputs=3, units="mixed"),
    "Friedman 1": partial(_friedman, datasets.make_friedman1, 1.0),
    "Friedman 2": partial(_friedman, datasets.make_friedman2, 125.0),
    "Friedman 3": partial(_friedman, datasets.make_friedman3, 0.1),
    "linnerud (real)": partial(_real, datasets.load_linnerud),
    "diabetes (real)": partial(_real, datasets.load_diabetes),
    **{f"{name} (real)": partial(_real, partial(_statsmodels, name)) for name in STATSMODELS},
    "motorcycle": partial(_real, _motorcycle),
}
QUICK = [
    "100 rows, sorted by y",
    "linear, 200 columns",
    "sparse, 40 columns",
    "waves, no noise",
    "exact copies",
    "varying noise, sorted",
    "one-hot, 4 kinds",
    "diabetes (real)",
]


def available() -> list[str]:
    """The tables that need no download, without those of statsmodels if it is not installed."""
    absent = [] if find_spec("statsmodels") else [f"{name} (real)" for name in STATSMODELS]
    return [name for name in TABLES if name not in ("motorcycle", *absent)]
