"""Read BVH motion capture: a skeleton, then one row of channel values a frame."""

import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from posegp.datasets.containers import Motion
from posegp.datasets.kinematics import chain, parse_numbers, turn
from posegp.datasets.limits import MAX_DEPTH, MAX_JOINTS, check_limit, check_motion_size, read_text

_CHANNELS = {axis + kind for axis in "xyz" for kind in ("position", "rotation", "scale")}


@dataclass
class _Joint:
    name: str
    parent: int
    is_end: bool
    offset: np.ndarray | None = None
    channels: list[str] = field(default_factory=list)
    first_column: int = 0


def read_bvh(path: Path, end_sites: bool = False) -> Motion:
    """The joints of a BVH file. With `end_sites`, the tips too, each named `<joint>_End`."""
    joints, fps, values = _parse(path)
    if not end_sites:
        kept = [j for j, joint in enumerate(joints) if not joint.is_end]
        renumbered = {old: new for new, old in enumerate(kept)} | {-1: -1}
        joints = [joints[j] for j in kept]
        for joint in joints:
            joint.parent = renumbered[joint.parent]

    def local(j: int, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        joint, block = joints[j], values[rows]
        shift = np.tile(np.asarray(joint.offset), (len(block), 1))
        rotation = np.eye(3)
        for column, channel in enumerate(joint.channels, joint.first_column):
            if channel.endswith("position"):  # exporters mean it to replace the offset
                shift[:, "xyz".index(channel[0])] = block[:, column]
            elif channel.endswith("rotation"):
                rotation = rotation @ turn(channel[0], np.radians(block[:, column]))
            elif (block[:, column] != 1).any():
                raise ValueError(f"{path} scales joint {joint.name}. Export it without scaling.")
        return shift, rotation

    parents = [joint.parent for joint in joints]
    return Motion(
        [joint.name for joint in joints], parents, chain(parents, len(values), local), fps
    )


def read_angles(path: Path) -> tuple[list[str], np.ndarray]:
    """The joints that turn, and their rotation channels (N, angles) in degrees."""
    joints, _, values = _parse(path)
    turning = [channel.endswith("rotation") for joint in joints for channel in joint.channels]
    names = [joint.name for joint in joints if any(c.endswith("rotation") for c in joint.channels)]
    return names, values[:, turning]


def _parse(path: Path) -> tuple[list[_Joint], float, np.ndarray]:
    lines = read_text(path).split("\n")
    start = next((i for i, line in enumerate(lines) if line.strip().upper() == "MOTION"), None)
    if start is None:
        raise ValueError(f"{path} has no MOTION line: it is cut short or is not a BVH file.")
    joints = _hierarchy(path, lines[:start])
    return joints, *_motion(path, lines, start + 1, joints)


def _hierarchy(path: Path, lines: list[str]) -> list[_Joint]:
    joints: list[_Joint] = []
    inside: list[int] = []  # the joints whose braces are open
    n_columns = 0
    for number, line in enumerate(lines, 1):
        where = f"{path}, line {number}"
        # A name runs to the end of its line and may hold anything. Its brace may follow it there.
        text = line.strip()
        text = text[:-1].rstrip() if text.endswith("{") else text
        word, rest = [*text.split(maxsplit=1), "", ""][:2]
        word = word.upper()
        if word in ("ROOT", "JOINT", "END"):
            if (word == "ROOT") == bool(inside) or (inside and joints[inside[-1]].is_end):
                raise ValueError(f"{where}: {word} cannot stand here. Check the braces above it.")
            parent = inside[-1] if inside else -1
            name = f"{joints[parent].name}_End" if word == "END" else rest
            inside.append(len(joints))
            joints.append(_Joint(name, parent, is_end=word == "END"))
            check_limit(path, len(joints), MAX_JOINTS, "joints or more")
            check_limit(path, len(inside), MAX_DEPTH, "levels of joints or more")
        elif word == "OFFSET" and inside:
            joints[inside[-1]].offset = parse_numbers(where, rest, 3)
        elif word == "CHANNELS" and inside:
            count, *channels = rest.lower().split(maxsplit=10) or [""]
            if count != str(len(channels)) or not set(channels) <= _CHANNELS:
                raise ValueError(f"{where}: expected a count and that many names like Xrotation.")
            joints[inside[-1]].channels, joints[inside[-1]].first_column = channels, n_columns
            n_columns += len(channels)
        elif word == "}" and inside and not rest:
            if joints[inside.pop()].offset is None:
                raise ValueError(f"{where}: the joint that ends here has no OFFSET.")
        elif word not in ("", "HIERARCHY") and not word.startswith(("#", "//")):
            raise ValueError(f"{where}: did not expect {text[:40]!r} in a BVH skeleton.")
    if inside or not n_columns:
        raise ValueError(f"{path}: the skeleton has an unclosed brace or no channels.")
    return joints


def _motion(
    path: Path, lines: list[str], start: int, joints: list[_Joint]
) -> tuple[float, np.ndarray]:
    """The frame rate and the (N, channels) values. The rows count, not the header's claim."""
    rows = [i for i in range(start, len(lines)) if lines[i].strip()]
    claim = None
    if rows and lines[rows[0]].lstrip().lower().startswith("frames"):
        claim = re.search(r"[0-9]{1,20}", lines[rows.pop(0)])
    match = re.match(r"\s*frame\s*time\s*:(.*)", lines[rows[0]], re.IGNORECASE) if rows else None
    if not match:
        raise ValueError(f"{path}: expected `Frame Time:` after MOTION.")
    seconds = float(parse_numbers(f"{path}, line {rows.pop(0) + 1}", match[1], 1)[0])
    if seconds < 1e-9 or not rows:
        raise ValueError(f"{path} needs a Frame Time above 0 and at least one row of motion.")
    check_motion_size(path, len(rows), len(joints))
    width = max(joint.first_column + len(joint.channels) for joint in joints)
    values = [parse_numbers(f"{path}, line {i + 1}", lines[i], width) for i in rows]
    if claim and int(claim[0]) != len(rows):
        warnings.warn(
            f"{path} holds {len(rows)} frames but its header promises {claim[0]}.", stacklevel=5
        )
    return 1 / seconds, np.array(values)
