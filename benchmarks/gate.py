"""The gate's solver beside scikit-learn's saga, on 4,000 rows and 30 classes.

saga would take hours to converge here, so it gets a fixed number of passes. Where it has not
reached our objective by then, the ratio of the times is a lower bound.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from benchmarks.measure import make_table, timed
from posegp import SparseLogisticGate
from posegp.experts import partition

N, CLASSES, ALPHA = 4000, 30, 0.002
PASSES = {1000: 120, 10_000: 36}  # by the number of features


def run() -> Iterator[dict[str, Any]]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    for d, passes in PASSES.items():
        X, Y = make_table(N, d, 14)
        labels = partition.assign(Y, partition.choose_centers(Y, CLASSES, "kmeans", 0))
        race = partial(fit, X=X.astype(np.float32), labels=labels)
        saga = LogisticRegression(C=1 / (N * ALPHA), l1_ratio=1, solver="saga", random_state=0)
        peer_seconds, goal = race(saga.set_params(max_iter=passes))
        seconds, reached = race(SparseLogisticGate(ALPHA))
        yield {
            "D": d,
            "posegp (s)": seconds,
            "our objective": reached,
            "saga's passes": passes,
            "saga (s)": peer_seconds,
            "its objective": goal,
            "ratio": peer_seconds / seconds,
        }


def fit(model: Any, X: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The seconds taken, and the objective reached."""
    seconds = timed(partial(model.fit, X, labels))[0]
    loss = -np.log(model.predict_proba(X)[np.arange(len(X)), labels]).mean(dtype=float)
    return seconds, loss + ALPHA * np.abs(model.coef_).sum(dtype=float)
