import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from posegp.datasets import split_by_chunk, split_by_clip


@given(st.lists(st.integers(1, 5), min_size=4, max_size=12), st.none() | st.integers(0, 99))
def test_offsets_hold_out_each_clip_once_and_whole(lengths, seed):
    groups = np.repeat([f"clip {i}" for i in range(len(lengths))], lengths)
    splits = [split_by_clip(groups, 4, offset, seed) for offset in range(4)]
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(groups)))
    for train, test in splits:
        assert len(train) + len(test) == len(groups)
        assert not set(groups[train]) & set(groups[test])


def test_chunks_of_the_paper():
    train, test = split_by_chunk(5910, 400, 10, 4, random_state=1)
    assert (len(train), len(test)) == (4000, 1600)
    assert not set(train // 400) & set(test // 400)
    assert (np.diff(train) > 0).all()
    assert set(test) != set(split_by_chunk(5910, 400, 10, 4, random_state=2)[1])


def test_chunks_stay_inside_clips():
    train, test = split_by_chunk(12, 4, 1, 1, groups=[0] * 7 + [1] * 5)
    assert sorted([train.tolist(), test.tolist()]) == [[0, 1, 2, 3], [7, 8, 9, 10]]


def test_impossible_splits_say_what_to_do():
    with pytest.raises(ValueError, match="split_by_chunk"):
        split_by_clip(["one"] * 9)
    with pytest.raises(ValueError, match="2 chunks of 4, too few"):
        split_by_chunk(10, 4, 2, 1)
