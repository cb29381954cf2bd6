"""Joints in COCO's keypoint format."""

import json
from typing import Any

import numpy as np

from posegp.datasets.labels import Label, NotJointsError, fold, split_image_path
from posegp.datasets.limits import MAX_COORDINATE, check_motion_size


def parse_coco(path: str, text: str) -> tuple[list[str], list[Label]]:
    """The joints' names and a label for each annotation that has keypoints."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid JSON: {error}.") from None
    images, categories = _by_id(path, document, "images"), _by_id(path, document, "categories")
    names: list[str] = []
    labels = []
    for number, annotation in enumerate(_entries(path, document, "annotations"), 1):
        where = f"{path}, annotation {number}"
        if annotation.get("iscrowd") in (1, "1") or not annotation.get("keypoints"):
            continue
        image = images.get(str(annotation.get("image_id")), {})
        if not isinstance(image.get("file_name"), str):
            raise ValueError(f"{where}: its image_id matches no image with a file_name.")
        own = categories.get(str(annotation.get("category_id")), {}).get("keypoints")
        if not names:
            names = _names(where, own)
        elif own != names:
            raise ValueError(f"{where}: its category has other keypoints. Keep one category.")
        check_motion_size(path, number, len(names))
        joints, name = _joints(where, annotation["keypoints"], len(names)), image["file_name"]
        labels.append(Label(where, *split_image_path(name), joints, _size(where, image), name))
    return names, labels


def _entries(path: str, document: Any, key: str) -> list[dict[str, Any]]:
    entries = document.get(key) if isinstance(document, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise NotJointsError(f"{path} is not a COCO keypoints file: it lacks the list {key!r}.")
    return entries


def _by_id(path: str, document: Any, key: str) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for entry in _entries(path, document, key):
        if found.setdefault(str(entry.get("id")), entry) != entry:
            raise ValueError(f"{path}: two {key} have the id {entry.get('id')}.")
    return found


def _names(where: str, names: Any) -> list[str]:
    valid = isinstance(names, list) and all(isinstance(n, str) and n.strip() for n in names)
    if not valid or not names or len({fold(name) for name in names}) < len(names):
        raise ValueError(f"{where}: its category must list `keypoints`, each with its own name.")
    return names


def _size(where: str, image: dict[str, Any]) -> tuple[int, int] | None:
    """An image's (width, height). Tools that do not know it write nothing, null, 0 or -1."""
    try:
        width, height = (round(float(image.get(key) or 0)) for key in ("width", "height"))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{where}: its image's width and height must be numbers.") from None
    return (width, height) if width > 0 and height > 0 else None


def _joints(where: str, keypoints: Any, n_joints: int) -> np.ndarray:
    try:
        triples = np.array(keypoints, dtype=float).reshape(n_joints, 3)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(
            f"{where}: expected {3 * n_joints} numbers, an x, y and visibility for each keypoint."
        ) from None
    # An unlabelled point is stored as (0, 0, 0), and by some tools as (0, 0, 1) or with NaN.
    unplaced = (triples == (0, 0, 1)).all(axis=1) | np.isnan(triples[:, :2]).all(axis=1)
    labelled = (triples[:, 2] > 0) & ~unplaced
    if not (np.abs(triples[labelled]) <= MAX_COORDINATE).all():
        raise ValueError(f"{where}: a labelled keypoint is not a finite number of sensible size.")
    return np.where(labelled[:, None], triples[:, :2], np.nan)
