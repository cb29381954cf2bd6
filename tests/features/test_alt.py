import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from posegp.features.alt import AltMoments


def blobs(n=4, seed=0, shape=(30, 40)):
    masks = np.random.default_rng(seed).random((n, *shape)) < 0.3
    masks[:, :12, 25:] = False
    return masks


def test_moments_are_means_over_the_foreground_in_the_papers_order():
    masks = blobs(300)  # more than one block
    expected = []
    for mask in masks:
        u, v = ((axis - axis.mean()) / axis.std() for axis in np.nonzero(mask))
        orders = ["11", "03", "12", "21", "30", "04", "13", "22", "31", "40"]
        expected.append([np.mean(u ** int(p) * v ** int(q)) for p, q in orders])
    np.testing.assert_allclose(AltMoments().fit_transform(masks), expected, atol=1e-12)


@pytest.mark.parametrize(
    "save",
    [
        lambda m: m.astype(np.uint8),
        lambda m: m.astype(np.uint8) * 255,
        lambda m: m.astype(np.float32),
        lambda m: np.where(m, 250, 4).astype(np.uint8),
        lambda m: np.stack([m * np.uint8(255)] * 3, axis=-1),
        list,
    ],
)
def test_every_way_of_saving_a_mask_gives_the_same_moments(save):
    masks = blobs()
    assert np.array_equal(AltMoments().transform(save(masks)), AltMoments().transform(masks))


@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 4), st.integers(1, 4))
def test_position_and_stretch_do_not_matter(top, left, tall, wide):
    masks = blobs(1)
    moved = np.pad(masks.repeat(tall, 1).repeat(wide, 2), [(0, 0), (top, 3), (left, 0)])
    alt = AltMoments()
    np.testing.assert_allclose(alt.transform(moved), alt.transform(masks), atol=0.01)


def test_a_line_and_a_dot_give_finite_moments():
    masks = np.zeros((2, 9, 9), bool)
    masks[0, 4] = masks[1, 2, 7] = True
    moments = AltMoments().transform(masks)
    assert moments[0, 5] == pytest.approx(1.77)
    assert not moments[1].any()


def test_bad_masks_are_named():
    masks = blobs(400).astype(float)
    masks[371] = 0
    with pytest.raises(ValueError, match="empty mask in frame 371"):
        AltMoments().transform(masks)
    masks[200, 3, 3] = np.nan
    with pytest.raises(ValueError, match="NaN or infinity in row 200"):
        AltMoments().transform(masks)
    with pytest.raises(ValueError, match=r"frame\[None\]"):
        AltMoments().transform(masks[0])
