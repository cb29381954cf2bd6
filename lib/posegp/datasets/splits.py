"""Training and test sets that keep neighbouring frames, which are near copies, on one side."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

Split = tuple[np.ndarray, np.ndarray]


def split_by_clip(
    groups: ArrayLike, every: int = 4, offset: int | None = None, random_state: int | None = None
) -> Split:
    """Hold out one clip in `every`, and return the (train, test) rows.

    Clips are counted from 0 as they appear, or in a shuffled order if `random_state` is given.
    Those numbered `offset`, `offset + every`, ... are held out; the default is the last of each
    `every`. Running `offset` from 0 to `every - 1` tests each clip once.
    """
    clip, names = pd.factorize(np.asarray(groups))
    if len(names) < 2:
        raise ValueError("A split by clip needs two clips or more. Use split_by_chunk for one.")
    if every < 2:
        raise ValueError(f"every must be at least 2, not {every}.")
    last = min(every, len(names)) - 1
    offset = last if offset is None else offset
    if not 0 <= offset <= last:
        raise ValueError(f"offset must be from 0 to {last} for {len(names)} clips, not {offset}.")
    if random_state is not None:
        clip = check_random_state(random_state).permutation(len(names))[clip]
    held_out = clip % every == offset
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def split_by_chunk(
    n: int,
    chunk_size: int,
    n_train: int,
    n_test: int,
    random_state: int | None = 0,
    groups: ArrayLike | None = None,
) -> Split:
    """Cut n frames into chunks and draw some at random for each side, as Fergie and Galata do.

    With `groups`, no chunk crosses from one clip into the next. Frames that do not fill a chunk are
    left out. Returns the (train, test) rows, each in time order.
    """
    if min(chunk_size, n_train, n_test) < 1:
        raise ValueError("chunk_size, n_train and n_test must each be at least 1.")
    clip = np.zeros(n) if groups is None else np.asarray(groups)
    if len(clip) != n:
        raise ValueError(f"groups has {len(clip)} rows, but n is {n}.")
    edges = [0, *np.flatnonzero(clip[1:] != clip[:-1]) + 1, n]
    starts = [
        start
        for first, end in pairwise(edges)
        for start in range(first, end - chunk_size + 1, chunk_size)
    ]
    if len(starts) < n_train + n_test:
        raise ValueError(
            f"{n} frames make {len(starts)} chunks of {chunk_size}, too few for {n_train} to train "
            f"and {n_test} to test. Lower chunk_size or the counts."
        )
    chunks = check_random_state(random_state).permutation(starts)[:, None] + np.arange(chunk_size)
    return np.sort(chunks[:n_train], None), np.sort(chunks[n_train : n_train + n_test], None)
