"""Using time: follow one branch of an ambiguous prediction, and smooth the result."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from posegp._arrays import smallest
from posegp.ensemble.held_out import Loss, hill_climb
from posegp.experts.expert import Guess
from posegp.gp import Mixture
from posegp.sequences.decoding import follow
from posegp.sequences.motions import Clip, Motions
from posegp.sequences.smoothing import choose_strength, smooth


@dataclass(frozen=True, eq=False)
class Timing:
    """How far to trust time. The defaults ignore it.

    Attributes:
        first: the mixture's first column after the global members, which have no branch to follow.
        metric: (P,) multiplies the outputs when a move is measured.
        step: for `follow`; infinity is off.
        strength: for `smooth`.
        motions: the training clips' movements, if recalling them helps.
        n_guesses: how many of each frame's likeliest components those are matched against.
    """

    first: int
    metric: np.ndarray
    step: float = np.inf
    strength: float = 0.0
    motions: Motions | None = None
    n_guesses: int = 4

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
        # Between unrelated rows the mean squared step is twice the variance. Smoothing has nothing
        # to work with there, so the search is skipped.
        if len(truth) < 20 or not 0 < speed < places.var(axis=0).mean():
            return off
        clips = [whole[a:b] for a, b in pairwise(np.cumsum([0, *map(len, stretches)]))]
        usual = float(np.median(whole.std**2))

        @cache
        def followed(step: float) -> list[Guess]:
            return [replace(off, step=step)._follow(clip) for clip in clips]

        def cost(step: float, strength: float) -> float:
            paths = [smooth(*guess, strength / usual) for guess in followed(step)]
            return loss(truth - np.concatenate(paths))

        (octave,), _ = hill_climb(lambda at: cost(2.0**at * speed**0.5, 1.0), (-3, 1, 5))
        step = 2.0**octave * speed**0.5
        strength = float(choose_strength(lambda strength: np.array(cost(step, strength))))
        helps = cost(step, strength) < 0.99 * cost(np.inf, 0.0)
        timing = replace(off, step=step, strength=strength / usual) if helps else off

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
        """The smooth path, and each frame's likeliest components."""
        top = smallest(-mixture.weights, min(self.n_guesses, mixture.weights.shape[1]))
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
