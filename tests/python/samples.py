# SPDX-License-Identifier: MIT
"""Seeded inputs, and the comparison of a result with SciPy's."""

import numpy as np

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float32", "float64", "complex64", "complex128"]

# The manual's bounds, for each unit of the sum of the terms' magnitudes.
TOLERANCES = {np.dtype("float32"): 1e-6, np.dtype("float64"): 1e-13}


def pick(rng, options):
    return options[rng.integers(len(options))]


def sizes(rng, *most):
    """Small ones are the likelier."""
    return tuple(1 + int(n * rng.random() ** 2) for n in most)


def noise(rng, shape, dtype="float64", most=None):
    """Integers fill their type, unless `most` limits them."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.8
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        most = most or info.max
        return rng.integers(
            max(info.min, -most), min(info.max, most), shape, dtype, endpoint=True
        )
    real, imaginary = rng.uniform(-1, 1, (2, *shape))
    return np.asarray(real + 1j * imaginary if dtype.kind == "c" else real, dtype)


def magnitude(array):
    return np.abs(np.asarray(array, complex))


def assert_same(result, expected, scale=1.0, case=""):
    """Integers must be equal. `scale` bounds the summed magnitudes of the terms."""
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape), case
    if expected.dtype.kind in "fc":
        tolerance = TOLERANCES[expected.real.dtype] * scale
        np.testing.assert_allclose(
            result, expected, rtol=0, atol=tolerance, err_msg=str(case)
        )
    else:
        np.testing.assert_array_equal(result, expected, err_msg=str(case))
