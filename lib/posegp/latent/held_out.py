"""Keeping the GPLVM honest: its points are free, so its own rows always seem to fit."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from posegp._arrays import thin
from posegp._checks import check_groups, clip_rows
from posegp._folds import make_folds
from posegp.gp import Kernel
from posegp.latent.dynamics import Dynamics
from posegp.latent.projection import Projection
from posegp.latent.residuals import Residuals, some_pieces
from posegp.latent.space import LEAST_NOISE, LatentSpace, select_active

USUAL_FLOOR = 0.03  # of the data's variance; chosen on validation takes


def noise_floor(Y: np.ndarray, n_components: int) -> float:
    """The least noise that eq. 1 may claim: 3%, or a third of what PCA leaves if less.

    Without it, each take gets a track of its own, and the map between the tracks is ruined.
    """
    Y = Y[thin(len(Y), 1000)]
    flat = np.sum(np.linalg.svd(Y, compute_uv=False)[n_components:] ** 2) / Y.size
    return float(np.clip(flat / 3, LEAST_NOISE, USUAL_FLOOR))


def hold_out(
    kernel: Kernel, Z: np.ndarray, Y: np.ndarray, size: int, groups: Any, dynamics: Dynamics | None
) -> tuple[float, Residuals]:
    """The residuals' variance and model, from each fold's rows on a map that lacks that fold."""
    clips, means, trials = check_groups(groups, len(Y)), np.zeros_like(Y), list[Trial]()
    if clips is None and dynamics:
        clips = np.zeros(len(Y), dtype=int)
    for train, test in make_folds(len(Y), clips, 4):
        active = train[select_active(kernel, Z[train], size)] if size < len(train) else train
        space = LatentSpace.fit(kernel, Z[active], Y[active])
        rows = Projection(space, Y[test], kernel.noise)
        if dynamics is None or clips is None:
            means[test] = space.mean(rows.each_row())
            continue
        # A long clip is held out in several parts, and each is a clip of its own.
        parts = clips[test] * len(Y) + _places(clips)[test] - _places(clips[test])
        own, banned = clip_rows(parts, len(test)), np.isin(dynamics.rows, test)
        means[test] = space.mean(rows.in_time(dynamics, own, banned))
        for piece in some_pieces(own, 60, 3):  # lose half of the columns for half of the time
            hidden, lost = Y[test[piece]], np.array_split(np.arange(Y.shape[1]), 2)[len(trials) % 2]
            hidden[len(piece) // 2 :, lost] = np.nan
            points = replace(rows, Y=hidden).in_time(dynamics, [np.arange(len(piece))], banned)
            trials.append(
                Trial(train, Y[test[piece]], hidden, space.mean(points), space.jacobian(points))
            )

    residuals = Residuals.fit(means, Y - means, clip_rows(clips, len(Y)) if dynamics else None)
    if dynamics:
        scores = [trial.scores(residuals, len(Y), dynamics) for trial in trials]
        halves = [np.concatenate([[0.0], *scores[half::2]]) for half in (0, 1)]
        widening = max(np.quantile(half, 0.9) for half in halves) / 1.645**2  # the harder half's
        residuals = replace(residuals, widening=max(float(widening), 1.0))
    return max(float(np.nanmean((Y - means) ** 2)), LEAST_NOISE), residuals


class Trial(NamedTuple):
    """A held-out piece with a gap made in it, and the map's poses and Jacobians for that."""

    train: np.ndarray
    truth: np.ndarray
    hidden: np.ndarray
    means: np.ndarray
    J: np.ndarray

    def scores(self, residuals: Residuals, n_rows: int, dynamics: Dynamics) -> np.ndarray:
        """The squared errors over their variances, when only the other folds' residuals count."""
        others = np.isin(thin(n_rows, len(residuals.means)), self.train)
        model = replace(residuals, means=residuals.means[others], values=residuals.values[others])
        R, variances = model.fill(self.means, self.hidden - self.means, self.J, dynamics.stiffness)
        tested = np.isnan(self.hidden) & np.isfinite(self.truth)
        return (self.means + R - self.truth)[tested] ** 2 / variances[tested]


def _places(clips: np.ndarray) -> np.ndarray:
    """Each row's place in its clip."""
    places = np.empty(len(clips), dtype=int)
    for rows in clip_rows(clips, len(clips)):
        places[rows] = np.arange(len(rows))
    return places
