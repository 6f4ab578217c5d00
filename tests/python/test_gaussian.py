# SPDX-License-Identifier: MIT
"""gaussian_filter against SciPy's."""

import inspect
import platform
import tracemalloc

import cudaconv
import numpy as np
import pytest
from samples import FLOATS, INTEGERS, assert_same, magnitude, noise, pick, sizes
from scipy import ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]

only_x86 = pytest.mark.skipif(
    platform.machine() != "x86_64", reason="SciPy's last bits differ"
)


def find_gain(ndim, sigma, order=0, **settings):
    """The sum of the magnitudes of the taps, for each axis at least 1."""
    axes = settings.get("axes", range(ndim))
    radii = np.broadcast_to(settings.get("radius"), len(axes))
    impulse = np.eye(1, 1001, 500)[0]
    truncate = settings.get("truncate", 4)
    gain = 1
    for s, o, r in zip(*np.broadcast_arrays(sigma, order, radii), strict=True):
        taps = ndimage.gaussian_filter(impulse, s, o, truncate=truncate, radius=r)
        gain *= max(1, magnitude(taps).sum())
    return gain


def check(kind, image, sigma, **settings):
    expected = ndimage.gaussian_filter(image, sigma, **settings)
    result = kind.get(cudaconv.gaussian_filter(kind.put(image), sigma, **settings))
    largest = max(np.nanmax(magnitude(image), initial=0), abs(settings.get("cval", 0)))
    scale = largest * find_gain(image.ndim, sigma, **settings)
    assert_same(result, expected, scale, (image.dtype, image.shape, sigma, settings))


def one_or_each(rng, count, options):
    values = [pick(rng, options) for _ in range(count)]
    return values if rng.random() < 0.5 else values[0]


def random_settings(rng, ndim):
    axes = tuple(rng.permutation(ndim)[: rng.integers(1, ndim + 1)])
    settings = {"axes": axes} if rng.random() < 0.5 else {}
    count = len(settings.get("axes", range(ndim)))
    options = {
        "order": [0, 0, 1, 2, 3],
        "mode": MODES,
        "radius": [None, None, 0, 1, 5, 60],
    }
    for name, values in options.items():
        if rng.random() < 0.5:
            settings[name] = one_or_each(rng, count, values)
    settings |= {"cval": pick(rng, [0, 0, 2.5]), "truncate": pick(rng, [4, 4, 2.3, 7])}
    return one_or_each(rng, count, [0, 0.6, 1, 1.375, 2, 5.5, 30]), settings


def test_arguments_and_defaults_are_scipys():
    ours, theirs = (
        [(p.name, p.default, p.kind) for p in inspect.signature(f).parameters.values()]
        for f in (cudaconv.gaussian_filter, ndimage.gaussian_filter)
    )
    assert ours == theirs


@pytest.mark.parametrize("seed", range(6))
def test_random_calls_on_floats(kind, seed):
    rng = np.random.default_rng(seed)
    for _ in range(60):
        shape = sizes(
            rng, *pick(rng, [[3000], [90, 300], [90, 300], [9, 40, 150], [4, 9, 40, 9]])
        )
        sigma, settings = random_settings(rng, len(shape))
        check(kind, noise(rng, shape, pick(rng, FLOATS)), sigma, **settings)


@only_x86
@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_random_calls_on_integers(kind, dtype):
    """C leaves it open what a cast makes of a value far outside a wide type."""
    rng = np.random.default_rng(1)
    for _ in range(30):
        shape = sizes(rng, *pick(rng, [[900], [60, 200], [30, 50, 3]]))
        sigma, settings = random_settings(rng, len(shape))
        if dtype in ("uint32", "uint64"):
            settings["order"] = 0
        check(kind, noise(rng, shape, dtype, most=1 << 20), sigma, **settings)


@only_x86
def test_flat_areas_and_ramps_of_integers_are_cut_as_scipy_cuts_them(kind):
    flats = np.arange(256, dtype=np.uint8).repeat(400).reshape(256, 20, 20)
    sigmas = [0.3, 1, np.float32(1.3), 2, 3.7]
    for sigma in sigmas:
        check(kind, flats, sigma, axes=(1, 2))
    assert any(
        (ndimage.gaussian_filter(flats, s, axes=(1, 2)) != flats).any() for s in sigmas
    )
    ramps = np.outer(np.arange(-50, 50), np.arange(90)).astype(np.int16)
    check(kind, ramps, 2)
    check(kind, ramps, 2, order=1, truncate=10, axes=(1,))


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32", "float64"])
@pytest.mark.parametrize("output", [np.float32, float, "int16", np.dtype("uint16")])
def test_output_as_a_type(kind, dtype, output):
    image = 100 * noise(np.random.default_rng(0), (40, 50))
    check(kind, np.abs(image).astype(dtype), 1.5, order=(0, 1), output=output)


def test_output_as_an_array_may_be_strided_or_the_input(kind):
    image = noise(np.random.default_rng(0), (40, 50))
    expected = ndimage.gaussian_filter(image, 2)
    data, wide = kind.put(image), kind.put(np.zeros((40, 100), np.float32))
    view = wide[:, ::2]
    assert cudaconv.gaussian_filter(data, 2, output=view) is view
    assert_same(kind.get(wide)[:, ::2], expected.astype(np.float32))
    assert not kind.get(wide)[:, 1::2].any()
    assert cudaconv.gaussian_filter(data, 2, output=data) is data
    assert_same(kind.get(data), expected)


def test_without_a_filter_the_result_is_a_copy(kind):
    data = kind.put(np.ones((3, 4)))
    cudaconv.gaussian_filter(data, 0)[...] = 5
    assert (kind.get(data) == 1).all()
    for shape in [(0, 5), (3, 0, 2)]:
        check(kind, np.ones(shape), 1)
    assert_same(kind.get(cudaconv.gaussian_filter(kind.put(2.5), 1)), np.array(2.5))


def test_nan_reaches_what_it_reaches_in_scipy(kind):
    image = noise(np.random.default_rng(0), (3, 60, 200), "float32")
    image[1, 30, 127] = np.nan
    check(kind, image, 2, axes=(1, 2))
    check(kind, image, 1, order=1, axes=(2,))


def test_a_sigma_that_changes_in_place_is_read_again(kind):
    image, sigma = noise(np.random.default_rng(0), (30, 40)), kind.put([1.0, 2.0])
    for step in range(2):
        result = cudaconv.gaussian_filter(image, sigma)
        assert_same(result, ndimage.gaussian_filter(image, [1 + step, 2 + step]))
        sigma += 1


def test_an_infinity_stays_one_under_taps_too_small_for_float32(kind):
    image = np.ones((9, 9), np.float32)
    image[4, 4] = np.inf
    result = cudaconv.gaussian_filter(kind.put(image), 0.2, radius=3)
    assert_same(kind.get(result), ndimage.gaussian_filter(image, 0.2, radius=3))


def test_cval_may_be_an_array_of_one_number(kind):
    image = noise(np.random.default_rng(0), (9, 12))
    result = cudaconv.gaussian_filter(
        kind.put(image), 2, mode="constant", cval=kind.put(2.0)
    )
    assert_same(
        kind.get(result), ndimage.gaussian_filter(image, 2, mode="constant", cval=2)
    )


@only_x86
@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_arrays_of_many_slabs(kind, dtype):
    image = noise(np.random.default_rng(0), (2, 1500, 6001), dtype)
    check(kind, image, 0.6, mode="constant", cval=3)


@pytest.mark.parametrize(
    ("shape", "dtype", "settings"),
    [
        ((1_000_000, 3), "float64", {"sigma": (0, 20), "mode": "constant", "cval": 1}),
        ((300, 300, 300), "uint8", {"sigma": 1}),
    ],
)
def test_padding_and_converting_take_little_memory(shape, dtype, settings):
    image = np.ones(shape, dtype)
    tracemalloc.start()
    cudaconv.gaussian_filter(image, **settings)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert image.nbytes <= peak <= 3 * image.nbytes


def test_a_complex_cval(kind):
    image = noise(np.random.default_rng(0), (9, 12), "complex128")
    check(kind, image, 2, mode="constant", cval=1 - 2j)


@pytest.mark.parametrize(
    ("shape", "sigma"),
    [
        ((8, 3, 224, 224), 2),
        ((70000, 5, 9), 1),
        ((70000, 3, 4), 1),
        ((12, 700, 1100), 14),
    ],
    ids=[
        "a batch",
        "more planes than a launch has",
        "thin ones",
        "more than scratch memory",
    ],
)
def test_large_stacks(kind, shape, sigma):
    check(kind, noise(np.random.default_rng(0), shape, "float32"), sigma, axes=(-2, -1))


@pytest.mark.parametrize(
    ("arguments", "error", "reason"),
    [
        ({"sigma": (1, 2, 3)}, ValueError, "sigma has 3 values, but 2 axes"),
        ({"sigma": np.inf}, ValueError, "radius is inf"),
        ({"sigma": 1e9}, ValueError, "radius is 4e"),
        ({"radius": -1}, ValueError, "radius is -1"),
        ({"radius": 1.5}, TypeError, "integer"),
        ({"order": -1}, ValueError, "order is -1"),
        ({"mode": "symm"}, ValueError, "mode is 'symm'"),
        ({"cval": 1j}, TypeError, "cval"),
        ({"output": np.ones((4, 5))}, ValueError, "output has the shape"),
        ({"output": np.float16}, TypeError, "output of type float16"),
        ({"input": np.ones(3, complex), "output": float}, TypeError, "must be complex"),
        ({"input": np.ones(3, np.float16)}, TypeError, "input of type float16"),
    ],
)
def test_refusals_name_their_cause(arguments, error, reason):
    with pytest.raises(error, match=reason):
        cudaconv.gaussian_filter(**{"input": np.ones((4, 4)), "sigma": 1, **arguments})
