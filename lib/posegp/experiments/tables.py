"""Is the ensemble safe on ordinary tables? The suite and the toy, beside tuned baselines."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from posegp._checks import check_choice
from posegp.ensemble.regressor import EnsembleGPRegressor
from posegp.experiments import methods, toy
from posegp.experiments.report import Report, summarise
from posegp.experiments.table_suite import QUICK, STATSMODELS, TABLES, available
from posegp.experts import LocalGPRegressor, NeighborGPRegressor
from posegp.gp import GPRegressor

RIVALS = {
    "ridge": methods.ridge,
    "k-NN": methods.k_neighbours,
    "gradient boosting": methods.gradient_boosting,
    "one GP": methods.one_gp,
}
MOST_GP_ROWS = 4000
TIE = 0.01  # errors under this share of y's spread count as equal
RATIO, COVER = "error over the best rival's", "cover of 90% intervals (%)"
TOY_MODELS: dict[str, Any] = {
    "one GP": partial(GPRegressor, ard=True),
    "Urtasun and Darrell": NeighborGPRegressor,
    "inverse variance": partial(LocalGPRegressor, gate="inverse_variance"),
    "logistic gate": LocalGPRegressor,
    "ensemble": EnsembleGPRegressor,
}


def score_rivals(name: str, seed: int) -> dict[str, float]:
    """Each rival's RMSE on one table of the suite, in standard deviations of each output."""
    X, y, X_new, y_new = TABLES[name](seed)
    spread = np.concatenate([y, y_new]).std(axis=0)
    # Nothing may mislead the rivals' tuning. Their rows are shuffled, and where some are exact
    # copies, they get the better of two tries: with copies kept in one fold, and without.
    rows = np.random.default_rng(seed).permutation(len(X))
    X, y, y_new = X[rows], y[rows] / spread, y_new / spread
    distinct, copies = np.unique(np.c_[X, y], axis=0, return_inverse=True)
    tries = [None] if len(distinct) == len(X) else [None, copies]
    return {
        rival: min(methods.error(fit(X, y, groups, X_new), y_new) for groups in tries)
        for rival, fit in RIVALS.items()
        if rival != "one GP" or len(X) <= MOST_GP_ROWS
    }


def score_ensemble(name: str, seed: int) -> dict[str, float]:
    """The ensemble's RMSE, in the same units, and its cover. It gets the table as it comes."""
    X, y, X_new, y_new = TABLES[name](seed)
    spread = np.concatenate([y, y_new]).std(axis=0)
    mixture = EnsembleGPRegressor().fit(X, y).predict_distribution(X_new)
    return {
        "ensemble": methods.error(mixture.mean / spread, y_new / spread),
        COVER: methods.cover(*mixture.interval(0.9), y_new),
    }


def _score_table(name: str, seed: int) -> dict[str, Any]:
    rows, columns = TABLES[name](seed)[0].shape
    size = {"table": name, "rows": rows, "columns": columns}
    return size | score_rivals(name, seed) | score_ensemble(name, seed)


def compare(
    names: Iterable[str], seeds: Iterable[int], n_jobs: int | None = None, progress: bool = False
) -> pd.DataFrame:
    """A row for each table: its size, means over the seeds, and the ratio of those means."""
    tasks = [(name, partial(_score_table, name, seed)) for name, seed in product(names, seeds)]
    scores = pd.DataFrame(methods.run_tasks(tasks, len(tasks), n_jobs, progress))
    means = scores.groupby("table", sort=False).mean().astype({"rows": int, "columns": int})
    best = means.filter(RIVALS).min(axis=1)
    means[RATIO] = means["ensemble"].clip(lower=TIE) / best.clip(lower=TIE)
    return means.filter(["rows", "columns", *RIVALS, "ensemble", RATIO, COVER])


def _score_toy(noise_dims: int, seed: int, n_test: int) -> list[tuple[str, str, float]]:
    train, (new, truth) = toy.make_toy(1000, noise_dims, seed), toy.make_toy(n_test, noise_dims, 99)
    scores = {"best possible": toy.best_possible(new, truth)}
    for name, make in TOY_MODELS.items():
        scores[name] = toy.scores(make().fit(*train).predict_distribution(new), truth)
    return [(m, f"{kind}, {noise_dims}", v) for m, s in scores.items() for kind, v in s.items()]


def run(
    data: str = "generated", full: bool = False, n_jobs: int | None = None, progress: bool = True
) -> Report:
    """A few tables over three seeds, or with `full` all over five. `data` may be "motorcycle"."""
    check_choice("data", data, ("generated", "motorcycle"))
    names = [data] if data == "motorcycle" else available() if full else QUICK
    seeds = range(5 if full else 3)
    tables = {"Root mean squared error": compare(names, seeds, n_jobs, progress)}
    notes = [
        f"Means over {len(seeds)} seeds. Errors are in standard deviations of each output, and in "
        f"the ratio those under {TIE} tie.",
        f"Rivals are tuned on inner folds. One GP sits out above {MOST_GP_ROWS:,} rows.",
        "Motorcycle and the tables marked real hold out a random quarter. The rest are generated.",
    ]
    if data == "generated":
        tasks = [
            ("toy", partial(_score_toy, noise_dims, seed, 20_000 if full else 2000))
            for noise_dims, seed in product((0, 20, 50), range(5 if full else 1))
        ]
        records = [
            r for rows in methods.run_tasks(tasks, len(tasks), n_jobs, progress) for r in rows
        ]
        scores = pd.DataFrame(records, columns=["method", "case", "value"])
        for kind in ("NLD", "RMSE"):
            part = scores[scores["case"].str.startswith(kind)]
            title = f"Toy {kind}, by number of noise dimensions"
            tables[title] = summarise(part, "method", "case", "value")
        notes.append("The toy has 1,000 rows. NLD is the mean negative log density.")
        if full and (missing := [name for name in STATSMODELS if f"{name} (real)" not in names]):
            notes.append(f"Left out: {', '.join(missing)}. For these, `pip install statsmodels`.")
    return Report("Plain tables", tables, notes)
