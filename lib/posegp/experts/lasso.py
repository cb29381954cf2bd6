"""The gate's solver: multinomial logistic regression with an L1 penalty (eqs. 10 to 12).

Arrays here hold one feature or class in each row, so that picking features copies whole rows and
a softmax runs along memory. Row 0 of `Z` is all ones: its weights are the intercepts.
`penalty` (1 + D,) is what a unit of weight costs in each row, and is zero for the intercepts.
"""

from collections import deque

import numpy as np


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
    penalty = penalty.astype(Z.dtype)[:, None]

    def evaluate(W: np.ndarray) -> tuple[float, np.ndarray]:
        loss, error = log_loss(W.T @ Z, labels)
        return loss + float((penalty * np.abs(W)).sum(dtype=float)), error

    value, error = evaluate(W)
    gradient = Z @ error.T / len(labels)
    memory: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=6)
    values = [value]
    for _ in range(2000):
        # The steepest slope: at zero the penalty absorbs as much of the gradient as it can.
        signs = np.sign(W)
        slope = gradient + np.where(signs, penalty * signs, -np.clip(gradient, -penalty, penalty))
        free = np.flatnonzero((slope != 0) | (signs != 0))
        w, g = W.take(free), slope.take(free)
        if not g.any():
            break
        orthant = np.where(w, np.sign(w), -np.sign(g)) * (penalty.take(free // W.shape[1]) > 0)
        direction = -_newton_step(g, [(s.take(free), y.take(free)) for s, y in memory])
        for step in 0.4 ** np.arange(20):
            moved = w + float(step) * direction
            moved[moved * orthant < 0] = 0
            trial = np.zeros_like(W)
            trial.put(free, moved)
            trial_value, error = evaluate(trial)
            if trial_value < value + 1e-4 * min(float(g @ (moved - w)), 0):
                break
        else:
            break  # rounding error hides any further gain
        trial_gradient = Z @ error.T / len(labels)
        memory.append((trial - W, trial_gradient - gradient))
        W, value, gradient = trial, trial_value, trial_gradient
        values.append(value)
        window = max(4, len(values) // 4)  # slow descents must show more patience
        if len(values) > window and values[-window - 1] - value < tol:
            break
    return W, value


def _newton_step(g: np.ndarray, memory: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """L-BFGS's estimate of inv(Hessian) g, from pairs of steps s and changes of gradient y."""
    pairs = [(s, y, sy) for s, y in memory if (sy := float(s @ y)) > 1e-12]
    step, shares = g.copy(), []
    for s, y, sy in reversed(pairs):
        shares.append(float(s @ step) / sy)
        step -= shares[-1] * y
    if pairs:
        step *= pairs[-1][2] / float(pairs[-1][1] @ pairs[-1][1])
    for (s, y, sy), share in zip(pairs, reversed(shares), strict=True):
        step += (share - float(y @ step) / sy) * s
    return step
