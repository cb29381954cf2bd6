"""Timing helpers. Every ratio comes from one run, on the same data and thread count."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np


def timed(work: Callable[[], Any], patience: float = 1.0) -> tuple[float, Any]:
    """The median seconds and the last result. Repeats up to 9 times, for about `patience` s."""
    times: list[float] = []
    while not times or (len(times) < 9 and sum(times) < patience):
        start = perf_counter()
        result = work()
        times.append(perf_counter() - start)
    return float(np.median(times)), result


def make_table(n: int, d: int, p: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Generated standardised data: p smooth functions of up to four hidden causes, plus noise.

    With more than 50 features each mixes the causes, as an image descriptor's do. With fewer, the
    first features are the causes and the rest are irrelevant.
    """
    rng = np.random.default_rng(seed)
    causes = rng.normal(size=(n, min(d, 4)))
    X = rng.normal(size=(n, d))
    if d > 50:
        X = 0.3 * X + np.tanh(causes @ rng.normal(size=(4, d)) / 2)
    else:
        X[:, :4] = causes
    waves = rng.normal(size=(causes.shape[1], 30)) * 1.5 / causes.shape[1] ** 0.75
    Y = np.sin(causes @ waves + rng.uniform(0, 6.3, 30)) @ rng.normal(size=(30, p))
    Y = Y / Y.std(axis=0) + 0.2 * rng.normal(size=(n, p))
    return (X - X.mean(axis=0)) / X.std(axis=0), (Y - Y.mean(axis=0)) / Y.std(axis=0)
