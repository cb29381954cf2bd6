"""The gate's solver: a working set of features, and L-BFGS within an orthant.

It minimises the objective of `experts/lasso.py`, and lays out its arrays in the same way.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from posegp.experts.fast.curvature import Curvature
from posegp.experts.lasso import loss_gradient, null_weights, objective, soft_threshold


def solve_path(
    Z: np.ndarray, labels: np.ndarray, n_classes: int, penalties: np.ndarray, tols: Any
) -> Iterator[np.ndarray]:
    """The weights for each row of `penalties` in turn, each started from the one before."""
    W = null_weights(Z, labels, n_classes)
    for penalty, tol in zip(penalties, np.broadcast_to(tols, len(penalties)), strict=True):
        W = solve(Z, labels, penalty, W, tol)
        yield W


def solve(
    Z: np.ndarray, labels: np.ndarray, penalty: np.ndarray, W: np.ndarray, tol: float
) -> np.ndarray:
    """Minimise mean log loss + penalty * |W|, from W, to within about `tol`.

    Most features end at zero, so we solve for a working set of them, then let in those that
    would lower the objective, until none would.
    """
    W, value = W.copy(), np.inf
    for _ in range(100):
        used = np.abs(W).max(axis=1) > 0
        used[0] = True
        active = np.flatnonzero(used)
        gradient = loss_gradient(Z, objective(W[active], Z[active], labels, penalty[active])[1])
        excess = np.where(used, 0, np.abs(gradient).max(axis=1) - penalty)
        wanted = np.flatnonzero(excess > 0)
        if not len(wanted) and value < np.inf:
            break
        room = max(used.sum(), 100)
        used[wanted[np.argsort(-excess[wanted])[:room]]] = True
        before = value
        rough = len(wanted) > room  # the set is still growing: precision would be wasted
        W[used], value = _descend(
            Z[used], labels, penalty[used], W[used], 30 * tol if rough else tol
        )
        if not rough and before - value < tol:
            break
    return W


def _descend(
    Z: np.ndarray, labels: np.ndarray, penalty: np.ndarray, W: np.ndarray, tol: float
) -> tuple[np.ndarray, float]:
    """L-BFGS within an orthant, where |w| is linear; a weight that crosses zero stops there."""
    penalty, curvature = penalty.astype(Z.dtype)[:, None], Curvature(Z)

    evaluate = partial(objective, Z=Z, labels=labels, penalty=penalty[:, 0])
    value, error = evaluate(W)
    gradient = loss_gradient(Z, error)
    memory: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=6)
    values = [value]
    for iteration in range(2000):
        slope = _steepest_slope(W, gradient, penalty)
        if not slope.any():
            break
        if iteration % 3 == 0:
            curvature.update(error + (labels == np.arange(len(error))[:, None]))
        free = (slope != 0) | (W != 0)
        orthant = np.sign(np.where(W, W, -slope)) * (penalty > 0)
        pairs = ((s * free, y * free) for s, y in memory)
        direction = -_newton_step(slope, pairs, partial(curvature.solve, free=free))
        for step in 0.4 ** np.arange(20):
            trial = W + float(step) * direction
            if step > 0.05:  # without this, a short enough step is sure to go downhill
                trial = _compensated(trial, orthant, free, curvature)
            trial *= trial * orthant >= 0
            trial_value, error = evaluate(trial)
            if trial_value < value + 1e-4 * min(float(np.vdot(slope, trial - W)), 0):
                break
        else:
            break  # rounding error hides any further gain
        trial_gradient = loss_gradient(Z, error)
        memory.append((trial - W, trial_gradient - gradient))
        W, value, gradient = trial, trial_value, trial_gradient
        values.append(value)
        window = max(3 if tol > 1e-3 else 8, len(values) // 4)  # precision needs patience
        if len(values) > window and values[-window - 1] - value < tol:
            break
    return W, value


def _steepest_slope(W: np.ndarray, gradient: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """The objective's slope. At zero, the penalty absorbs as much of the gradient as it can.

    Alike features all want to leave zero together, and most would return. So only the steepest go.
    """
    excess = soft_threshold(gradient, penalty) * (W == 0)
    sizes, room = np.abs(excess[excess != 0]), np.count_nonzero(W) // 10 + 3 * W.shape[1]
    if len(sizes) > room:
        excess *= np.abs(excess) >= np.partition(sizes, -room)[-room]
    return excess + (gradient + penalty * np.sign(W)) * (W != 0)


def _compensated(
    wanted: np.ndarray, orthant: np.ndarray, free: np.ndarray, curvature: Curvature
) -> np.ndarray:
    """Stop the weights that cross zero, and let the others make up for them."""
    W, stopped = wanted, np.zeros_like(free)
    for _ in range(2):
        crossed = W * orthant < 0
        if not crossed.any():
            break
        stopped |= crossed
        W = wanted * ~stopped + curvature.offset(wanted * stopped, free & ~stopped)
    return W


def _newton_step(
    g: np.ndarray, memory: Iterable[tuple[np.ndarray, np.ndarray]], guess: Callable[..., np.ndarray]
) -> np.ndarray:
    """L-BFGS: improve a `guess` at inv(Hessian) g, from steps s and changes of gradient y."""
    pairs = [(s, y, sy) for s, y in memory if (sy := float(np.vdot(s, y))) > 1e-12]
    step, shares = g.copy(), []
    for s, y, sy in reversed(pairs):
        shares.append(float(np.vdot(s, step)) / sy)
        step -= shares[-1] * y
    step = guess(step)
    if pairs:
        _, y, sy = pairs[-1]
        step *= sy / max(float(np.vdot(y, guess(y))), 1e-3 * sy)
    for (s, y, sy), share in zip(pairs, reversed(shares), strict=True):
        step += (share - float(np.vdot(y, step)) / sy) * s
    return step
