"""One stopping rule for every GP library, and the race against the fastest of them.

A search ends when an iteration gains less than `TOL` nats for each value of Y, or after `MAX_ITER`
iterations. Our models take these as `tol` and `max_iter`. Libraries define their tolerances
differently, so each peer's own objective and gradient go through `search`, which is SciPy's
L-BFGS-B with exactly this rule.

A peer's search is also cut short once it has taken 6 times our time (3 s at least), or longer than
a peer that finished. It then predicts with what it has, and its time is a lower bound.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm

from benchmarks.measure import timed

TOL, MAX_ITER = 1e-5, 100
Guess = tuple[np.ndarray, np.ndarray]  # means and spreads


@dataclass
class Search:
    """Minimises an objective in nats, and gives the best place and value that it saw."""

    n_values: int
    deadline: float = np.inf
    cut_short: bool = False

    def __call__(self, objective: Callable, start: Any, bounds: Any = None) -> tuple[Any, float]:
        seen, iterations = [], [np.inf]

        def for_each_value(theta: np.ndarray) -> tuple[float, np.ndarray]:
            if seen and perf_counter() > self.deadline:
                self.cut_short = True
                raise TimeoutError
            value, gradient = objective(theta)
            seen.append((theta.copy(), float(value)))
            return value / self.n_values, gradient / self.n_values

        def check(intermediate_result: Any) -> None:
            iterations.append(intermediate_result.fun)
            if iterations[-2] - iterations[-1] < TOL:
                raise StopIteration

        options = {"maxiter": MAX_ITER, "ftol": 0, "gtol": 0}
        how = {"method": "L-BFGS-B", "jac": True, "callback": check, "options": options}
        with suppress(TimeoutError):
            minimize(for_each_value, start, bounds=bounds, **how)
        return min(seen, key=lambda pair: np.nan_to_num(pair[1], nan=np.inf))


def quality(guess: Guess, truth: np.ndarray) -> dict[str, float]:
    mean, std = (part.reshape(len(truth), -1) for part in guess)
    return {
        "RMSE": np.sqrt(np.mean((mean - truth) ** 2)),
        "NLD": -norm.logpdf(truth, mean, std).mean(),
    }


def race(
    ours: Callable[[], Any],
    peers: dict[str, Callable[[Search], Any]],
    n_values: int,
    judge: Callable[[Any], dict[str, float]],
) -> dict[str, Any]:
    """Our time and scores beside the fastest peer's.

    If that peer was cut short, its time stays, and the scores are those of the most accurate peer.
    """
    seconds, answer = timed(ours)
    limit, results = max(6 * seconds, 3), []

    def attempt(fit: Callable[[Search], Any], limit: float) -> tuple[Any, bool]:
        search = Search(n_values, perf_counter() + limit)
        return fit(search), search.cut_short

    for name, fit in peers.items():
        took, (theirs, cut_short) = timed(partial(attempt, fit, limit))
        results.append((took, cut_short, name, judge(theirs)))
        limit = limit if cut_short else min(limit, max(took, 1))  # a first call may be slow
    took, cut_short, name, scores = min(results)
    if cut_short:
        *_, name, scores = min(results, key=lambda result: result[3]["RMSE"])
    row = {"posegp (s)": seconds, "peer": name, "peer (s)": took, "ratio": took / seconds}
    row["ratio is"] = "a lower bound" if cut_short else "exact"
    for key, value in judge(answer).items():
        row |= {key: value, f"peer {key}": scores[key]}
    return row
