"""Which names an output may have, and which files it may replace."""

import csv
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from posegp.datasets.decoding import open_stream
from posegp.footage.sources import PathLike
from posegp.footage.tables import is_untouched

COMMENT = "Drawn by posegp"  # in the metadata of our pictures and videos


def _is_model(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive, archive.open("model.json") as file:
        return b'"posegp-model"' in file.read(100)


def _is_overlay(path: Path) -> bool:
    with open_stream(path) as stream:
        return stream.container.metadata.get("comment") == COMMENT


def _is_picture(path: Path) -> bool:
    with Image.open(path, formats=["PNG"]) as image:
        return image.info.get("Comment") == COMMENT


_KINDS: dict[str, tuple[tuple[str, ...], Callable[[Path], bool]]] = {
    "model": ((".posegp", ""), _is_model),
    "table of predictions": ((".csv", ""), is_untouched),
    "overlay": ((".mp4",), _is_overlay),
    "picture": ((".png",), _is_picture),
}


def check_replaceable(output: PathLike, kind: str, force: bool) -> None:
    """Refuse a wrong extension, and without `force` a file that we could not simply make again."""
    path, (suffixes, is_ours) = Path(output), _KINDS[kind]
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {path}: give the {kind} a name ending {suffixes[0]}.")
    if force or not path.exists() or not path.stat().st_size:
        return
    with suppress(OSError, ValueError, KeyError, csv.Error, zipfile.BadZipFile):
        if is_ours(path):
            return
    raise FileExistsError(
        f"{path} is not posegp's own {kind}, or has been edited. Choose another name, or replace "
        "it with --force."
    )
