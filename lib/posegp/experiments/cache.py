"""Image features kept on disk, keyed by the frames, the settings and the code that made them."""

import hashlib
import inspect
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pooch
from sklearn.base import clone

from posegp._files import atomic_path
from posegp.datasets.downloads import data_folder


def cache_folder() -> Path:
    """The folder named by POSEGP_CACHE, or else one in the user's cache. It is safe to delete."""
    return Path(os.environ.get("POSEGP_CACHE") or pooch.os_cache("posegp-features")).expanduser()


def _key(transformer: Any, train: np.ndarray, test: np.ndarray) -> str:
    digest = hashlib.sha256(repr(sorted(transformer.get_params().items())).encode())
    digest.update(type(transformer).__qualname__.encode())
    for source in sorted(Path(inspect.getfile(type(transformer))).parent.glob("*.py")):
        digest.update(source.read_bytes())
    for frames in (train, test):
        digest.update(f"{frames.shape}{frames.dtype}".encode())
        digest.update(np.ascontiguousarray(frames).data)
    return digest.hexdigest()[:32]


def cached_features(
    transformer: Any, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Features of both sets of frames, from a copy of `transformer` fitted on `train` alone.

    The cache only saves time. A damaged entry is made again, and nothing is kept if the folder
    cannot be written or lies inside the data folder.
    """
    path = cache_folder() / f"{_key(transformer, train, test)}.npy"
    try:
        features = np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        fitted = clone(transformer).fit(train)
        features = np.concatenate([fitted.transform(train), fitted.transform(test)])
        if not path.resolve().is_relative_to(data_folder().resolve()):
            with suppress(OSError), atomic_path(path) as partial:
                np.save(partial, features)
    return features[: len(train)], features[len(train) :]
