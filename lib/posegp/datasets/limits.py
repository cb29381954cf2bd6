"""The largest inputs that the readers accept. Each lies far above real use."""

import os
from pathlib import Path

MAX_PIXELS = 64_000_000  # in one frame; 8K video has 33 million
MAX_JOINTS = 2_000  # joints or markers in one file
MAX_DEPTH = 200  # joints on the way from a skeleton's root to a tip
MAX_POSITIONS = 50_000_000  # frames times joints in one file
MAX_COLUMNS = 20_000  # in a joints table
MAX_COORDINATE = 1e9  # the size of a labelled x, y or z
MAX_TEXT_BYTES = 256 * 2**20  # of a joints, BVH, ASF or AMC file


def check_limit(source: object, amount: int, limit: int, what: str) -> None:
    """Refuse `amount` of `what` if it is past `limit`."""
    if amount > limit:
        raise ValueError(f"{source} has {amount:,} {what}, past the limit of {limit:,}.")


def check_motion_size(source: object, n_frames: int, n_joints: int) -> None:
    """Refuse a table of positions before it is allocated."""
    check_limit(source, n_joints, MAX_JOINTS, "joints")
    check_limit(source, n_frames * n_joints, MAX_POSITIONS, "positions (frames times joints)")


def read_text(path: str | os.PathLike[str], verbatim: bool = False) -> str:
    """A UTF-8 file's text. Unless it is `verbatim`, any line ending is turned into a newline."""
    check_limit(path, Path(path).stat().st_size, MAX_TEXT_BYTES, "bytes")
    try:
        return Path(path).read_bytes().decode() if verbatim else Path(path).read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
