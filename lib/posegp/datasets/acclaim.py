"""Read Acclaim motion capture: a skeleton in an ASF file and its motion in an AMC file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from posegp.datasets.containers import Motion
from posegp.datasets.kinematics import chain, parse_numbers, turn
from posegp.datasets.limits import MAX_DEPTH, MAX_JOINTS, check_limit, check_motion_size, read_text

FPS = 120.0  # CMU's rate, for files that state none
_FREEDOMS = {"tx", "ty", "tz", "rx", "ry", "rz"}


@dataclass
class _Bone:
    direction: np.ndarray = field(default_factory=lambda: np.zeros(3))
    length: float = 0.0
    axis: np.ndarray = field(default_factory=lambda: np.zeros(3))  # angles about x, y and z
    axis_order: str = "xyz"
    freedoms: list[str] = field(default_factory=list)


def read_amc(path: Path, skeleton: Path | None = None) -> Motion:
    """The root and the far end of each bone, under the bone's name."""
    bones, parents, skeleton_unit = _read_asf(skeleton or _find_skeleton(path))
    values, unit, fps = _read_values(path, bones, skeleton_unit)
    names = list(bones)

    def local(j: int, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        bone, block = bones[names[j]], values[names[j]][rows]
        frame = rotation = np.eye(3)
        for axis in bone.axis_order:  # the bone's own axes, about which its angles turn
            frame = turn(axis, bone.axis["xyz".index(axis)] * skeleton_unit) @ frame
        shift = np.zeros((len(block), 3))
        for column, (kind, axis) in enumerate(map(tuple, bone.freedoms)):
            if kind == "t":
                shift[:, "xyz".index(axis)] = block[:, column]
            else:
                rotation = turn(axis, block[:, column] * unit) @ rotation
        rotation = frame @ rotation @ frame.T
        if j == 0:  # the root has no length; its `direction` holds its starting position
            return shift + bone.direction, rotation
        return shift + rotation @ (bone.direction * bone.length), rotation

    return Motion(names, parents, chain(parents, len(values["root"]), local), fps)


def _find_skeleton(path: Path) -> Path:
    """`35_01.amc` takes `35_01.asf`, else `35.asf`, else the only ASF file beside it."""
    found = {p.stem.lower(): p for p in path.parent.iterdir() if p.suffix.lower() == ".asf"}
    stem = path.stem.lower()
    subject = stem.split("_")[0]
    for name in (stem, stem.rpartition("_")[0], subject):
        if name in found:
            return found[name]
    if len(found) == 1 and not (subject.isdecimal() and next(iter(found)).isdecimal()):
        return next(iter(found.values()))  # but never another numbered subject's skeleton
    raise FileNotFoundError(
        f"{path} needs its skeleton. Put {subject}.asf beside it, or pass skeleton=."
    )


def _lines(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each line that says something, as its place, its first word and the rest."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = line.split(maxsplit=1)
        if words and not words[0].startswith("#"):
            yield f"{path}, line {number}", words[0], words[1].strip() if words[1:] else ""


def _read_asf(path: Path) -> tuple[dict[str, _Bone], list[int], float]:
    """The bones with parents first, their parents' numbers, and the angle unit in radians."""
    bones = {"root": _Bone()}
    children: dict[str, list[str]] = {}
    bone, section, unit = bones["root"], "", np.pi / 180
    for where, word, rest in _lines(path):
        key = word.lower()
        if key.startswith(":"):
            section = key
            bone = bones["root"] if key == ":root" else _Bone()
        elif section == ":units" and key == "angle":
            unit = 1.0 if rest.lower().startswith("rad") else unit
        elif section == ":hierarchy" and key not in ("begin", "end"):
            children.setdefault(word, []).extend(rest.split(maxsplit=MAX_JOINTS))
        elif section == ":bonedata" and key == "begin":
            bone = _Bone()
        elif section == ":bonedata" and key == "name":
            if bones.setdefault(rest, bone) is not bone:
                raise ValueError(f"{where}: a second bone is named {rest[:40]!r}.")
            check_limit(path, len(bones), MAX_JOINTS, "joints or more")
        elif section in (":root", ":bonedata"):
            _set_field(bone, where, key, rest)

    order, parents, depths = ["root"], [-1], {"root": 1}
    for j, name in enumerate(order):  # the list grows as it is walked
        for child in children.pop(name, []):
            if child not in bones or child in depths:
                raise ValueError(f"{path}: bone {child[:40]!r} is undefined or has two parents.")
            depths[child] = depths[name] + 1
            check_limit(path, depths[child], MAX_DEPTH, "levels of joints or more")
            order.append(child)
            parents.append(j)
    if len(order) < max(2, len(bones)) or children:
        raise ValueError(f"{path}: expected bones, and a :hierarchy that joins them all to root.")
    return {name: bones[name] for name in order}, parents, unit


def _set_field(bone: _Bone, where: str, key: str, rest: str) -> None:
    if key in ("direction", "position"):
        bone.direction = parse_numbers(where, rest, 3)
    elif key == "length":
        bone.length = parse_numbers(where, rest, 1)[0]
    elif key == "orientation":
        bone.axis = parse_numbers(where, rest, 3)
    elif key == "axis":
        *angles, order = rest.lower().rsplit(maxsplit=1) or [""]
        if sorted(order) != list("xyz"):
            raise ValueError(f"{where}: an axis line must end with an order such as XYZ.")
        bone.axis_order = order
        if angles:
            bone.axis = parse_numbers(where, angles[0], 3)
    elif key in ("dof", "order"):
        bone.freedoms = rest.lower().split(maxsplit=6)
        if not set(bone.freedoms) <= _FREEDOMS:
            raise ValueError(f"{where}: only the freedoms tx, ty, tz, rx, ry and rz can be read.")


def _read_values(
    path: Path, bones: dict[str, _Bone], unit: float
) -> tuple[dict[str, np.ndarray], float, float]:
    """Each bone's (N, freedoms) values, the angle unit in radians, and the frame rate."""
    rows: dict[str, list[np.ndarray]] = {name: [] for name, bone in bones.items() if bone.freedoms}
    n_frames, n_given, fps = 0, 0, FPS

    def check_complete() -> None:
        if n_given < n_frames * len(rows):
            name = next(name for name in rows if len(rows[name]) < n_frames)
            raise ValueError(f"{path}: frame {n_frames} lacks {name}. Is the file cut short?")

    for where, word, rest in _lines(path):
        if word.lower() == ":samples-per-second":
            if (fps := float(parse_numbers(where, rest, 1)[0])) <= 0:
                raise ValueError(f"{where}: the frame rate must be above 0.")
        elif word.startswith(":"):
            unit = {":degrees": np.pi / 180, ":radians": 1.0}.get(word.lower(), unit)
        elif word.isdecimal() and not rest:
            check_complete()
            n_frames += 1
            check_motion_size(path, n_frames, len(bones))
        elif word in rows and len(rows[word]) == n_frames - 1:
            rows[word].append(parse_numbers(where, rest, len(bones[word].freedoms)))
            n_given += 1
        elif rest or word not in bones:
            raise ValueError(
                f"{where}: {word[:40]!r} is repeated, outside a frame, or not a moving bone of the "
                "skeleton."
            )
    check_complete()
    if not n_frames:
        raise ValueError(f"{path} holds no frames.")
    values = {name: np.array(rows.get(name, [])).reshape(n_frames, -1) for name in bones}
    return values, unit, fps
