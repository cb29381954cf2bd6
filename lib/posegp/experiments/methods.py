"""The simple models that every experiment's methods must beat, each tuned on held-out clips.

Each takes training features X (N, D), targets Y, each row's clip (or None) and new features, and
returns predictions shaped like Y. Y is (N, J, 2 or 3) for joints, or (N,) or (N, P) for a table.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, product
from operator import call, itemgetter
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from tqdm import tqdm

from posegp._arrays import sq_distances, thin, working_dtype
from posegp._folds import make_folds
from posegp._parallel import parallel_map
from posegp._scaling import Scaler
from posegp.gp import GPRegressor
from posegp.tracking import baselines
from posegp.tracking.baselines import nearest_rows

PENALTIES = (1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100)  # ridge's, in squared row lengths

#: Given X, flat Y, new X and some settings, yields one prediction for each setting.
Family = Callable[[np.ndarray, np.ndarray, np.ndarray, Sequence[Any]], Iterator[np.ndarray]]


def error(predicted: np.ndarray, truth: np.ndarray) -> float:
    """Mean distance between (N, J, d) joints; for a plain table, root mean squared error."""
    offsets = np.reshape(predicted, truth.shape) - truth
    if truth.ndim == 3:
        return float(np.linalg.norm(offsets, axis=2).mean())
    return float(np.sqrt(np.mean(offsets**2)))


def cover(lower: np.ndarray, upper: np.ndarray, truth: np.ndarray) -> float:
    """The percentage of true values that lie within their bounds."""
    return 100 * float(np.mean((lower.ravel() <= truth.ravel()) & (truth.ravel() <= upper.ravel())))


def in_sequence(model: Any, X: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """`predict_sequence` on each clip of X in turn. The clips must lie one after another."""
    clips = np.split(X, np.flatnonzero(groups[1:] != groups[:-1]) + 1)
    return np.concatenate([model.predict_sequence(clip) for clip in clips])


def fit_tracker(model: Any, frames: np.ndarray, joints: np.ndarray, groups: Any) -> Any:
    """Fit without a warning of doubtful labels, which an experiment takes as they come."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Doubtful labels")
        return model.fit(frames, joints, groups)


def run_tasks(
    tasks: Iterable[tuple[str, Callable[[], Any]]], total: int, n_jobs: int | None, progress: bool
) -> list[Any]:
    """Call each (label, function) through `parallel_map`, naming it on a bar as it is sent off."""

    def labelled() -> Iterator[tuple[Callable[[], Any]]]:
        for label, task in tasks:
            bar.set_description(label)
            yield (task,)
            bar.update()

    with tqdm(total=total, disable=not progress, leave=False, unit="task") as bar:
        return parallel_map(call, labelled(), n_jobs)


def _tuned(
    family: Family,
    settings: Sequence[Any],
    data: tuple[np.ndarray, np.ndarray, Any, np.ndarray],
    most_rows: int = 3000,
    final: Family | None = None,
) -> np.ndarray:
    """Choose the setting with the least error on inner folds, then predict with all the rows."""
    X, Y, groups, X_new = data
    flat, errors = Y.reshape(len(Y), -1), np.zeros(len(settings))
    for train, test in make_folds(len(X), groups):
        train = train[thin(len(train), most_rows)]
        predictions = family(X[train], flat[train], X[test], settings)
        errors += [len(test) * error(predicted, Y[test]) for predicted in predictions]
    best = [settings[int(errors.argmin())]]
    return next((final or family)(X, flat, X_new, best)).reshape(len(X_new), *Y.shape[1:])


def _scalings(
    X: np.ndarray, X_new: np.ndarray, settings: Sequence[tuple[bool, Any]]
) -> Iterator[tuple[np.ndarray, np.ndarray, list[Any]]]:
    """For (standardise, value) settings: the centred features each way, and that way's values."""
    for standardize in dict.fromkeys(way for way, _ in settings):
        scaler, values = Scaler.fit(X, standardize), [v for w, v in settings if w == standardize]
        yield scaler(X, working_dtype(X)), scaler(X_new, working_dtype(X)), values


def mean_pose(X: np.ndarray, Y: np.ndarray, groups: Any, X_new: np.ndarray) -> np.ndarray:
    """Ignore the features."""
    return baselines.mean_pose(Y, len(X_new))


def one_neighbour(X: np.ndarray, Y: np.ndarray, groups: Any, X_new: np.ndarray) -> np.ndarray:
    """Copy the nearest training row, by plain Euclidean distance."""
    return Y[nearest_rows(X, X_new, 1)[:, 0]]


def k_neighbours(X: np.ndarray, Y: np.ndarray, groups: Any, X_new: np.ndarray) -> np.ndarray:
    """Average the k nearest rows. Tunes k, and whether to standardise the features."""

    def family(X: np.ndarray, Y: np.ndarray, new: np.ndarray, settings: Any) -> Iterator[Any]:
        for Z, Z_new, ks in _scalings(X, new, settings):
            nearest = nearest_rows(Z, Z_new, max(ks))
            yield from (Y[nearest[:, :k]].mean(axis=1) for k in ks)

    settings = list(product((True, False), (1, 2, 3, 5, 8, 12, 20, 35, 60)))
    return _tuned(family, settings, (X, Y, groups, X_new))


def _kernel_ridge(K: np.ndarray, K_new: np.ndarray, Y: np.ndarray, penalty: float) -> np.ndarray:
    mean, model = Y.mean(axis=0), KernelRidge(penalty, kernel="precomputed")
    return mean + model.fit(K.astype(float, copy=False), Y - mean).predict(K_new)


def ridge(X: np.ndarray, Y: np.ndarray, groups: Any, X_new: np.ndarray) -> np.ndarray:
    """Linear regression. Tunes the penalty, and whether to standardise the features."""

    def family(X: np.ndarray, Y: np.ndarray, new: np.ndarray, settings: Any) -> Iterator[Any]:
        for Z, Z_new, penalties in _scalings(X, new, settings):
            size = np.einsum("ij,ij->", Z, Z, dtype=float) / len(Z) or 1.0  # a row's squared length
            if 2 * Z.shape[1] > len(Z):  # the same answer, from one product for all penalties
                K, K_new = Z @ Z.T, Z_new @ Z.T
                yield from (_kernel_ridge(K, K_new, Y, size * p) for p in penalties)
            else:
                yield from (
                    Ridge(size * p).fit(Z.astype(float), Y).predict(Z_new) for p in penalties
                )

    settings = list(product((True, False), PENALTIES))
    return _tuned(family, settings, (X, Y, groups, X_new), most_rows=1500)


def extra_trees(X: np.ndarray, Y: np.ndarray, groups: Any, X_new: np.ndarray) -> np.ndarray:
    """100 randomised trees. Tunes the leaf size, and the features tried at a split (up to 128)."""

    def forest(trees: int, X: Any, Y: Any, new: np.ndarray, settings: Any) -> Iterator[Any]:
        for features, leaf in settings:
            model = ExtraTreesRegressor(
                trees, max_features=features, min_samples_leaf=leaf, random_state=0
            )
            yield model.fit(X, Y[:, 0] if Y.shape[1] == 1 else Y).predict(new)

    most = min(X.shape[1], 128)
    settings = list(product((max(most // 3, 1), most), (1, 5)))
    trial, final = partial(forest, 50 if X.size < 50_000 else 12), partial(forest, 100)
    return _tuned(trial, settings, (X, Y, groups, X_new), 1000, final)


def gradient_boosting(X: np.ndarray, Y: np.ndarray, groups: Any, X_new: np.ndarray) -> np.ndarray:
    """Boosted trees for each output. Tunes the trees' size, and their number by early stopping."""
    folds = make_folds(len(X), groups)[: 1 + 2000 // len(X)]  # one fold of a long table is enough

    def make(leaves: int, trees: int, **stopping: Any) -> HistGradientBoostingRegressor:
        return HistGradientBoostingRegressor(
            max_iter=trees,
            max_leaf_nodes=leaves,
            min_samples_leaf=int(np.clip(len(X) // (10 * leaves), 2, 20)),
            max_bins=255 if X.shape[1] <= 32 else 32,  # the cost grows with columns times bins
            random_state=0,
            **stopping,
        )

    def trial(y: np.ndarray, leaves: int) -> tuple[float, int, int]:
        model = make(leaves, 400, early_stopping=True, tol=5e-5 * y.var())
        curves = [
            model.fit(X[train], y[train], X_val=X[test], y_val=y[test]).validation_score_
            for train, test in folds
        ]
        score, trees = np.mean([(curve.max(), curve.argmax()) for curve in curves], axis=0)
        return score, leaves, int(trees) + 1

    def predict(y: np.ndarray) -> np.ndarray:
        _, leaves, trees = max(trial(y, leaves) for leaves in (4, 16))
        return make(leaves, trees, early_stopping=False).fit(X, y).predict(X_new)

    return np.transpose([predict(y) for y in Y.reshape(len(Y), -1).T]).reshape(-1, *Y.shape[1:])


def one_gp(X: np.ndarray, Y: np.ndarray, groups: Any, X_new: np.ndarray) -> np.ndarray:
    """An exact GP, with a length scale for each feature if there are 32 or fewer.

    Near-copies among video frames make the marginal likelihood favour short length scales and
    little noise, so multiples of both are tried on the folds. With one length scale, so is
    leaving the features' spreads as they are.
    """
    rows, ard = thin(len(X), 1000), X.shape[1] <= 32
    starts = [
        GPRegressor(ard=ard, standardize=way).fit(X[rows], Y[rows].reshape(len(rows), -1))
        for way in ((True,) if ard else (True, "shared"))
    ]

    def family(X: np.ndarray, Y: np.ndarray, new: np.ndarray, settings: Any) -> Iterator[Any]:
        n = len(X)
        for start, same_start in groupby(settings, itemgetter(0)):
            kernel, Z = start.kernel_, start.x_scaler_(np.vstack([X, new]), working_dtype(X))
            sq = None if ard else sq_distances(Z, Z[:n])
            for stretch, same_length in groupby(same_start, itemgetter(1)):
                longer = replace(kernel, length_scale=stretch * kernel.length_scale)
                K = longer(Z, Z[:n]) if sq is None else longer.from_distances(sq.astype(float))
                for *_, louder in same_length:
                    yield _kernel_ridge(K[:n], K[n:], Y, louder * max(kernel.noise, 1e-5))

    settings = list(product(starts, (1, 2, 4), (0.25, 1, 4, 16)))
    return _tuned(family, settings, (X, Y, groups, X_new), most_rows=1500)


BASELINES = {
    "mean pose": mean_pose,
    "1-NN": one_neighbour,
    "k-NN": k_neighbours,
    "ridge": ridge,
    "extra trees": extra_trees,
    "one GP": one_gp,
}
