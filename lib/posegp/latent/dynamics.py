"""How the points move: a prior that keeps tracks whole, and a GP that says where they go next.

The prior charges for acceleration, so it is a GP over time, as Lawrence and Moore's (2007) is. The
second GP is Wang, Fleet and Hertzmann's (2008) second-order model, learned once the points are.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from posegp._arrays import nearest, thin
from posegp.gp import fit_kernel
from posegp.latent.space import LatentSpace

# These and the defaults in `Dynamics` were chosen on validation takes.
STIFFNESS = 1.5  # the prior's weight for each column of the data
MOST_STEPS = 500  # that the GP learns from, since its time is cubic
WAYS, TURN = 16, 2.0  # how many states may lead to each one, and the mean cost of that in nats


def runs(clips: list[np.ndarray], length: int) -> np.ndarray:
    """The row numbers (R, length) of every run of so many frames within a clip.

    Here and below, `clips` holds each clip's row numbers in time order.
    """
    steps = np.arange(length)
    return np.vstack([rows[np.arange(len(rows) - length + 1)[:, None] + steps] for rows in clips])


def accelerations(clips: list[np.ndarray]) -> Any:
    """The sparse matrix that takes rows Z to each z[t - 1] - 2 z[t] + z[t + 1] within a clip."""
    rows = sparse.eye_array(sum(map(len, clips)), format="csr")
    before, now, after = runs(clips, 3).T
    return rows[before] - 2 * rows[now] + rows[after]


def stiffness_for(Y: np.ndarray, clips: list[np.ndarray]) -> float:
    """What the prior multiplies accelerations by: tracks should bend as gently as the poses do.

    The likelihood grows with the columns of Y, so the prior must too, or it would go unheard.
    """
    if max(map(len, clips)) < 3:
        raise ValueError(
            "dynamics=True needs a clip of 3 frames or more, in time order. Give each clip's "
            f"frames one label in groups; the longest has n_samples={max(map(len, clips))}."
        )
    bends = np.ma.masked_invalid(accelerations(clips) @ Y)
    usual = np.mean(bends**2) + 1e-5 if bends.count() else 1.0
    return float(np.sqrt(STIFFNESS * Y.shape[1] / usual))


@dataclass(frozen=True, eq=False)
class Dynamics:
    """A GP from a state, which is a point and its last step, to the change in that step.

    Attributes:
        rows: the training rows (S,) that have a frame before them, and so a state.
        states, changes: theirs (S, 2Q), and what the GP expects of them (S, Q). Steps are in
            units of `speed`, which makes them about as large as the points.
        gp: gives changes in units of `bend`.
        stiffness: the prior's.
        sources, costs: (S, WAYS) the states that most nearly lead to each one, and at what cost.
        jump: the cost of coming from any other state, in nats.
        evidence: the cost of a pose that misses a frame by the usual residual.
        n_particles, caution: how many tracks `sample` tries, and how much it favours sure ones.
        pull: the share of the way to the known states that a sampled frame is moved.
    """

    rows: np.ndarray
    states: np.ndarray
    changes: np.ndarray
    speed: float
    gp: LatentSpace
    bend: float
    stiffness: float
    sources: np.ndarray
    costs: np.ndarray
    jump: float = 12.0
    evidence: float = 3.0
    n_particles: int = 32
    caution: float = 4.0
    pull: float = 0.2

    @classmethod
    def fit(cls, Z: np.ndarray, clips: list[np.ndarray], stiffness: float) -> "Dynamics":
        """Learn from the training points Z (N, Q)."""
        (before, rows), steps = runs(clips, 2).T, np.zeros_like(Z)
        steps[rows] = Z[rows] - Z[before]
        speed = float(np.sqrt(np.mean(steps[rows] ** 2) / np.mean(Z**2))) if steps.any() else 1.0
        states, triples = np.hstack([Z, steps / speed]), runs(clips, 3)
        _, now, after = triples[thin(len(triples), MOST_STEPS)].T
        changes = (steps[after] - steps[now]) / speed
        bend = float(np.sqrt(np.mean(changes**2))) or 1.0
        gp = LatentSpace.fit(
            fit_kernel(states[now], changes / bend)[0], states[now], changes / bend
        )

        states, changes = states[rows], bend * gp.mean(states[rows])
        ahead = _advance(states, changes, speed)
        sources = nearest(states, ahead, min(WAYS, len(rows)))
        misses = np.sum((states[:, None] - ahead[sources]) ** 2, axis=2)
        costs = TURN * misses / (misses.mean() or 1.0)
        return cls(rows, states, changes, speed, gp, bend, stiffness, sources, costs)

    def recall(self, before: np.ndarray, now: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The known points (N, Q) that move most like these, and where the GP takes them next.

        Asked about a noisy state itself, the GP would extrapolate, and a tracker run away.
        """
        like = nearest(np.hstack([now, (now - before) / self.speed]), self.states, 1)[:, 0]
        ahead = _advance(self.states[like], self.changes[like], self.speed)
        return np.hsplit(self.states[like], 2)[0], np.hsplit(ahead, 2)[0]

    def follow(self, misfits: Iterable[np.ndarray]) -> np.ndarray:
        """The cheapest run of states (T,) for a clip, by Viterbi's algorithm.

        `misfits` gives each state's cost in each frame, as blocks (F, S) of frames.
        """
        total, every, came_from = np.zeros(len(self.rows)), np.arange(len(self.rows)), []
        for misfit in (frame for block in misfits for frame in block):
            ways = total[self.sources] + self.costs
            way, best = ways.argmin(axis=1), total.argmin()
            arrive, jump = ways[every, way], total[best] + self.jump
            came_from.append((np.where(arrive < jump, way, -1).astype(np.int8), best))
            total = np.minimum(arrive, jump) + misfit
        path = [total.argmin()]
        for way, best in came_from[:0:-1]:
            path.append(best if way[path[-1]] < 0 else self.sources[path[-1], way[path[-1]]])
        return np.array(path[::-1])

    def sample(self, state: np.ndarray, n_frames: int, rng: np.random.RandomState) -> np.ndarray:
        """A new track (n_frames, Q) that begins at `state`.

        A lone track would stray from all that the GP knows. So several set out, and at each frame
        those that are where it is sure replace those that are not. Each is also drawn a little
        towards the known states round it.
        """
        q, states = len(state) // 2, np.tile(state, (self.n_particles, 1))
        points, parents = [states[:, :q]], []
        for _ in range(n_frames - 1):
            mean, variance = self.gp.predict(states)
            chances = (variance.min() / variance) ** self.caution
            parents.append(kept := rng.choice(len(states), len(states), p=chances / chances.sum()))
            changes = rng.normal(mean[kept], np.sqrt(variance[kept, None]))
            states = _advance(states[kept], self.bend * changes, self.speed)
            known = self.states[nearest(states, self.states, min(4, len(self.states)))]
            states += self.pull * (known.mean(axis=1) - states)
            points.append(states[:, :q])
        line = [0]
        for kept in parents[::-1]:
            line.append(kept[line[-1]])
        return np.array(points)[np.arange(n_frames), line[::-1]]


def _advance(states: np.ndarray, changes: np.ndarray, speed: float) -> np.ndarray:
    """The states one frame on, given the changes in their steps."""
    points, steps = np.hsplit(states, 2)
    return np.hstack([points + speed * (steps + changes), steps + changes])
