"""Is the ensemble safe on plain tables? Small standard sets and the toy, beside tuned baselines."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, make_friedman1, make_friedman2, make_friedman3
from sklearn.model_selection import train_test_split

from posegp._checks import check_choice
from posegp.datasets import load_motorcycle
from posegp.experiments import toy
from posegp.experiments.methods import BASELINES, cover, error, run_tasks
from posegp.experiments.report import Report, summarise
from posegp.experts import EnsembleGPRegressor, LocalGPRegressor, NeighborGPRegressor
from posegp.gp import GPRegressor

RIVALS = ("k-NN", "ridge", "extra trees", "one GP")
TOY_MODELS: dict[str, Any] = {
    "one GP": partial(GPRegressor, ard=True),
    "Urtasun and Darrell": NeighborGPRegressor,
    "inverse variance": partial(LocalGPRegressor, gate="inverse_variance"),
    "logistic gate": LocalGPRegressor,
    "ensemble": EnsembleGPRegressor,
}


def _splits(data: str, seed: int) -> dict[str, list[np.ndarray]]:
    """X, new X, y and new y for each table. A fixed table keeps a quarter for testing."""
    if data == "motorcycle":
        table = load_motorcycle()
        return {data: train_test_split(table.data, table.target, random_state=seed)}
    generated = {
        "Friedman 1": make_friedman1(1400, noise=1.0, random_state=seed),
        "Friedman 2": make_friedman2(1400, noise=125.0, random_state=seed),
        "Friedman 3": make_friedman3(1400, noise=0.1, random_state=seed),
    }
    splits = {k: train_test_split(*v, train_size=400, shuffle=False) for k, v in generated.items()}
    return {
        "diabetes": train_test_split(*load_diabetes(return_X_y=True), random_state=seed)
    } | splits


def _score_table(name: str, X: Any, new: Any, y: Any, truth: Any) -> list[tuple[str, str, float]]:
    errors = {rival: error(BASELINES[rival](X, y, None, new), truth) for rival in RIVALS}
    mixture = EnsembleGPRegressor().fit(X, y).predict_distribution(new)
    errors["ensemble"] = error(mixture.mean, truth)
    errors["cover"] = cover(*mixture.interval(0.9), truth)
    return [(method, name, value) for method, value in errors.items()]


def _score_toy(noise_dims: int, seed: int, n_test: int) -> list[tuple[str, str, float]]:
    train, (new, truth) = toy.make_toy(1000, noise_dims, seed), toy.make_toy(n_test, noise_dims, 99)
    scores = {"best possible": toy.best_possible(new, truth)}
    for name, make in TOY_MODELS.items():
        scores[name] = toy.scores(make().fit(*train).predict_distribution(new), truth)
    return [(m, f"{kind}, {noise_dims}", v) for m, s in scores.items() for kind, v in s.items()]


def run(
    data: str = "generated", full: bool = False, n_jobs: int | None = None, progress: bool = True
) -> Report:
    """Two splits, or with `full` ten (five for the toy). `data` may also be "motorcycle"."""
    check_choice("data", data, ("generated", "motorcycle"))
    tasks = [
        (name, partial(_score_table, name, *split))
        for seed in range(10 if full else 2)
        for name, split in _splits(data, seed).items()
    ]
    if data == "generated":
        tasks += [
            ("toy", partial(_score_toy, noise_dims, seed, 20_000 if full else 2000))
            for noise_dims in (0, 20, 50)
            for seed in range(5 if full else 1)
        ]
    records = [row for rows in run_tasks(tasks, len(tasks), n_jobs, progress) for row in rows]
    scores = pd.DataFrame(records, columns=["method", "case", "value"])
    pivot = partial(summarise, rows="method", columns="case", values="value")
    kinds = scores["case"].str.split(",").str[0]

    errors = pivot(scores[~kinds.isin(["RMSE", "NLD"])])
    means = errors[[name for name in errors if name in set(kinds)]]
    verdict = {
        "error over the best baseline's": means.loc["ensemble"] / means.loc[list(RIVALS)].min(),
        "cover of 90% intervals (%)": means.loc["cover"],
    }
    tables = {"Root mean squared error": errors.drop("cover"), "Ensemble": pd.DataFrame(verdict)}
    if data == "generated":
        for kind in ("NLD", "RMSE"):
            tables[f"Toy {kind}, by number of noise dimensions"] = pivot(scores[kinds == kind])
    notes = [
        "Friedman's tables (400 training rows) and the toy (1,000) are generated. Diabetes and "
        "motorcycle are real, with a random quarter held out.",
        "Baselines are tuned on inner folds. NLD is the mean negative log density.",
    ]
    return Report("Plain tables", tables, notes)
