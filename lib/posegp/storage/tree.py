"""Turn a model into a tree of JSON values beside a list of arrays, and back.

None, booleans, integers, finite floats, strings and lists stand for themselves. Anything else is a
JSON object whose one key says what it is.
"""

import math
from typing import Any

import numpy as np

from posegp.storage.classes import class_named, name_of
from posegp.storage.upgrade import upgraded

MAX_DEPTH = 40
PLAIN_KINDS = "biufSU"  # array types that hold nothing but their own bytes


class Encoder:
    """Collects the arrays met while encoding. An array shared by several parts is kept once."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self._numbers: dict[int, int] = {}

    def encode(self, value: Any, place: str = "model", depth: int = 0) -> Any:
        """The tree for `value`. `place` names it if it has to be refused."""
        if depth > MAX_DEPTH:
            raise ValueError(f"Cannot save {place[:80]}: it is nested too deeply or holds itself.")

        def part(item: Any, suffix: str = "") -> Any:
            return self.encode(item, place + suffix, depth + 1)

        kind = type(value)
        if value is None or kind in (bool, int, str):
            return value
        if kind is float:
            return value if math.isfinite(value) else {"float": repr(value)}
        if kind in (list, tuple):
            items = [part(item, f"[{i}]") for i, item in enumerate(value)]
            return items if kind is list else {"tuple": items}
        if kind is dict:
            return {"dict": [[part(key), part(item, f"[{key!r}]")] for key, item in value.items()]}
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return {"scalar": [value.dtype.str, part(value.item())]}
        if kind in (np.ndarray, np.memmap) and value.dtype.kind in PLAIN_KINDS:
            number = self._numbers.setdefault(id(value), len(self.arrays))
            if number == len(self.arrays):
                self.arrays.append(value)
            return {"array": number}
        if kind is np.ndarray and value.dtype == object and value.ndim == 1:  # as column names are
            return {"objects": part(value.tolist())}
        if kind is np.random.RandomState:
            return {"random_state": part(value.get_state())}
        if (name := name_of(kind)) is None:
            raise ValueError(
                f"Cannot save {place}: a model file cannot hold a {kind.__qualname__} (from "
                f"{kind.__module__}). Use one of the parts listed in docs/model-format.md."
            )
        keys = [key for key in vars(value) if key != "_metadata_request"]  # scikit-learn's routing
        return {"object": [name, {key: part(getattr(value, key), f".{key}") for key in keys}]}


def decode(tree: Any, arrays: list[np.ndarray], version: int, depth: int = 0) -> Any:
    """Rebuild what `Encoder.encode` described. No constructor or other hook is called."""
    if depth > MAX_DEPTH + 1:
        raise ValueError("it is nested too deeply")

    def part(item: Any) -> Any:
        return decode(item, arrays, version, depth + 1)

    match tree:
        case None | bool() | int() | float() | str():
            return tree
        case list():
            return [part(item) for item in tree]
        case {"float": str(text)}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(part(item) for item in items)
        case {"dict": list(pairs)}:
            return {part(key): part(item) for key, item in pairs}
        case {"scalar": [str(dtype), item]} if np.dtype(dtype).kind in "biufU":
            if isinstance(number := part(item), int | float | str):
                return np.dtype(dtype).type(number)
        case {"array": int(number)} if 0 <= number < len(arrays):
            return arrays[number]
        case {"objects": list(items)}:
            return np.fromiter(part(items), object, len(items))
        case {"random_state": {"tuple": [_, _, int(place), _, _]} as state} if 0 <= place <= 624:
            generator = np.random.RandomState()  # which would trust a place outside its 624 words
            generator.set_state(part(state))
            return generator
        case {"object": [str(name), dict(parts)]} if not any(key.startswith("__") for key in parts):
            instance: Any = object.__new__(class_named(name))
            state = {key: part(item) for key, item in parts.items()}
            vars(instance).update(upgraded(name, state, version))
            return instance
    raise ValueError("it holds an entry of an unknown kind")
