"""Rows that repeat exactly, in both inputs and outputs.

A GP would take a copy for a second measurement, and conclude that there is no noise anywhere.
"""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


@dataclass(frozen=True, eq=False)
class Repeats:
    """Inputs that came more than once, in a table where no input ever had two different outputs.

    They may be copies of noisy rows, or an exact lookup table. Either way the same input gives the
    same output, so a model answers these from memory.
    """

    keys: np.ndarray
    outputs: np.ndarray

    def find(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which rows of X are among them (N,), and those rows' outputs."""
        places = np.searchsorted(self.keys, keys := row_keys(X)) % len(self.keys)
        found = self.keys[places] == keys
        return found, self.outputs[places[found]]


def row_keys(table: np.ndarray) -> np.ndarray:
    """A 64-bit digest of each row's values."""
    digests = (blake2b(np.add(row, 0.0, dtype=float), digest_size=8).digest() for row in table)
    return np.frombuffer(b"".join(digests), "<i8")


def without_copies(X: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, Repeats | None]:
    """The numbers of the rows to learn from, and any `Repeats`."""
    n = len(Y)
    if len(np.unique(Y[:, 0])) == n:
        return np.arange(n), None
    (keys, x), (_, y) = (np.unique(row_keys(part), return_inverse=True) for part in (X, Y))
    _, first, pair, counts = np.unique(x * n + y, True, True, True)
    if len(first) == len(keys):
        again = counts > 1
        return np.sort(first), Repeats(keys[again], Y[first[again]]) if again.any() else None

    # Outputs with few values, such as ratings, also repeat by chance, and then the counts matter.
    # So rows that share an input or an output form a family, and only a factor common to all of a
    # family's counts is put down to copying.
    links = coo_array((counts, (x[first], n + y[first])), (2 * n, 2 * n))
    family, factors = connected_components(links)[1][x[first]], np.zeros(2 * n, dtype=int)
    np.gcd.at(factors, family, counts)
    order = np.argsort(pair, kind="stable")
    turn = np.arange(n) - np.searchsorted(pair[order], pair[order])
    return np.sort(order[turn < (counts // factors[family])[pair[order]]]), None
