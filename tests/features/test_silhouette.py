import cv2
import numpy as np
import pytest

from posegp.features import SilhouetteDescriptor
from posegp.features.silhouette import centre_figure


def figure(hand=(90, 20), scale=1, shift=(0, 0), shape=(140, 160)):
    mask = np.zeros(shape, np.uint8)
    for a, b, width in [((60, 30), (60, 110), 24), ((60, 55), hand, 9), ((60, 55), (25, 90), 9)]:
        ends = (tuple(int(v) for v in np.multiply(p, scale) + shift) for p in (a, b))
        cv2.line(mask, *ends, 1, width * scale)
    return mask


def distance(a, b):
    first, second = (SilhouetteDescriptor().transform(mask[None]) for mask in (a, b))
    return np.linalg.norm(first - second)


def test_pose_matters_more_than_position_scale_or_damage():
    pose = distance(figure(), figure(hand=(105, 45)))
    holed = figure()
    holed[60:100:9, 55:66:5] = 0
    holed[5, 150] = holed[130, 3] = 1
    assert distance(figure(), figure(shift=(31, 7))) < 1e-3 * pose
    assert distance(figure(), holed) < 1e-3 * pose
    assert distance(figure(), figure(scale=5, shape=(700, 600))) < 0.2 * pose


@pytest.mark.parametrize("scale", [1, 3, 6])
def test_the_window_maps_back_to_the_mask(scale):
    mask = figure(scale=scale, shape=(800, 700)) > 0
    window, (x, y, size) = centre_figure(mask)
    centroid = np.average(np.indices(window.shape).reshape(2, -1), axis=1, weights=window.ravel())
    np.testing.assert_allclose((y, x) + size * centroid, np.argwhere(mask).mean(0), atol=0.1 * size)
    np.testing.assert_allclose(window.sum() / 255 * size**2, mask.sum(), rtol=0.02)


def test_bool_and_byte_masks_agree():
    assert distance(figure() > 0, figure()) == distance(figure() * 255, figure()) == 0


def test_extreme_masks_work():
    masks = np.zeros((3, 20, 20), bool)
    masks[0, 3, 4] = masks[1] = masks[2, ::2, ::2] = True
    assert np.isfinite(SilhouetteDescriptor().fit_transform(masks)).all()


def test_an_empty_mask_is_named():
    masks = np.ones((80, 9, 9), bool)
    masks[71] = False
    with pytest.raises(ValueError, match="frame 71"):
        SilhouetteDescriptor().fit_transform(masks)
