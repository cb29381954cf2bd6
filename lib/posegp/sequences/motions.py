"""Using time with a memory: which run of training poses is this clip replaying?

Each training frame is a state of a hidden Markov model, and leads on to the frames that look like
its own next moment, in pose and in speed. Unlike smoothing, that knows how a movement goes on, so
it can overrule a guess that stays wrong for many frames.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from posegp._arrays import smallest, sq_distances, thin
from posegp.sequences.decoding import forward_backward

MOST_STATES, SUCCESSORS = 2500, 10
SPEED = 0.2  # the spread of the speeds beside that of the poses, when frames are compared
PIECE, MARGIN = 512, 32  # a long clip is taken in pieces, which overlap
SHARES = (0.0, 0.15, 0.3, 0.5, 0.7, 0.9)


class Clip(NamedTuple):
    """The best `path` (N, P) so far, and each frame's `guesses` (N, K, P) and `weights` (N, K)."""

    path: np.ndarray
    guesses: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, path: np.ndarray) -> "Clip":
        """A clip with one guess for each frame."""
        return cls(path, path[:, None], np.ones((len(path), 1)))


@dataclass(frozen=True, eq=False)
class Motions:
    """Draws a path part of the way to the training poses that explain it best.

    Attributes:
        poses: (G, P) the states, in units where distances mean something.
        successors, odds: (G, K) the states that each leads to, and how likely each is.
        share: how far the path is drawn, from 0 to 1.
        jump: the chance of going to any state at all, which survives a cut in the video.
        tolerance: the squared distance, in the poses' variances, within which a guess fits well.
    """

    poses: np.ndarray
    successors: np.ndarray
    odds: np.ndarray
    share: float = 1.0
    jump: float = 1e-4
    tolerance: float = 0.02

    @classmethod
    def of(cls, poses: np.ndarray, speeds: np.ndarray) -> "Motions":
        """Link the states, given each one's pose and its change in one frame, both (G, P)."""
        centred = poses - poses.mean(axis=0)
        pace = speeds * SPEED * np.linalg.norm(centred) / (np.linalg.norm(speeds) or 1.0)
        sq = sq_distances(*(np.hstack([p, pace], dtype="f") for p in (centred + speeds, centred)))
        successors = smallest(sq, SUCCESSORS)
        gaps = np.take_along_axis(sq, successors, axis=1)
        odds = softmax(-2 * gaps / (gaps.max(axis=1, keepdims=True) + 1e-30), axis=1)
        return cls(poses, successors, odds)

    @classmethod
    def fit(
        cls,
        poses: np.ndarray,
        linked: np.ndarray,
        folds: np.ndarray,
        clips: Sequence[tuple[Clip, np.ndarray]],
        error: Callable[[np.ndarray], float],
    ) -> tuple["Motions | None", np.ndarray]:
        """Learn from poses (N, P), which may hold NaN.

        Returns the motions, or None if they do not help the held-out clips; and those clips' paths.

        Args:
            linked: (N - 1,) whether each row is followed by its own next frame.
            folds: (N,) each row's fold.
            clips: held-out clips, each with its rows' folds.
            error: scores their paths, joined.
        """
        steps = np.diff(poses, axis=0)
        known = linked & np.isfinite(steps).all(axis=1)
        rows = 1 + np.flatnonzero(known[:-1] & known[1:])
        rows = rows[thin(len(rows), MOST_STATES)]
        poses, speeds, folds = poses[rows], (steps[rows - 1] + steps[rows]) / 2, folds[rows]
        parts = [
            (Clip(*(array[run] for array in clip)), own[run[0]])
            for clip, own in clips
            for run in np.split(np.arange(len(own)), 1 + np.flatnonzero(np.diff(own)))
        ]
        others = {fold: folds != fold for _, fold in parts}
        path = np.concatenate([clip.path for clip, _ in clips])
        too_few = min(kept.sum() for kept in others.values()) < 5 * SUCCESSORS
        if too_few or len(path) < 4 * len(parts):  # or too short to show a movement
            return None, path
        without = {fold: cls.of(poses[kept], speeds[kept]) for fold, kept in others.items()}
        pull = np.concatenate([without[fold](part) for part, fold in parts]) - path
        errors = [error(path + share * pull) for share in SHARES]
        if not min(errors) < 0.99 * errors[0]:
            return None, path
        share = SHARES[np.argmin(errors)]
        return replace(cls.of(poses, speeds), share=share), path + share * pull

    def __call__(self, clip: Clip) -> np.ndarray:
        """The clip's path (N, P), `share` of the way to the recalled poses. NaN rows stay NaN."""
        path = clip.path.copy()
        for start in range(0, len(path), PIECE):
            around = slice(max(start - MARGIN, 0), start + PIECE + MARGIN)
            beliefs = self._beliefs(self._fits(clip.guesses[around], clip.weights[around]))
            piece = path[start : start + PIECE]
            piece += self.share * (beliefs[start - around.start :][:PIECE] @ self.poses - piece)
        return path

    def _fits(self, guesses: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """How well each state suits each frame (N, G). Guesses go astray, so tails are heavy."""
        centre, spread = self.poses.mean(axis=0), np.sqrt(self.poses.var(axis=0).sum()) or 1.0
        states = ((self.poses - centre) / spread).astype("f")
        fits = np.zeros((len(guesses), len(states)), "f")
        for guess, weight in zip(guesses.transpose(1, 0, 2), weights.T, strict=True):
            sq = sq_distances(((guess - centre) / spread).astype("f"), states)
            sq[np.isnan(guess).any(axis=1)] = 0
            sq += self.tolerance
            fits += np.sqrt(weight, dtype="f")[:, None] / np.square(sq, out=sq)
        return np.fmax(fits / fits.max(axis=1, keepdims=True), 1e-12)

    def _beliefs(self, fits: np.ndarray) -> np.ndarray:
        """Each state's probability (N, G), given all the frames."""
        count, width = self.successors.shape
        starts = width * np.arange(count + 1)
        moves = csr_array((self.odds.ravel(), self.successors.ravel(), starts), (count, count))
        into, anywhere = moves.T, self.jump / count
        return forward_backward(
            fits, lambda _, p: into @ p + anywhere, lambda _, p: moves @ p + anywhere
        )
