"""Choosing among local experts by regression on their labels, here and in the tracker."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.special import softmax

from posegp._arrays import decay
from posegp.ensemble.held_out import Loss, hill_climb
from posegp.experts import partition


def divide(
    places: np.ndarray, count: int, random_state: Any
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Divide poses among up to `count` experts: 0/1 labels (N, T), and each expert's rows."""
    centers = partition.choose_centers(places, count, "kmeans", random_state)
    labels = partition.assign(places, centers)
    return np.eye(len(centers), dtype="f")[labels], partition.default_members(
        centers, places, labels
    )


@dataclass(frozen=True, eq=False)
class LabelScores:
    """A GP's regression on 0/1 expert labels, which sees through many noisy features.

    It borrows the kernel of a GP for the pose, and reads that GP's covariances k (N, M).

    Attributes:
        weights, offsets: (M, T) and (T,).
        floor: the least score, since a regression can go below zero.
    """

    weights: np.ndarray
    offsets: np.ndarray
    floor: float = 0.01

    def __call__(self, k: np.ndarray) -> np.ndarray:
        """The logarithms of the scores, (N, T)."""
        return self.log(k @ self.weights + self.offsets)

    def log(self, scores: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(scores, self.floor))


@dataclass(frozen=True, eq=False)
class VoteGate:
    """weights ∝ (scores ** `score_power` * votes ** `vote_power`) ** `sharpness`.

    The scores are `LabelScores`. The votes are a kernel density of each expert's training inputs,
    which follows fine detail in a few features.

    Attributes:
        members: (G, T) one-hot expert of each of the global GP's rows.
        width: the squared distance over which a vote fades by 1/e.
    """

    members: np.ndarray
    width: float
    score_power: float
    vote_power: float
    sharpness: float = 1.0

    @classmethod
    def fit(
        cls,
        members: np.ndarray,
        scores: np.ndarray,
        gaps: np.ndarray,
        labels: np.ndarray,
        errors: np.ndarray,
        loss: Loss,
    ) -> "VoteGate":
        """Tune on held-out rows with their experts (N,) and all experts' errors (N, T, P).

        Log loss sets the probabilities. Under an absolute error sharper weights can do better.
        """
        reach = float(np.mean(gaps, where=np.isfinite(gaps))) or 1.0
        votes = cache(lambda step: _votes(gaps, members, reach * 3.0**step))

        def candidate(step: int, score: int, vote: int) -> "VoteGate":
            return cls(members, reach * 3.0**step, score / 2, vote / 4)

        def log_loss(step: int, score: int, vote: int) -> float:
            weights = candidate(step, score, vote)._combine(scores, votes(step))
            return -np.log(weights[np.arange(len(labels)), labels] + 1e-4).mean() + 1e-3

        best, _ = hill_climb(log_loss, (-9, -3, 0), (0, 2, 8), (0, 2, 6))

        def error(gate: "VoteGate") -> float:
            return loss(np.einsum("nk,nkp->np", gate._combine(scores, votes(best[0])), errors))

        options = (1.0, 1.5, 2.2, 3.3) if loss.power == 1 else (1.0,)
        return min((replace(candidate(*best), sharpness=s) for s in options), key=error)

    def __call__(self, scores: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """Weights (N, T) from log scores (N, T) and `gaps` (N, G), from `beyond_nearest`."""
        return self._combine(scores, _votes(gaps, self.members, self.width))

    def _combine(self, scores: np.ndarray, votes: np.ndarray) -> np.ndarray:
        logits = self.score_power * scores + self.vote_power * votes
        return softmax(self.sharpness * logits, axis=1)


def beyond_nearest(sq: np.ndarray) -> np.ndarray:
    """How much each squared distance exceeds its row's least."""
    return np.subtract(sq, sq.min(axis=1, keepdims=True), dtype=np.float32)


def _votes(gaps: np.ndarray, members: np.ndarray, width: float) -> np.ndarray:
    votes = decay(gaps, 1 / width) @ members
    return np.log(votes / votes.sum(axis=1, keepdims=True) + 1e-4)
