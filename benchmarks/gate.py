"""The gate's solver beside scikit-learn's saga, on 4,000 rows and 30 classes."""

import warnings
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from benchmarks.measure import make_table, timed
from posegp import SparseLogisticGate
from posegp.experts import partition

N, CLASSES, ALPHA, TARGET = 4000, 30, 0.002, 50


def objective(model: Any, X: np.ndarray, labels: np.ndarray) -> float:
    loss = -np.log(model.predict_proba(X)[np.arange(len(X)), labels]).mean(dtype=float)
    return loss + ALPHA * np.abs(model.coef_).sum(dtype=float)


def saga(X: np.ndarray, labels: np.ndarray, goal: float, limit: float) -> tuple[float, float]:
    """Run saga until it reaches `goal` or has had `limit` seconds: its time and its objective."""
    model = LogisticRegression(C=1 / (N * ALPHA), l1_ratio=1, solver="saga", tol=0, random_state=0)
    warnings.simplefilter("ignore", ConvergenceWarning)
    # It cannot be watched as it runs, and a restart loses its memory of past gradients. So time
    # two passes, and give it one unbroken run of as many as fit in the limit.
    start = perf_counter()
    model.set_params(max_iter=2).fit(X, labels)
    passes = max(round(1.2 * limit / (perf_counter() - start) * 2), 2)
    while True:
        start = perf_counter()
        model.set_params(max_iter=passes).fit(X, labels)
        seconds, reached = perf_counter() - start, objective(model, X, labels)
        if reached > goal or passes == 1:
            return seconds, reached
        passes //= 2  # it got there: see whether fewer would do, which can only flatter it


def run() -> Iterator[dict[str, Any]]:
    for d in (1000, 10_000):
        X, Y = make_table(N, d, 14)
        X = X.astype(np.float32)
        labels = partition.nearest(Y, partition.choose_centers(Y, CLASSES, "kmeans", 0))
        seconds, gate = timed(partial(SparseLogisticGate(ALPHA).fit, X, labels))
        ours = objective(gate, X, labels)
        peer_seconds, theirs = saga(X, labels, ours + 1e-3, TARGET * seconds)
        yield {
            "D": d,
            "posegp (s)": seconds,
            "objective": ours,
            "saga, stopped after (s)": peer_seconds,
            "saga's objective then": theirs,
            "ratio, at least": peer_seconds / seconds,
        }
