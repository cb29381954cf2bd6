"""The zip file around a model: `model.json`, and `arrays/0.npy`, `arrays/1.npy` and so on."""

import json
import math
import os
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from sklearn.base import BaseEstimator

from posegp import __version__
from posegp._files import atomic_path
from posegp.storage.tree import PLAIN_KINDS, Encoder, decode

FORMAT = "posegp-model"
FORMAT_VERSION = 3
MAX_BYTES = 16 * 2**30  # of a whole model, unpacked
MAX_JSON_BYTES = 32 * 2**20
MAX_EXPANSION = 20  # `save` does not compress, so a file that swells this much is not a model


def save(model: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a model to one file. If that fails, an earlier file at `path` is left as it was."""
    if not isinstance(model, BaseEstimator):
        raise ValueError(f"save(model, path) expected a model, but got a {type(model).__name__}.")
    encoder = Encoder()
    header = {"format": FORMAT, "version": FORMAT_VERSION, "posegp": __version__}
    text = json.dumps(header | {"model": encoder.encode(model)}, allow_nan=False)
    size = len(text) + sum(array.nbytes + 1024 for array in encoder.arrays)
    if size > MAX_BYTES or len(text) > MAX_JSON_BYTES:
        raise ValueError(f"The model takes {size:,} bytes, past a model file's limits.")
    with atomic_path(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), text)  # undated: one model, one checksum
        for number, array in enumerate(encoder.arrays):
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, version=(1, 0), allow_pickle=False)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model written by `save`. Nothing in the file is run."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _check_sizes(archive, os.fstat(file.fileno()).st_size)
                return _read(archive)
        except zipfile.BadZipFile:
            reason = "it is cut short, damaged or not a posegp model. Copy or train it again"
        except ValueError as error:
            reason = str(error).partition("\n")[0].rstrip(".")
        except MemoryError:
            raise
        except Exception as error:  # zipfile, json and NumPy report damage in many ways
            reason = f"it is damaged or not a posegp model ({type(error).__name__})"
    raise ValueError(f"Cannot load {path}: {reason}.")


def _check_sizes(archive: zipfile.ZipFile, packed: int) -> None:
    if "model.json" not in archive.namelist():
        raise ValueError("it is not a posegp model, as it holds no model.json")
    # zipfile unpacks other methods without regard to the size that an entry declares.
    if {e.compress_type for e in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError("it is not a posegp model, as it uses another kind of compression")
    for size, limit in (
        (
            sum(e.file_size for e in archive.infolist()),
            min(MAX_BYTES, MAX_EXPANSION * packed + 2**24),
        ),
        (archive.getinfo("model.json").file_size, MAX_JSON_BYTES),
    ):
        if size > limit:
            raise ValueError(f"it would unpack to {size:,} bytes, past the limit of {limit:,}")


def _read(archive: zipfile.ZipFile) -> BaseEstimator:
    with archive.open("model.json") as file:
        document = json.loads(file.read(MAX_JSON_BYTES))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("it is not a posegp model")
    if document["version"] > FORMAT_VERSION:
        raise ValueError(
            f"its format version, {document['version']}, is newer than this posegp's "
            f"{FORMAT_VERSION}. Upgrade posegp"
        )
    arrays = []
    for number in range(sum(name.endswith(".npy") for name in archive.namelist())):
        entry = archive.getinfo(f"arrays/{number}.npy")
        with archive.open(entry) as file:
            arrays.append(_read_array(file, entry.file_size))
    model = decode(document["model"], arrays, document["version"])
    if not isinstance(model, BaseEstimator):
        raise ValueError("it holds no model")
    return model


def _read_array(file: IO[bytes], size: int) -> np.ndarray:
    """Read a .npy entry, once its header is seen to describe exactly the bytes that follow."""
    if np.lib.format.read_magic(file) != (1, 0):
        raise ValueError("an array in it is damaged")
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.kind not in PLAIN_KINDS or file.tell() + math.prod(shape) * dtype.itemsize != size:
        raise ValueError("an array in it is damaged or holds pickled objects")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)
