"""Hidden Markov models: which state is each frame in, given the whole clip?"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from posegp._arrays import blocks

Step = Callable[[int, np.ndarray], np.ndarray]


def forward_backward(fits: np.ndarray, onward: Step, back: Step) -> np.ndarray:
    """Each state's probability (N, K), from how well it `fits` (N, K) each frame alone.

    With T the odds of moving between frames t and t + 1, `onward(t, p)` is p T and `back(t, p)`
    is T p.
    """
    beliefs, ahead = fits.copy(), fits[-1]
    for t in range(len(fits) - 1):
        beliefs[t + 1] *= onward(t, beliefs[t] / beliefs[t].sum())
    for t in reversed(range(len(fits) - 1)):
        ahead = back(t, ahead / ahead.sum())
        beliefs[t] *= ahead
        ahead = ahead * fits[t]
    return beliefs / beliefs.sum(axis=1, keepdims=True)


def follow(weights: np.ndarray, means: np.ndarray, step: float) -> np.ndarray:
    """A mixture's weights (N, K) given the whole clip, so that it keeps to one branch.

    Moving from one component's mean (N, K, P) to another's in the next frame is the less likely
    the further it is, in units of `step`. The tails are heavy, so a cut in the video is survived.
    """
    length = next(blocks(1, 8 * weights.shape[1] ** 2)).stop

    @lru_cache(maxsize=1)
    def moves(piece: int) -> np.ndarray:
        part = means[piece * length :][: length + 1]
        sizes = (part**2).sum(axis=2)
        sq = sizes[:-1, :, None] + sizes[1:, None] - 2 * part[:-1] @ part[1:].mT
        return 1 / (1 + np.maximum(sq, 0) / (means.shape[2] * step**2)) ** 2

    def odds(t: int) -> np.ndarray:
        return moves(t // length)[t % length]

    return forward_backward(weights, lambda t, p: p @ odds(t), lambda t, p: odds(t) @ p)
