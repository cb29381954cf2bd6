from itertools import product

import numpy as np
import pytest

from posegp.sequences import motions
from posegp.sequences.motions import Clip, Motions
from posegp.tracking.timing import choose_motions, smooth_stream


def cycles(n_clips, seed):
    """Clips that go round one figure of eight: true poses, and guesses that stray for a while."""
    rng = np.random.default_rng(seed)
    clips, t = np.repeat(np.arange(n_clips), 100), np.tile(np.arange(100), n_clips)
    phase = t * rng.uniform(0.18, 0.22, n_clips)[clips] + rng.uniform(0, 7, n_clips)[clips]
    truth = np.column_stack([np.sin(phase), np.cos(phase), np.sin(2 * phase), np.cos(3 * phase)])
    astray = (t % 25 < 4) & (t > 5)
    guesses = np.where(astray[:, None], -truth, truth) + 0.05 * rng.normal(size=truth.shape)
    return truth, guesses, clips, t


def fitted(truth, guesses, clips, t):
    def error(joints):
        return np.nanmean(np.abs(joints.reshape(truth.shape) - truth))

    joints = guesses.reshape(-1, 2, 2), truth.reshape(-1, 2, 2)
    return choose_motions(*joints, clips, t, clips % 4, error)[0]


def test_beliefs_sum_over_all_paths():
    rng = np.random.default_rng(0)
    successors, odds = np.array([[1, 2], [2, 0], [2, 1]]), rng.dirichlet([1, 1], 3)
    moves, fits, t = np.full((3, 3), Motions.jump / 3), rng.random((5, 3)), np.arange(5)
    moves[np.arange(3)[:, None], successors] += odds
    expected = np.zeros((5, 3))
    for path in product(range(3), repeat=5):
        expected[t, path] += fits[t, path].prod() * moves[path[:-1], path[1:]].prod()
    found = Motions(np.eye(3), successors, odds)._beliefs(fits)
    np.testing.assert_allclose(found, expected / expected[0].sum())


def test_it_overrules_a_guess_that_stays_wrong_and_survives_cuts(monkeypatch):
    model, (truth, guesses, _, _) = fitted(*cycles(8, 0)), cycles(3, 1)  # three clips as one
    whole = model(Clip.of(guesses))
    assert np.abs(whole - truth).mean() < 0.8 * np.abs(guesses - truth).mean()
    monkeypatch.setattr(motions, "PIECE", 70)
    np.testing.assert_allclose(model(Clip.of(guesses)), whole, atol=0.02)


def test_missing_labels_and_blank_frames_do_not_spread():
    truth, guesses, clips, t = cycles(8, 0)
    truth[::30, 0] = np.nan
    model, joints = fitted(truth, guesses, clips, t), guesses[:100].reshape(-1, 2, 2).copy()
    joints[40:43] = np.nan
    assert np.isnan(model(Clip.of(joints.reshape(-1, 4)))).any(axis=1).sum() == 3
    clip = joints, np.ones((100, 2, 1)), np.zeros((100, 1)), np.arange(100)
    blocks = smooth_stream([clip], np.zeros(2), model)
    assert np.isfinite(np.concatenate([block[0] for block in blocks])).all()


@pytest.mark.parametrize("reason", ["already right", "labels far apart", "too few frames"])
def test_it_is_left_out_where_it_cannot_help(reason):
    truth, guesses, clips, t = cycles(8, 0)
    data = {
        "already right": (truth, truth, clips, t),
        "labels far apart": (truth, guesses, clips, 5 * t),
        "too few frames": tuple(part[t < 8] for part in (truth, guesses, clips, t)),
    }
    assert fitted(*data[reason]) is None
