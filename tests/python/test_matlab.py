# SPDX-License-Identifier: MIT
"""conv2, which MATLAB defines as parts of the full convolution."""

import cudaconv
import numpy as np
import pytest
from samples import assert_same, magnitude, noise, pick, sizes
from scipy import signal

SHAPES = ["full", "same", "valid"]


def reference(image, kernel, shape):
    full = signal.convolve2d(image, kernel)
    (height, width), (rows, columns) = image.shape, kernel.shape
    if shape == "same":
        return full[rows // 2 :, columns // 2 :][:height, :width]
    return full[rows - 1 : height, columns - 1 : width] if shape == "valid" else full


def test_octaves_result_for_an_even_kernel(kind):
    image = [
        [1, 2, 3, 4, 5, 6],
        [5, 4, 3, 2, 1, 0],
        [3, 4, 5, 6, 7, 8],
        [1, 2, 3, 4, 5, 6],
    ]
    kernel = np.arange(1, 9).reshape(4, 2)
    expected = [
        [58, 65, 72, 79, 86, 52],
        [100, 114, 128, 142, 156, 92],
        [116, 119, 122, 125, 128, 72],
        [68, 94, 120, 146, 172, 100],
    ]
    result = cudaconv.conv2(kind.put(image), kernel, "same")
    assert_same(kind.get(result), np.array(expected, float), scale=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_random_matrices_and_vectors(kind, shape):
    rng = np.random.default_rng(0)
    for _ in range(40):
        dtype = pick(rng, ["float32", "float64", "complex128"])
        image = noise(rng, sizes(rng, 60, 200), dtype)
        u, v = (noise(rng, sizes(rng, 20), dtype) for _ in range(2))
        kernel = np.outer(u, v)
        put = pick(rng, [kind.put, np.asarray])
        expected, scale = reference(image, kernel, shape), 2 * magnitude(kernel).sum()
        for operands in [
            (kind.put(image), put(kernel)),
            (put(u), put(v), kind.put(image)),
        ]:
            assert_same(
                kind.get(cudaconv.conv2(*operands, shape=shape)), expected, scale
            )


def test_single_wins_and_integers_become_double():
    for first, second, expected in ["Bid", "fdf", "hff", "fDF", "??d"]:
        assert (
            cudaconv.conv2(np.ones((2, 2), first), np.ones((1, 1), second)).dtype
            == expected
        )


def test_a_vector_is_a_row():
    assert_same(cudaconv.conv2([1, 2], [1, 1]), np.array([[1.0, 3, 2]]))
    assert_same(cudaconv.conv2([[1, 2]], [[1], [3]], 2), np.array([[2.0, 6], [4, 12]]))


@pytest.mark.parametrize(
    ("image", "kernel", "shape", "expected"),
    [
        ((2, 3), (0, 0), "valid", (2, 3)),
        ((2, 3), (0, 0), "full", (2, 3)),
        ((0, 0), (3, 4), "full", (3, 4)),
        ((0, 0), (3, 4), "same", (0, 0)),
        ((2, 6), (4, 2), "valid", (0, 5)),
    ],
)
def test_empty_operands_and_results(kind, image, kernel, shape, expected):
    result = cudaconv.conv2(kind.put(np.ones(image)), kind.put(np.ones(kernel)), shape)
    assert_same(kind.get(result), np.zeros(expected))


def test_nan_in_either_operand_of_a_short_input_stays_local(kind):
    for short, long, expected in [
        ([np.nan, 1, 1], [1, 1, 1, 1], [np.nan] * 4 + [2, 1]),
        ([1, 1], [np.nan, 1, 1, 1], [np.nan] * 2 + [2, 2, 1]),
    ]:
        result = cudaconv.conv2(kind.put(short), kind.put(long))
        assert_same(kind.get(result), np.array([expected]))


def test_axes_filter_each_plane(kind):
    rng = np.random.default_rng(0)
    image, u, v = noise(rng, (20, 30, 3)), noise(rng, (4,)), noise(rng, (5,))
    planes = [reference(image[..., i], np.outer(u, v), "full") for i in range(3)]
    result = cudaconv.conv2(u, v, kind.put(image), axes=(0, 1))
    assert_same(kind.get(result), np.stack(planes, -1), 20)


def test_refusals_name_their_cause():
    with pytest.raises(ValueError, match="u must be a vector"):
        cudaconv.conv2(np.ones((2, 2)), [1], [[1]])
    with pytest.raises(ValueError, match="shape is 'middle'"):
        cudaconv.conv2([1], [1], "middle")
    with pytest.raises(TypeError, match="two values"):
        cudaconv.conv2([1], [1], "same", shape="full")
    with pytest.raises(TypeError, match="two or three arrays"):
        cudaconv.conv2([1], "same")
