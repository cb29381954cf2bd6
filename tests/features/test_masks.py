import cv2
import numpy as np
import pytest
from scipy.io import loadmat

from posegp.datasets import read_video
from posegp.features.masks import (
    DAMAGE_KINDS,
    crop_upper_body,
    damage_masks,
    overlap,
    subtract_background,
)


def standing(n=4):
    masks = np.zeros((n, 140, 60), bool)
    masks[:, 30:131, 22:38] = True
    return masks


def test_the_crop_is_at_the_hips_even_with_an_arm_raised():
    masks = standing()
    masks[:, 5:50, 38:42] = True
    cropped = crop_upper_body(masks)
    assert np.array_equal(cropped[:, :77], masks[:, :77])
    assert not cropped[:, 78:].any()


def test_a_frame_that_has_lost_its_legs_keeps_its_trunk():
    masks = standing(6)
    masks[3, 75:] = False
    assert np.array_equal(crop_upper_body(masks)[3], masks[3])


@pytest.mark.parametrize("kind", DAMAGE_KINDS)
@pytest.mark.parametrize("level", [0, 0.1, 0.4])
def test_damage_changes_the_stated_share_of_the_figure(kind, level):
    masks = standing()
    damaged = damage_masks(masks, kind, level, random_state=0)
    np.testing.assert_allclose(overlap(masks, damaged), 1 - level, atol=0.01)
    assert np.array_equal(damaged, damage_masks(masks, kind, level, random_state=0))
    assert np.array_equal(masks, standing())


def test_a_missing_part_is_one_piece_and_holes_are_many():
    def pieces(kind):
        lost = standing(1) & ~damage_masks(standing(1), kind, 0.1, random_state=0)
        return cv2.connectedComponents(lost[0].view(np.uint8))[0] - 1

    assert pieces("missing") == 1
    assert pieces("holes") > 5


def test_impossible_damage_is_refused():
    with pytest.raises(ValueError, match="kind must be one of"):
        damage_masks(standing(), "fog", 0.1)
    with pytest.raises(ValueError, match="level must be"):
        damage_masks(standing(), "holes", 1)


def film(lefts):
    rng = np.random.default_rng(0)
    scene = rng.integers(60, 120, (60, 120, 3))
    frames = (scene + rng.normal(0, 2, (len(lefts), 60, 120, 3))).astype(np.uint8)
    masks = np.zeros(frames.shape[:3], bool)
    for mask, left in zip(masks, lefts, strict=True):
        mask[10:50, left : left + 12] = True
    frames[masks] = (220, 40, 180)
    return frames, masks


def test_a_passer_by_is_found_from_the_first_frame():
    frames, masks = film(range(4, 104, 3))
    assert overlap(subtract_background(frames), masks).min() > 0.95


def test_a_person_who_stands_still_is_found_against_the_empty_scene():
    frames, masks = film([50] * 5 + [500] * 10)
    found = subtract_background(frames, background=frames[5:])
    assert overlap(found[:5], masks[:5]).min() > 0.95
    assert not found[5:].any()
    with pytest.raises(ValueError, match="background must be uint8 images"):
        subtract_background(frames, background=frames[5])


@pytest.mark.parametrize("clip", ["ido_walk", "lyova_walk"])
def test_masks_from_real_video_match_the_published_ones(real_data, clip):
    frames = np.stack(list(read_video(real_data / "weizmann" / f"{clip}.avi")))
    published = loadmat(real_data / "weizmann" / "mask.mat", simplify_cells=True)["original_masks"]
    assert overlap(subtract_background(frames), published[clip].transpose(2, 0, 1)).mean() > 0.7
