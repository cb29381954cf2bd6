"""What a second core gives. Workers are already started, as they are after a first call."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.measure import make_table, timed
from posegp import LocalGPRegressor, studio
from posegp.features import HMAX, SiftGrid


def run() -> Iterator[dict[str, Any]]:
    X, Y = make_table(30_000, 20, 14)
    frames = np.tile(studio.sign_scene(128, shape=(240, 320)).frames, (32, 1, 1, 1))
    experts = LocalGPRegressor(gate="inverse_variance")
    jobs = {
        "experts, 10,000 rows": (experts, "fit", X[:10_000], Y[:10_000]),
        "experts, 30,000 rows": (experts, "fit", X, Y),
        "HMAX, 512 frames": (HMAX().fit(frames), "transform", frames[:512]),
        "SiftGrid, 4,096 frames": (SiftGrid().fit(frames), "transform", frames),
    }
    LocalGPRegressor(n_jobs=2).fit(X[:200], Y[:200])
    for name, (model, method, *data) in jobs.items():
        one, two = (
            timed(partial(getattr(model.set_params(n_jobs=n), method), *data), 4)[0] for n in (1, 2)
        )
        yield {"work": name, "one job (s)": one, "two jobs (s)": two, "ratio": one / two}
