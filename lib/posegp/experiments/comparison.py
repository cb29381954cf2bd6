"""Fergie and Galata's methods, the baselines and our models, on the same features and splits."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import posegp
from posegp.datasets import Recording
from posegp.datasets.splits import Split
from posegp.experiments.cache import cached_features
from posegp.experiments.methods import BASELINES, cover, error, fit_tracker, in_sequence, run_tasks
from posegp.experiments.report import summarise
from posegp.experts.partition import expert_size
from posegp.features import HMAX, SiftGrid

FEATURES = {"HMAX": HMAX, "SIFT": SiftGrid}
INVERSE, NEIGHBOURS, GATE = "inverse variance", "Urtasun and Darrell", "logistic gate"
ENSEMBLE, SEQUENCE, TRACKER = "ensemble", "ensemble, in sequence", "PoseTracker"
UNCROPPED = "PoseTracker, no crop"
#: The rows that follow the paper's own two in each table.
OTHERS = [*BASELINES, ENSEMBLE, SEQUENCE, TRACKER]


@dataclass(frozen=True, eq=False)
class Case:
    """A recording and its (train, test) splits.

    Attributes:
        label: added to the names of its columns.
        clips: (N,) what inner validation keeps together; by default the recording's groups.
        unit: multiplies errors, to undo a shrinking of the frames.
    """

    label: str
    recording: Recording
    splits: Sequence[Split]
    clips: np.ndarray | None = None
    unit: float = 1.0

    def column(self, features: str) -> str:
        """The heading for this case with these features."""
        return ", ".join(filter(None, (features, self.label)))


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's (M, J, d) joints for the test frames, with what else it can tell."""

    joints: np.ndarray
    std: np.ndarray | None = None
    cover: float = np.nan  # of its 90% intervals, in per cent
    seconds: float = np.nan  # of processor time, to predict from features


def _outcome(model: Any, X_new: np.ndarray, truth: np.ndarray) -> Outcome:
    start = time.thread_time()
    mixture = model.predict_distribution(X_new)
    seconds = time.thread_time() - start
    joints, std = mixture.mean.reshape(truth.shape), mixture.std.reshape(truth.shape)
    lower, upper = mixture.interval(0.9)
    return Outcome(joints, std, cover(lower, upper, truth), seconds)


def paper_models(X: np.ndarray, joints: np.ndarray, clips: np.ndarray) -> dict[str, Any]:
    """The paper's three ways of weighting one set of experts.

    It gives no S. On inner folds of video, both of its methods do worse with less than this.
    """
    Y, size = joints.reshape(len(X), -1), expert_size(len(X))
    gated = posegp.LocalGPRegressor(expert_size=size).fit(X, Y, groups=clips)
    ungated = posegp.LocalGPRegressor(gate="inverse_variance").fit(X, Y, like=gated)
    neighbours = posegp.NeighborGPRegressor().fit(X, Y, like=gated)
    return {INVERSE: ungated, NEIGHBOURS: neighbours, GATE: gated}


def _on_features(
    features: str, train: Recording, test: Recording, clips: np.ndarray
) -> dict[str, Outcome]:
    X, X_new = cached_features(FEATURES[features](), train.frames, test.frames)
    models = paper_models(X, train.joints, clips)
    ensemble = posegp.EnsembleGPRegressor().fit(X, train.joints.reshape(len(X), -1), groups=clips)
    found = {name: _outcome(model, X_new, test.joints) for name, model in models.items()}
    found |= {name: Outcome(f(X, train.joints, clips, X_new)) for name, f in BASELINES.items()}
    found[ENSEMBLE] = _outcome(ensemble, X_new, test.joints)
    smooth = in_sequence(ensemble, X_new, test.groups)
    return found | {SEQUENCE: Outcome(smooth.reshape(test.joints.shape))}


def _on_frames(train: Recording, test: Recording, clips: np.ndarray) -> dict[str, Outcome]:
    tracker = fit_tracker(posegp.PoseTracker(), train.frames, train.joints, clips)
    joints, std = tracker.predict(test.frames, groups=test.groups, return_std=True)
    inside = cover(joints - 1.645 * std, joints + 1.645 * std, test.joints)
    found = {TRACKER: Outcome(joints, std, inside)}
    if train.joints.shape[2] == 3:  # its crop is taught by colours, which generated clothes keep
        fit_tracker(tracker.set_params(crop=False), train.frames, train.joints, clips)
        found[UNCROPPED] = Outcome(tracker.predict(test.frames, groups=test.groups))
    return found


def compare(
    cases: Sequence[Case], features: Sequence[str], n_jobs: int | None, progress: bool
) -> tuple[pd.DataFrame, dict[str, dict[str, Outcome]]]:
    """Run every method on every split.

    Returns:
        A row of scores for each column, split and method; and the first split's outcomes, by
        column and method. PoseTracker makes its own features, so it is alike in a case's columns.
    """
    jobs = [
        (case, number, name)
        for case in cases
        for number in range(len(case.splits))
        for name in (*features, TRACKER)
    ]

    def tasks() -> Iterator[tuple[str, Callable[[], Any]]]:
        for case, number, name in jobs:
            (train, test), whole = case.splits[number], case.recording
            clips = (whole.groups if case.clips is None else case.clips)[train]
            work = _on_frames if name == TRACKER else partial(_on_features, name)
            label = f"{case.column(name)}, split {number + 1}"
            yield label, partial(work, whole[train], whole[test], clips)

    done = dict(zip(jobs, run_tasks(tasks(), len(jobs), n_jobs, progress), strict=True))
    records, first = [], {}
    for case, number, name in (job for job in jobs if job[2] != TRACKER):
        outcomes = done[case, number, name] | done[case, number, TRACKER]
        truth = case.recording.joints[case.splits[number][1]]
        if number == 0:
            first[case.column(name)] = outcomes
        records += [
            (case.column(name), number, m, case.unit * error(o.joints, truth), o.cover, o.seconds)
            for m, o in outcomes.items()
        ]
    names = ["column", "split", "method", "error", "cover", "seconds"]
    return pd.DataFrame(records, columns=names), first


def score_table(
    scores: pd.DataFrame,
    methods: Sequence[str],
    values: str = "error",
    published: Mapping[str, Sequence[float]] | None = None,
) -> pd.DataFrame:
    """Methods by columns. `published` adds columns of the paper's figures for the first rows."""
    table = summarise(scores, "method", "column", values).loc[list(methods)]
    for name, figures in (published or {}).items():
        table[name] = pd.Series(dict(zip(methods, figures, strict=False)))
    return table


def shared_tables(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Ratios of errors taken split by split, and how often the 90% intervals hold the truth."""
    errors = scores.set_index(["column", "split", "method"])["error"].unstack(sort=False)
    # The best baseline is the one with the least mean error in its column.
    best = errors[list(BASELINES)].groupby("column").transform("mean").to_numpy().argmin(axis=1)
    errors["best baseline"] = errors[list(BASELINES)].to_numpy()[np.arange(len(errors)), best]
    pairs = [(GATE, NEIGHBOURS), (GATE, "1-NN"), (GATE, "best baseline")]
    pairs += [(ENSEMBLE, "best baseline"), (SEQUENCE, ENSEMBLE), (TRACKER, NEIGHBOURS)]
    ratios = pd.DataFrame({f"{a} / {b}": errors[a] / errors[b] for a, b in pairs})
    ratios = ratios.reset_index().melt(["column", "split"], var_name="ratio")
    return {
        "Ratios of errors (below 1, the first is better)": summarise(
            ratios, "ratio", "column", "value"
        ),
        "True coordinates inside the 90% interval (%)": score_table(
            scores, [NEIGHBOURS, GATE, ENSEMBLE, TRACKER], "cover"
        ),
    }


def describe(case: Case) -> str:
    """A sentence on a case's sizes, for a report's notes."""
    (train, test), count = case.splits[0], len(case.splits)
    splits = "One split" if count == 1 else f"Mean ± standard deviation over {count} splits"
    sizes = f"{len(train):,} frames to train and {len(test):,} to test"
    label = f" ({case.label})" if case.label else ""
    return f"{splits}{label}: {sizes}{'' if count == 1 else ' in the first'}."
