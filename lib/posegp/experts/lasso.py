"""The gate's solver: multinomial logistic regression with an L1 penalty (eqs. 10 to 12).

Arrays here hold one feature or class in each row, so that picking features copies whole rows and
a softmax runs along memory. Row 0 of `Z` is all ones: its weights are the intercepts.
`penalty` (1 + D,) is what a unit of weight costs in each row, and is zero for the intercepts.
"""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from posegp.experts.curvature import Curvature


def log_loss(logits: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """Mean log loss of logits (T, N), and N times its gradient with respect to them."""
    own = labels, np.arange(len(labels))
    shifted = logits - logits.max(axis=0)
    error = np.exp(np.maximum(shifted, -40))  # the floor keeps out slow denormal numbers
    total = error.sum(axis=0)
    loss = np.mean(np.log(total) - shifted[own], dtype=float)
    error /= total
    error[own] -= 1
    return float(loss), error


def null_weights(Z: np.ndarray, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """The weights (1 + D, T) that ignore every feature: the answer for a large penalty."""
    W = np.zeros((len(Z), n_classes), dtype=Z.dtype)
    W[0] = np.log(np.maximum(np.bincount(labels, minlength=n_classes), 1e-3))
    return W


def loss_gradient(Z: np.ndarray, labels: np.ndarray, W: np.ndarray) -> np.ndarray:
    """The gradient (1 + D, T) of the mean log loss."""
    used = np.flatnonzero(W.any(axis=1))
    return Z @ log_loss(W[used].T @ Z[used], labels)[1].T / len(labels)


def solve(
    Z: np.ndarray, labels: np.ndarray, penalty: np.ndarray, W: np.ndarray, tol: float
) -> np.ndarray:
    """Minimise mean log loss + penalty * |W|, from W, to within about `tol`.

    Most features end at zero, so we solve for a working set of them, then let in those that
    would lower the objective, until none would.
    """
    W, objective = W.copy(), np.inf
    for _ in range(100):
        used = np.abs(W).max(axis=1) > 0
        used[0] = True
        urge = np.where(used, 0, np.abs(loss_gradient(Z, labels, W)).max(axis=1) - penalty)
        wanted = np.flatnonzero(urge > 0)
        if not len(wanted) and objective < np.inf:
            break
        room = max(used.sum(), 100)
        used[wanted[np.argsort(-urge[wanted])[:room]]] = True
        before = objective
        rough = len(wanted) > room  # the set is still growing: precision would be wasted
        W[used], objective = _descend(
            Z[used], labels, penalty[used], W[used], 30 * tol if rough else tol
        )
        if not rough and before - objective < tol:
            break
    return W


def _descend(
    Z: np.ndarray, labels: np.ndarray, penalty: np.ndarray, W: np.ndarray, tol: float
) -> tuple[np.ndarray, float]:
    """L-BFGS within an orthant, where |w| is linear; a weight that crosses zero stops there."""
    penalty, curvature = penalty.astype(Z.dtype)[:, None], Curvature(Z)

    def evaluate(W: np.ndarray) -> tuple[float, np.ndarray]:
        loss, error = log_loss(W.T @ Z, labels)
        return loss + float((penalty * np.abs(W)).sum(dtype=float)), error

    value, error = evaluate(W)
    gradient = Z @ error.T / len(labels)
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
                trial = _made_up(trial, orthant, free, curvature)
            trial *= trial * orthant >= 0
            trial_value, error = evaluate(trial)
            if trial_value < value + 1e-4 * min(float(np.vdot(slope, trial - W)), 0):
                break
        else:
            break  # rounding error hides any further gain
        trial_gradient = Z @ error.T / len(labels)
        memory.append((trial - W, trial_gradient - gradient))
        W, value, gradient = trial, trial_value, trial_gradient
        values.append(value)
        window = max(3 if tol > 1e-3 else 8, len(values) // 4)  # precision needs patience
        if len(values) > window and values[-window - 1] - value < tol:
            break
    return W, value


def _steepest_slope(W: np.ndarray, gradient: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """The objective's slope. At zero, the penalty absorbs as much of the gradient as it can.

    Alike features all want to leave zero together, and most would soon return. So the keenest go.
    """
    urge = (gradient - np.clip(gradient, -penalty, penalty)) * (W == 0)
    sizes, room = np.abs(urge[urge != 0]), np.count_nonzero(W) // 10 + 3 * W.shape[1]
    if len(sizes) > room:
        urge *= np.abs(urge) >= np.partition(sizes, -room)[-room]
    return urge + (gradient + penalty * np.sign(W)) * (W != 0)


def _made_up(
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
