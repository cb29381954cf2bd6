from unittest.mock import patch

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates
from sklearn.gaussian_process.kernels import RBF

from posegp.features.cells import patches
from posegp.sequences.calibration import calibrate
from posegp.tracking import copies
from posegp.tracking.copies import altered_copy
from posegp.tracking.sparse import JITTER, fit_sparse, relevant_directions
from posegp.tracking.spread import ErrorModel
from posegp.tracking.timing import choose_smoothing, smooth_stream
from posegp.tracking.views import cut, turning


def spot(shape, centre, width):
    y, x = np.indices(shape)
    bell = np.exp(-((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / (2 * width**2))
    return (200 * bell).astype(np.uint8)


def centroid(image):
    moments = cv2.moments(image)
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


def test_each_folds_gp_is_the_closed_form_without_that_fold():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 4)).astype(np.float32)
    Y, fold = np.sin(X[:, :2]).astype(float), np.arange(90) % 3
    Y[::4, 1] = np.nan
    (gp,) = fit_sparse(X, [Y], fold, 25, 0.7, 0.05, rng)
    kernel, points = RBF(gp.kernel.length_scale), gp.points + gp.centre
    k, prior = kernel(X, points), kernel(points) + JITTER * np.eye(25)
    for column, y in enumerate(Y.T):
        for f in range(4):
            seen = (fold != f) & np.isfinite(y)
            k, mean = k - k[seen].mean(axis=0), y[seen].mean()
            w = np.linalg.solve(k[seen].T @ k[seen] + 0.05 * prior, k[seen].T @ (y[seen] - mean))
            ours = gp.predict(X, np.full(90, f) if f < 3 else None)[0][:, column]
            np.testing.assert_allclose(ours, k @ w + mean, atol=1e-3)


def test_a_folds_labels_do_not_reach_its_own_predictions():
    X = np.random.default_rng(0).normal(size=(90, 4)).astype(np.float32)
    fold = np.arange(90) % 3
    X[fold == 0] += 3  # another person
    first, second = (
        fit_sparse(X, [Y], fold, 25, 0.7, 0.05, np.random.default_rng(0))[0].predict(X, fold)[0]
        for Y in (X[:, :1], X[:, :1] + 5 * (fold == 0)[:, None])
    )
    np.testing.assert_allclose(first[fold == 0], second[fold == 0], atol=1e-3)


def test_relevant_directions_find_the_mixture_that_matters():
    rng = np.random.default_rng(0)
    X, direction = rng.normal(size=(600, 20)).astype(np.float32), np.repeat([0.5, 0], [4, 16])
    fold = np.arange(600) % 2
    (gp,) = fit_sparse(X, [np.tanh(X @ direction)[:, None]], fold, 300, 1.0, 0.03, rng)
    maps = relevant_directions(gp, X, fold, 5, rng)
    assert len(maps) == 3  # without each fold, and with both
    for directions in maps:
        lengths = np.linalg.norm(directions, axis=0)
        assert abs(directions[:, 0] @ direction) > 0.98 * lengths[0]
        assert lengths[1] < 0.3 * lengths[0]


@given(st.floats(0.4, 7), st.floats(-3, 3), st.floats(0.7, 1.4), st.floats(-3, 3))
def test_a_window_knows_its_place_in_the_frame(scale, offset, stretch, angle):
    centre = np.array([151.3, 120.6])
    frame = spot((241, 333), centre, 2 + 2 * scale)
    sides = scale * np.diag([60 * stretch, 50]) @ turning(angle)
    window, place = cut(frame, centre + offset, sides, (50, 60))
    found = np.r_[centroid(window), 1] @ place * (333, 241) - 0.5
    np.testing.assert_allclose(found, centre, atol=0.1 + 0.05 * scale)


@given(st.integers(0, 1000), st.booleans())
def test_a_copys_joints_move_with_its_picture(seed, silhouette):
    joints = np.array([[25.0, 44.0], [np.nan, np.nan]])
    rng = np.random.default_rng(seed)
    with patch.object(copies, "DAMAGED", 0):  # a bite would move the spot's middle
        copy, moved, _ = altered_copy(spot((80, 64), joints[0], 2.2), joints, silhouette, rng)
    np.testing.assert_allclose(moved[0], centroid(copy), atol=0.8)
    assert np.isnan(moved[1]).all()


def test_patches_are_bilinear_samples():
    rng = np.random.default_rng(0)
    maps, shares = rng.random((2, 7, 9, 1), np.float32), rng.uniform(-0.2, 1.2, (6, 2))
    for found, (x, y) in zip(patches(maps, np.ones(6, int), shares, 5), shares, strict=True):
        where = np.mgrid[-2:3, -2:3] + np.array([7 * y - 0.5, 9 * x - 0.5])[:, None, None]
        expected = map_coordinates(maps[1, ..., 0], where, order=1, mode="nearest")
        np.testing.assert_allclose(found, expected.ravel(), atol=1e-6)


def test_spreads_recover_a_known_law():
    rng = np.random.default_rng(0)
    cues = np.exp(rng.normal(size=(4000, 2, 2)))
    true = np.sqrt(cues[..., :1]) * [[1, 2], [10, 10]]
    errors = true * rng.normal(size=true.shape)
    errors[::3, 0] = np.nan
    relative = ErrorModel.fit(cues, errors)(cues)
    assert np.median(np.abs(np.log(relative * calibrate(errors / relative) / true))) < 0.1


@pytest.mark.parametrize("count", [2, 5, 8, 9, 10, 40])
def test_calibrated_intervals_cover_from_few_errors_or_many(count):
    errors = np.random.default_rng(0).normal(size=(count + 1, 20_000))
    assert 0.89 < np.mean(np.abs(errors[-1]) < 1.645 * calibrate(errors[:-1])) < 0.94


def test_time_is_counted_in_video_frames():
    rng = np.random.default_rng(0)
    truth = np.sin(np.arange(200) / 15)[:, None, None] * np.ones(2)
    noisy, ones = truth + rng.normal(0, 0.2, truth.shape), np.ones((200, 1, 1))
    dense, sparse = (
        choose_smoothing(noisy, ones, truth, np.zeros(200), step * np.arange(200))
        for step in (1, 50)
    )
    assert np.abs(dense[1] - truth).mean() < 0.5 * np.abs(noisy - truth).mean()
    assert sparse[0] == 0


@pytest.mark.parametrize("size", [1, 20, 64, 150])
def test_smoothing_in_blocks_is_smoothing_the_whole(size):
    joints, relative = np.random.default_rng(0).random((2, 201, 1, 2))
    clip = joints, relative + 0.5, np.zeros((201, 4)), np.r_[:90, 95:206]
    blocks = ([part[i : i + size] for part in clip] for i in range(0, 201, size))
    streamed, whole = (
        np.concatenate([block[0] for block in smooth_stream(source, np.array([3.0]))])
        for source in (blocks, [clip])
    )
    np.testing.assert_allclose(streamed, whole, atol=1e-4)
    assert whole.std() < 0.6 * joints.std()
