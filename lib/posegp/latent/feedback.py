"""How well a pose explains the features: the term w1 |Φ(y) - s|² of eq. 5, and SMA's judge."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from posegp._checks import check_number
from posegp._folds import make_folds
from posegp._scaling import Scaler
from posegp.latent.network import Network, train

N_HIDDEN, DECAY, MAX_ITER = 96, 0.03, 600  # the paper gives none; chosen on validation motions
# Added to the variance of each standardised feature's error. Held-out clips show the training body,
# and another body moves the features too: this allows it a twentieth of their spread.
BODY_VARIANCE = 0.003


@dataclass(frozen=True, eq=False)
class Feedback:
    """The forward network Φ with the weight w1 folded in: the cost is |network(y) - target(x)|²."""

    network: Network
    scaler: Scaler
    weights: np.ndarray

    @classmethod
    def fit(
        cls, X: np.ndarray, Y: np.ndarray, groups: Any, weight: Any, rng: np.random.RandomState
    ) -> "Feedback":
        """Learn features X (N, D) from scaled poses Y (N, P).

        A number for `weight` is the paper's w1, in X's own units. "auto" makes the cost a Gaussian
        log likelihood, with the covariance of the errors on held-out clips.
        """
        if weight != "auto":
            check_number('feature_weight, unless "auto",', weight)
        scaler = Scaler.fit(X)
        S, net = scaler(X), Network.random(Y.shape[1], N_HIDDEN, X.shape[1], rng)
        seen, unseen = (make_folds(len(X), groups, 4) or [(np.arange(1), np.arange(1))])[0]
        steps = min(MAX_ITER, 50 + len(X))
        net = train(net, Y[seen], S[seen], DECAY, steps // 2)
        errors = net(Y[unseen]) - S[unseen]
        net = train(net, Y, S, DECAY, steps)

        # However many features there are, the network's outputs span at most N_HIDDEN directions.
        # The rest of the cost is the same for every pose, so those directions are all we keep.
        if weight == "auto":
            basis = np.linalg.qr(net.w_out.T).Q
            errors = errors @ basis
            variances, axes = np.linalg.eigh(errors.T @ errors / len(errors))
            weights = basis @ axes / np.sqrt(2 * (variances + BODY_VARIANCE))
        else:
            basis = np.linalg.qr((net.w_out * scaler.scale).T).Q
            weights = np.sqrt(weight) * scaler.scale[:, None] * basis
        return cls(net.then(weights), scaler, weights)

    def target(self, X: np.ndarray) -> np.ndarray:
        """Features (N, D) in the space of the network's outputs."""
        return self.scaler(X) @ self.weights
