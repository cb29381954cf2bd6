"""Comparisons that hold on any processor, and derivatives to compare with."""

import numpy as np


def assert_close(found, expected, rel=1e-7, what=""):
    """Every element is within `rel` of the size of the whole quantity: its largest finite element.

    Rounding errors follow that size. An element near zero has as large an error as the others.
    """
    expected = np.asarray(expected, dtype=float)
    assert expected.size, "There is nothing to compare."
    size = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(found, expected, rtol=0, atol=rel * size, err_msg=what)


def differences(function, x, step=1e-6):
    """The derivative along x's last axis, by central differences, as the result's last axis."""
    moves = step * np.eye(x.shape[-1])
    return np.stack([(function(x + h) - function(x - h)) / (2 * step) for h in moves], axis=-1)
