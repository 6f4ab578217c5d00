# SPDX-License-Identifier: MIT
"""convolve2d and correlate2d against SciPy's."""

import inspect
import itertools

import cudaconv
import numpy as np
import pytest
from samples import FLOATS, INTEGERS, assert_same, magnitude, noise, pick, sizes
from scipy import signal

MODES = ["full", "same", "valid"]
BOUNDARIES = ["fill", "wrap", "symm"]

both_functions = pytest.mark.parametrize("name", ["convolve2d", "correlate2d"])


def check(kind, name, image, kernel, *arguments, kernel_on_host=False):
    expected = getattr(signal, name)(image, kernel, *arguments)
    taps = kernel if kernel_on_host else kind.put(kernel)
    result = kind.get(getattr(cudaconv, name)(kind.put(image), taps, *arguments))
    largest = max(
        np.nanmax(magnitude(image), initial=0), *magnitude([0, *arguments[2:]])
    )
    scale = np.nansum(magnitude(kernel)) * largest
    case = (image.dtype, image.shape, kernel.dtype, kernel.shape, arguments)
    assert_same(result, expected, scale, case)


@both_functions
def test_arguments_and_defaults_are_scipys(name):
    ours = list(inspect.signature(getattr(cudaconv, name)).parameters.values())
    theirs = inspect.signature(getattr(signal, name)).parameters.values()
    assert [(p.name, p.default) for p in ours[:-1]] == [
        (p.name, p.default) for p in theirs
    ]


@both_functions
@pytest.mark.parametrize("seed", range(4))
def test_random_calls(kind, name, seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        mode = pick(rng, MODES)
        shapes = [sizes(rng, 70, 300), sizes(rng, 12, 40)]
        if mode == "valid":
            shapes = [np.max(shapes, 0), np.min(shapes, 0)][:: pick(rng, [1, -1])]
        image, kernel = (
            noise(rng, s, pick(rng, INTEGERS + 3 * FLOATS)) for s in shapes
        )
        arguments = mode, pick(rng, BOUNDARIES), pick(rng, [0, 0, 3, 100.5])
        check(kind, name, image, kernel, *arguments, kernel_on_host=rng.random() < 0.5)


@both_functions
def test_even_kernels_have_scipys_anchor(kind, name):
    image = np.arange(30).reshape(5, 6)
    for rows, columns, boundary in itertools.product(
        [1, 2, 3, 4, 12], [1, 2, 4, 15], BOUNDARIES
    ):
        kernel = np.arange(1, 1 + rows * columns).reshape(rows, columns)
        check(kind, name, image, kernel, "same", boundary)
        check(kind, name, image, kernel, "same", boundary, 7)


def test_every_pair_of_types(kind):
    rng = np.random.default_rng(0)
    for first, second in itertools.product(["bool", *INTEGERS, *FLOATS], repeat=2):
        if (first, second) != ("bool", "bool"):
            check(
                kind,
                "correlate2d",
                noise(rng, (9, 11), first),
                noise(rng, (2, 3), second),
            )


@both_functions
def test_fill_values_at_the_ends_of_their_types(kind, name):
    rng = np.random.default_rng(0)
    for dtype, fill in [
        ("uint32", 2**32 - 1),
        ("uint64", 2**64 - 1),
        ("complex128", 1 - 2j),
    ]:
        image, kernel = noise(rng, (4, 5), dtype), noise(rng, (3, 2), dtype)
        check(kind, name, image, kernel, "full", "fill", fill)
    check(kind, name, image.real, kernel, "same", "fill", 2j)


@both_functions
def test_a_kernel_larger_than_the_input_and_nan(kind, name):
    rng = np.random.default_rng(0)
    for small, large in [(1, 1), (np.nan, 1), (1, np.nan)]:
        image, kernel = noise(rng, (3, 4)), noise(rng, (20, 30))
        image[0, 0], kernel[2, 3] = small, large
        check(kind, name, image, kernel)
        check(kind, name, kernel, image)


@both_functions
def test_empty_operands(kind, name):
    empty, ones = np.ones((0, 3)), np.ones((2, 3))
    for mode in MODES:
        check(kind, name, ones, empty, mode)
        check(kind, name, empty, ones, mode)
    check(kind, name, empty, ones, "full", "fill", 2)


@both_functions
@pytest.mark.parametrize("axes", [(-2, -1), (0, 1), (3, 1)])
def test_axes_filter_each_plane(kind, name, axes):
    rng = np.random.default_rng(0)
    stack, kernel = noise(rng, (5, 37, 6, 131), "int16"), noise(rng, (4, 3), "int32")
    planes = np.moveaxis(stack, axes, (-2, -1))
    for arguments in [("full", "symm"), ("same", "fill", 9), ("valid",)]:
        one = getattr(signal, name)
        expected = np.array(
            [[one(plane, kernel, *arguments) for plane in row] for row in planes]
        )
        result = getattr(cudaconv, name)(
            kind.put(stack), kind.put(kernel), *arguments, axes=axes
        )
        assert_same(kind.get(result), np.moveaxis(expected, (-2, -1), axes))


def test_float16_may_be_the_narrower_operand(kind):
    rng = np.random.default_rng(0)
    check(
        kind,
        "convolve2d",
        noise(rng, (9, 11), "float16"),
        noise(rng, (2, 3), "float32"),
    )


def test_lists():
    assert_same(cudaconv.convolve2d([[1, 2]], [[3], [4]]), np.array([[3, 6], [4, 8]]))


@pytest.mark.parametrize(
    ("arguments", "error", "reason"),
    [
        ({"mode": "Same"}, ValueError, "mode is 'Same'"),
        ({"boundary": "reflect"}, ValueError, "boundary is 'reflect'"),
        ({"fillvalue": 1j}, ValueError, "fillvalue"),
        ({"fillvalue": [1, 2]}, ValueError, "fillvalue"),
        ({"in1": np.ones((3, 3, 3))}, ValueError, "axes="),
        ({"in2": np.ones(3)}, ValueError, "kernel must be 2-D"),
        ({"in2": np.ones((2, 9)), "mode": "valid"}, ValueError, "at least as large"),
        (
            {"in1": np.ones((2, 1, 1)), "mode": "valid", "axes": (1, 2)},
            ValueError,
            "in a stack",
        ),
        ({"axes": (0,)}, ValueError, "two axes"),
        ({"axes": (0, -2)}, ValueError, "unique"),
        ({"axes": (0, 2)}, ValueError, "out of range"),
        ({"in1": [[True]], "in2": [[True]]}, TypeError, "boolean"),
        ({"in1": np.ones((3, 3), np.longdouble)}, TypeError, "not supported"),
        ({"in1": np.ones((3, 3), np.float16), "in2": [[True]]}, TypeError, "float16"),
        ({"in2": [["a"]]}, TypeError, "in2 of type"),
    ],
)
def test_refusals_name_their_cause(arguments, error, reason):
    with pytest.raises(error, match=reason):
        cudaconv.convolve2d(
            **{"in1": np.ones((4, 4)), "in2": np.ones((2, 2)), **arguments}
        )
