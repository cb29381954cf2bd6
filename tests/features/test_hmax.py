import cv2
import numpy as np
from scipy import ndimage

from posegp.features import HMAX
from posegp.features.hmax import DARK, gabor


def plain_hmax(image, patches, sharpness):
    """The model as the paper states it, one filter, pool and window at a time."""
    s1 = np.empty((16, 4, *image.shape))
    for i, size in enumerate(range(7, 39, 2)):
        energy = size**2 * ndimage.uniform_filter(image**2 + DARK**2, size, mode="mirror")
        for j, angle in enumerate((0, 45, 90, 135)):
            response = ndimage.correlate(image, gabor(size, angle), mode="mirror")
            s1[i, j] = np.abs(response) / np.sqrt(energy)
    c1 = []
    for band, pool in enumerate(range(8, 24, 2)):
        pair = s1[2 * band : 2 * band + 2]
        tops, lefts = (range(0, n - pool + 1, pool // 2) for n in image.shape)
        rows = [
            [pair[..., y : y + pool, x : x + pool].max(axis=(0, 2, 3)) for x in lefts] for y in tops
        ]
        c1.append(np.array(rows))
    c2 = []
    for patch in (patch for group in patches for patch in group):
        side = len(patch)
        c2.append(
            max(
                np.exp(-sharpness * np.mean((maps[y : y + side, x : x + side] - patch) ** 2))
                for maps in c1
                for y in range(maps.shape[0] - side + 1)
                for x in range(maps.shape[1] - side + 1)
            )
        )
    return s1, c1, np.array(c2)


def scenes(n, seed=0):
    coarse = np.random.default_rng(seed).integers(0, 256, (n, 16, 20), dtype=np.uint8)
    return np.stack([cv2.resize(c, (101, 80)) for c in coarse])


def test_every_layer_agrees_with_the_plain_version():
    model = HMAX(n_patches=14).fit(scenes(3))
    frame = scenes(1, seed=1)[0]
    s1, c1, c2 = plain_hmax(frame / 255, model.patches_, model.sharpness_)
    layers = model.layers(frame)
    np.testing.assert_allclose(layers.s1, s1, atol=1e-5)
    for ours, plain in zip(layers.c1, c1, strict=True):
        np.testing.assert_allclose(ours, plain, atol=1e-5)
    np.testing.assert_allclose(layers.c2, c2, atol=1e-4)
    np.testing.assert_allclose(model.transform(frame[None])[0], c2, atol=1e-4)


def test_filters_are_opencvs_gabors_on_a_disc():
    ours = gabor(11, 45)
    sigma = 0.0036 * 11**2 + 0.35 * 11 + 0.18
    theirs = cv2.getGaborKernel((11, 11), sigma, np.pi / 4, sigma / 0.8, 0.3, psi=0)
    assert np.corrcoef(ours[ours != 0], theirs[ours != 0])[0, 1] > 1 - 1e-9
    np.testing.assert_allclose([ours.sum(), (ours**2).sum()], [0, 1], atol=1e-12)


def test_patches_match_their_own_frame_perfectly():
    frames = scenes(2)
    own, other = HMAX(n_patches=8).fit(frames[:1]).transform(frames)
    np.testing.assert_allclose(own, 1, atol=1e-4)
    assert other.max() < 0.95


def test_features_ignore_where_a_shape_is():
    frames = np.full((3, 80, 160), 60, np.uint8)
    cv2.circle(frames[0], (60, 40), 15, 220, 4)
    cv2.circle(frames[1], (100, 40), 15, 220, 4)
    cv2.line(frames[2], (45, 25), (75, 55), 220, 4)
    here, there, other = HMAX(n_patches=64).fit(frames[:1]).transform(frames)
    assert np.abs(here - there).mean() < 0.2 * np.abs(here - other).mean()
