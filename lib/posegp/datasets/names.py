"""What the names of image files say about their order, their clip and their frame number."""

import re
from pathlib import PureWindowsPath

# Labelling tools rename what they are given, with a hash or a UUID before or after the name.
_HEX = r"[0-9a-f]{8,}(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?"
_HASHED = (rf"^({_HEX})[-_.]", rf"(?:_[a-z]{{3,4}}\.rf\.|[-_.])({_HEX})(?=\.\w+$)")


def natural_key(name: str) -> tuple[list[str | int], str]:
    """A sorting key that puts `2.png` before `10.png` and ignores letter case."""
    pieces = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], name


def without_hashes(names: list[str]) -> list[str]:
    """File names without the hash that each one starts or ends with.

    Hashes all differ, and some hold letters: a date or a long frame number is not one.
    """
    for pattern in _HASHED:
        found = {name: match for name in names if (match := re.search(pattern, name, re.I))}
        hashes = {match[1] for match in found.values()}
        lettered = sum(bool(re.search("[0-9][a-f]|[a-f].*[a-f]", text, re.I)) for text in hashes)
        if len(hashes) == len(found) and 2 * lettered >= len(found):
            bare = {n: n[: m.start()] + n[m.end() :] for n, m in found.items()}
            names = [bare.get(name, name) for name in names]
    return names


def has_hash(name: str) -> bool:
    """Whether a file's name holds a hash."""
    words = re.split(r"[\W_]", name.lower())
    return any(re.fullmatch(r"(?=.*[0-9][a-f])[0-9a-f]{8,}", word) for word in words)


def numbers_in(names: list[str]) -> list[int] | None:
    """The rising number that alone tells these file names apart, if there is one."""
    stems = [PureWindowsPath(name).stem.casefold() for name in without_hashes(names)]
    pieces = [re.split(r"([0-9]+)", stem) for stem in stems]
    if len({len(name) for name in pieces}) > 1:
        return None
    varying = [column for column in zip(*pieces, strict=True) if len(set(column)) > 1]
    if len(varying) != 1 or not all(re.fullmatch(r"0*[0-9]{1,9}", x) for x in varying[0]):
        return None
    numbers = [int(piece) for piece in varying[0]]
    return numbers if numbers == sorted(set(numbers)) else None


def split_frame_name(name: str) -> tuple[str, int | None]:
    """What comes before the frame number in an image's name, and that number.

    `walk_frame_010.png` gives ("walk", 10). An extracting tool's own word names no clip, so
    `img010.png` and `out010.png` give ("", 10). A name with no number at its end gives ("", None).
    """
    word = r"(?:(?<![^\W_])(?:frame|image|img|f(?=[0-9]))|^(?:im|out|output|scene)(?=[0-9]))?"
    stem = PureWindowsPath(name).stem
    match = re.fullmatch(rf"(.*?)[\s_.-]*{word}[\s_.-]*(?<![0-9])0*([0-9]{{1,9}})", stem, re.I)
    return (match[1], int(match[2])) if match else ("", None)
