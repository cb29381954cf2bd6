"""Local experts: prediction beside one matrix product, the ensemble's extra cost, and egobox."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import egobox
import numpy as np
from sklearn.datasets import make_friedman1

from benchmarks.measure import make_table, timed
from posegp import EnsembleGPRegressor, LocalGPRegressor, NeighborGPRegressor
from posegp.experiments.methods import error
from posegp.experiments.toy import make_toy


def row(
    work: str, other: str, ours: tuple[float, Any], theirs: tuple[float, Any], truth: Any
) -> dict:
    return {
        "work": work,
        "our time (s)": ours[0],
        "our RMSE": error(ours[1], truth),
        "compared with": other,
        "other's time (s)": theirs[0],
        "other's RMSE": np.nan if theirs[1] is None else error(theirs[1], truth),
        "our time / other's time": ours[0] / theirs[0],
    }


def run() -> Iterator[dict[str, Any]]:
    X, Y = make_table(5600, 4000, 14)
    (X, new), (Y, truth) = np.split(X.astype(np.float32), [4000]), np.split(Y, [4000])
    local = timed(partial(LocalGPRegressor().fit(X, Y).predict, new), 3)
    bare = timed(partial(np.matmul, new, X.T), 3)[0], None
    neighbours = timed(partial(NeighborGPRegressor().fit(X, Y).predict, new))
    work = "local predict, 1600 frames, 4000 features"
    yield row(work, "one matrix product", local, bare, truth)
    yield row(work, "Urtasun and Darrell", local, neighbours, truth)

    tables = {"toy, 50 noise dimensions": make_toy(3000, 50)}
    for n, d, p in ((1000, 4000, 14), (2000, 10, 24), (4000, 512, 45)):
        X, Y = make_table(n + 2000, d, p)
        tables[f"N {n}, D {d}, P {p}"] = X.astype(np.float32), Y
    for name, (X, Y) in tables.items():
        models = EnsembleGPRegressor(), LocalGPRegressor()
        fits = [timed(partial(model.fit, X[:-2000], Y[:-2000])) for model in models]
        ours, theirs = ((seconds, model.predict(X[-2000:])) for seconds, model in fits)
        yield row(f"ensemble fit, {name}", "local fit", ours, theirs, Y[-2000:])

    # egobox interpolates one output, so it gets a smooth function without noise.
    X, y = make_friedman1(3000, 5, random_state=0)
    ours = timed(lambda: LocalGPRegressor(5).fit(X[:500], y[:500]).predict(X[500:]))
    peer = egobox.Gpx.builder(n_clusters=5, theta_n_start=1, seed=0)
    theirs = timed(lambda: peer.fit(X[:500], y[:500]).predict(X[500:]))
    yield row("local fit and predict, Friedman 1", "egobox, 5 experts", ours, theirs, y[500:])
