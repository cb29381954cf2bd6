import cv2
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from posegp.features import HMAX, SiftGrid


def textures(n, shape=(96, 128), seed=0):
    coarse = np.random.default_rng(seed).integers(0, 256, (n, 12, 16), dtype=np.uint8)
    return np.stack([cv2.resize(c, shape[::-1], interpolation=cv2.INTER_CUBIC) for c in coarse])


def test_sift_agrees_with_opencv():
    frames = textures(2)
    grid = SiftGrid(blur=np.sqrt(1.6**2 - 0.5**2), contrast=0).fit(frames)
    points = [cv2.KeyPoint(float(x), float(y), grid.cell / 1.5, 0) for x, y in grid.centres_]
    for frame, ours in zip(frames, grid.transform(frames), strict=True):
        theirs = cv2.SIFT.create().compute(frame, points)[1]
        np.testing.assert_allclose(512 * ours.reshape(-1, 128), theirs, atol=1)  # it rounds


def test_sift_fades_on_a_noisy_blank_wall():
    wall = np.random.default_rng(0).normal(128, 1, (1, 96, 128)).round().astype(np.uint8)
    lengths = [
        np.linalg.norm(SiftGrid(contrast=contrast).fit_transform(wall).reshape(-1, 128), axis=1)
        for contrast in (0, 1)
    ]
    np.testing.assert_allclose(lengths[0], 1, atol=1e-5)
    assert lengths[1].max() < 0.2


def test_centres_are_in_the_frames_pixels():
    small, large = SiftGrid().fit(textures(1)), SiftGrid().fit(textures(1, (480, 640)))
    np.testing.assert_allclose(large.centres_ + 0.5, 5 * (small.centres_ + 0.5))


@pytest.mark.parametrize("model", [SiftGrid(), HMAX(n_patches=16)], ids=["sift", "hmax"])
class TestEitherFeature:
    def test_any_pixel_format_gives_the_same(self, model):
        frames = textures(2)
        fitted = clone(model).fit(frames)
        for same in (
            frames / 255,
            frames.astype(float),
            frames.astype(np.uint16) * 257,
            frames[..., None],
            frames[..., None].repeat(3, axis=3),
            frames[..., None].repeat(4, axis=3),
            frames.repeat(2, axis=1).repeat(2, axis=2),
            list(frames),
        ):
            np.testing.assert_array_equal(fitted.transform(same), fitted.transform(frames))

    @pytest.mark.parametrize("shape", [(1, 5), (9, 7), (30, 3000), (333, 211)])
    def test_any_size_and_blank_frames(self, model, shape):
        frames = np.stack([textures(1, shape)[0], np.zeros(shape, np.uint8)])
        features = clone(model).fit_transform(frames)
        assert features.dtype == np.float32
        assert np.isfinite(features).all()

    def test_blocks_and_jobs_change_nothing(self, model):
        frames = textures(70, (24, 24))
        fitted = clone(model).set_params(n_jobs=2).fit(frames)
        np.testing.assert_allclose(
            fitted.transform(frames)[[0, 69]], fitted.transform(frames[[0, 69]]), atol=1e-5
        )

    @pytest.mark.parametrize(
        ("frames", "advice"),
        [
            (np.zeros((9, 9)), r"frame\[None\]"),
            (np.zeros((9, 9, 3)), r"frame\[None\]"),
            (np.zeros((0, 9, 9)), "shape"),
            ([np.zeros((9, 9)), np.zeros((8, 9))], "differ in size"),
            ([np.zeros((9, 9)), np.full((9, 9), np.nan)], "row 1"),
        ],
    )
    def test_bad_frames_are_named(self, model, frames, advice):
        with pytest.raises(ValueError, match=advice):
            clone(model).fit(frames)

    def test_bad_use_is_named(self, model):
        with pytest.raises(NotFittedError):
            model.transform(textures(1))
        with pytest.raises(ValueError, match="resolution"):
            clone(model).set_params(resolution=4).fit(textures(1))
