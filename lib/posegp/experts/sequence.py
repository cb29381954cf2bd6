"""Using time: follow one branch of an ambiguous prediction, and smooth the result."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from scipy.linalg import solveh_banded

from posegp.experts.expert import Guess
from posegp.experts.held_out import Loss, hill_climb
from posegp.experts.motions import Clip, Motions
from posegp.gp.kernel import smallest
from posegp.gp.mixture import Mixture
from posegp.gp.scaling import blocks


def follow(weights: np.ndarray, means: np.ndarray, step: float) -> np.ndarray:
    """Forward-backward: the components' weights (N, K) given the whole clip, not just one frame.

    Moving from one component's mean (N, K, P) to another's in the next frame is the less likely
    the further it is, in units of `step`. The tails are heavy, so a cut in the video is survived.
    """
    forward, backward = weights.copy(), np.ones_like(weights)
    pieces = list(blocks(len(weights) - 1, 8 * weights.shape[1] ** 2))

    @lru_cache(maxsize=1)
    def moves(piece: int) -> list[tuple[int, np.ndarray]]:
        before, after = means[:-1][pieces[piece]], means[1:][pieces[piece]]
        sq = (before**2).sum(axis=2)[..., None] + (after**2).sum(axis=2)[:, None]
        sq -= 2 * before @ after.transpose(0, 2, 1)
        odds = 1 / (1 + np.maximum(sq, 0) / (means.shape[2] * step**2)) ** 2
        return list(enumerate(odds, pieces[piece].start))

    for piece in range(len(pieces)):
        for t, move in moves(piece):
            belief = weights[t + 1] * (forward[t] @ move)
            forward[t + 1] = belief / belief.sum()
    for piece in reversed(range(len(pieces))):
        for t, move in reversed(moves(piece)):
            belief = move @ (weights[t + 1] * backward[t + 1])
            backward[t] = belief / belief.sum()
    forward *= backward
    return forward / forward.sum(axis=1, keepdims=True)


def smooth(means: np.ndarray, variances: np.ndarray, strength: float) -> np.ndarray:
    """The path y (N, P) that minimises sum (y - means)² / variances + strength * sum (y'')².

    Uncertain frames lean on their neighbours, and an infinite variance marks a missing frame. A
    small cost on the speed y' keeps the path from running away in a long gap.
    """
    n = len(means)
    if n < 3 or strength == 0:
        return means.copy()
    bands = np.zeros((3, n))  # the diagonal and two below it
    for stencil, cost in (([1, -2, 1], strength), ([-1, 1], strength / 20)):
        for i, j in zip(*np.tril_indices(len(stencil)), strict=True):
            bands[i - j, j : n - len(stencil) + 1 + j] += cost * stencil[i] * stencil[j]
    precision = 1 / np.minimum(variances, 1e9 / strength)
    columns = [
        solveh_banded(
            np.vstack([bands[0] + p, bands[1:]]), p * mean, lower=True, check_finite=False
        )
        for mean, p in zip(means.T, precision.T, strict=True)
    ]
    return np.column_stack(columns)


@dataclass(frozen=True, eq=False)
class Timing:
    """How far to trust time. The defaults ignore it.

    Attributes:
        first: the mixture's first column after the global GPs, which have no branch to follow.
        metric: (P,) multiplies the outputs when a move is measured.
        step: for `follow`; infinity is off.
        strength: for `smooth`.
        motions: the training clips' movements, if recalling them helps.
    """

    first: int
    metric: np.ndarray
    step: float = np.inf
    strength: float = 0.0
    motions: Motions | None = None

    @classmethod
    def fit(
        cls,
        whole: Mixture,
        stretches: list[np.ndarray],
        Y: np.ndarray,
        groups: np.ndarray,
        folds: np.ndarray,
        first: int,
        loss: Loss,
    ) -> "Timing":
        """Tune on held-out predictions for some `stretches` of the rows, joined in `whole`.

        Y (N, P), `groups` (N,) and `folds` (N,) are for all the training rows.
        """
        off, truth = cls(first, loss.metric), Y[np.concatenate(stretches)]
        places = truth * loss.metric
        speed = float(np.mean(np.diff(places, axis=0) ** 2))
        if len(truth) < 20 or not 0 < speed < places.var(axis=0).mean():
            return off  # neighbouring rows are barely alike: this is not video
        clips = [whole[a:b] for a, b in pairwise(np.cumsum([0, *map(len, stretches)]))]

        @cache
        def followed(step: float) -> list[Guess]:
            return [replace(off, step=step)._follow(clip) for clip in clips]

        def candidate(step: int, strength: int) -> "Timing":
            return replace(off, step=2.0**step * speed**0.5, strength=4.0**strength / speed)

        def cost(timing: "Timing") -> float:
            paths = [smooth(*guess, timing.strength) for guess in followed(timing.step)]
            return loss(truth - np.concatenate(paths))

        best, least = hill_climb(lambda *at: cost(candidate(*at)), (-3, 1, 5), (-5, -1, 6))
        timing = candidate(*best) if least < 0.99 * cost(off) else off

        order = np.argsort(groups, kind="stable")
        held = [(timing._clip(c), folds[rows]) for c, rows in zip(clips, stretches, strict=True)]
        known = Y[order] * loss.metric, np.diff(groups[order]) == 0, folds[order]
        motions, _ = Motions.fit(*known, held, lambda path: loss(truth - path / loss.metric))
        return replace(timing, motions=motions)

    def __call__(self, mixture: Mixture) -> np.ndarray:
        """The path (N, P) through one clip's mixtures."""
        clip = self._clip(mixture)
        return (self.motions(clip) if self.motions else clip.path) / self.metric

    def _clip(self, mixture: Mixture) -> Clip:
        """The smooth path, and each frame's four likeliest components."""
        top = smallest(-mixture.weights, min(4, mixture.weights.shape[1]))
        rows, path = np.arange(len(top))[:, None], smooth(*self._follow(mixture), self.strength)
        guesses = mixture.means[rows, top] * self.metric
        return Clip(path * self.metric, guesses, mixture.weights[rows, top])

    def _follow(self, clip: Mixture) -> Guess:
        weights = clip.weights.copy()
        local, means = weights[:, self.first :], clip.means[:, self.first :] * self.metric
        if self.step < np.inf and local.any():
            local[:] = local.sum(axis=1, keepdims=True) * follow(local, means, self.step)
        clip = replace(clip, weights=weights)
        return clip.mean, clip.std**2
