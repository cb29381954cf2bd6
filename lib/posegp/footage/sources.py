"""Find the clips behind the paths that a user gives, and keep outputs away from them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from posegp.datasets import images, video
from posegp.datasets.images import files_in
from posegp.datasets.labels import fold

PathLike = str | os.PathLike[str]


def find_clips(sources: PathLike | Iterable[PathLike]) -> dict[str, Path]:
    """Each clip's path by its name, sorted by name.

    A source is a video, a folder of images, or a folder of either. A clip is named after its file,
    without the extension, or after its folder.
    """
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    found: dict[str, Path] = {}
    for path in (clip for source in sources for clip in _expand(Path(source))):
        earlier = found.setdefault(fold(_name(path)), path)
        if not earlier.samefile(path):
            raise ValueError(f"{earlier} and {path} have the same clip name. Rename one of them.")
    if not found:
        raise ValueError("Give at least one video or folder of images.")
    return {_name(found[key]): found[key] for key in sorted(found, key=images.natural_key)}


def frame_numbers(path: PathLike) -> list[int] | None:
    """Each image's place in the footage, rising, in the order that `read_video` gives them.

    Where the names differ only in one number, as `img0000.png` and `img0010.png` do, that is the
    place. Other images count from 0. A video gives None.
    """
    if (files := video.image_files(Path(path))) is None:
        return None
    pieces = [re.split(r"([0-9]+)", file.stem.casefold()) for file in files]
    if len({len(name) for name in pieces}) == 1:
        varying = [column for column in zip(*pieces, strict=True) if len(set(column)) > 1]
        if len(varying) == 1 and all(re.fullmatch(r"[0-9]{1,9}", piece) for piece in varying[0]):
            numbers = [int(piece) for piece in varying[0]]
            if numbers == sorted(set(numbers)):
                return numbers
    return list(range(len(files)))


def _name(path: Path) -> str:
    name = Path(os.path.abspath(path)).name if path.is_dir() else path.stem
    return name.encode(errors="replace").decode()  # a file's name need not be valid Unicode


def _expand(path: Path) -> list[Path]:
    if not path.is_dir():
        video.image_files(path)  # refuses a path that does not exist
        return [path]
    videos, stills = files_in(path, video.SUFFIXES), files_in(path, images.SUFFIXES)
    if len(stills) > len(videos):  # the fewer kind is taken for strays, such as thumbnails
        return [path]
    clips = videos or [
        folder
        for folder in path.iterdir()
        if folder.is_dir() and not folder.name.startswith(".") and files_in(folder, images.SUFFIXES)
    ]
    if not clips:
        raise ValueError(f"{path} holds no videos, images or folders of images.")
    return clips


def check_outputs(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse, before any long work, an output that is an input or that cannot be written."""
    taken = [Path(path).resolve() for path in inputs]
    for output in outputs:
        path = Path(output).resolve()
        for other in taken:
            is_frame = path.parent == other and path.suffix.lower() in images.SUFFIXES
            linked = path.exists() and other.exists() and path.samefile(other)
            if path == other or is_frame or linked:
                raise ValueError(f"{output} is also an input or another output. Choose a new name.")
        if path.exists() and not path.is_file():
            raise ValueError(f"{output} is a folder or a device. Give the name of a file to write.")
        folder = next(parent for parent in path.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise PermissionError(f"Cannot write {output}: {folder} is not a writable folder.")
        taken.append(path)
