# SPDX-License-Identifier: MIT
"""gaussian_filter of scipy.ndimage."""

import functools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.polynomial import polynomial

from ._arrays import Array, is_array, read_dtype, wrap
from ._planes import Border, Extent, Window, correlate, correlate_separable
from ._types import (
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    ArrayT,
    DType,
    HostArray,
    check_dtype,
    choose,
    read_axes,
)

_MODES = {
    "reflect": Border.REFLECT,
    "grid-mirror": Border.REFLECT,
    "constant": Border.ZERO,
    "grid-constant": Border.ZERO,
    "nearest": Border.REPLICATE,
    "mirror": Border.MIRROR,
    "wrap": Border.WRAP,
    "grid-wrap": Border.WRAP,
}

_LEAST_SIGMA = 1e-15  # up to which SciPy leaves an axis alone
_MAX_RADIUS = 1 << 20


class _Pass(NamedTuple):
    """The filter along one axis."""

    axis: int
    sigma: float
    order: int
    radius: int
    border: Border

    def taps(self, dtype: DType) -> Array:
        return _make_taps(self.sigma, self.order, self.radius, dtype)


@functools.lru_cache(maxsize=64, typed=True)
def _make_taps(sigma: float, order: int, radius: int, dtype: DType) -> Array:
    """One row, to correlate with.

    The n-th derivative of the bell is the bell times a polynomial p(n), where
    p(n + 1) = p(n)' - p(n) x / sigma^2.
    """
    variance = sigma * sigma
    x = np.arange(-radius, radius + 1, dtype=FLOAT64)
    bell = np.exp(-0.5 / variance * x**2)
    factor: Any = np.ones(1)
    for _ in range(order):
        scaled = polynomial.polymulx(factor) * (-1 / np.float64(variance))
        factor = polynomial.polyadd(polynomial.polyder(factor), scaled)
    taps = polynomial.polyval(x, factor) * (bell / bell.sum())
    return Array(taps[None, ::-1]).packed(dtype)


def _for_each_axis(name: str, value: Any, count: int) -> list[Any]:
    if value is None or isinstance(value, (int, float, str)) or not np.iterable(value):
        return [value] * count
    values = list(value)
    if len(values) != count:
        raise ValueError(
            f"{name} has {len(values)} values, but {count} axes are filtered"
        )
    return values


def _read_pass(
    axis: int, sigma: Any, order: Any, mode: str, radius: Any, truncate: float
) -> _Pass:
    # SciPy squares a float32 sigma as float32.
    sigma = sigma if isinstance(sigma, np.floating) else float(sigma)
    reach = truncate * float(sigma) + 0.5 if radius is None else operator.index(radius)
    if not -1 < reach < _MAX_RADIUS + 1:
        raise ValueError(
            f"the radius is {reach:g}, but must be from 0 to {_MAX_RADIUS}"
        )
    if operator.index(order) < 0:
        raise ValueError(f"order is {order}, but must not be negative")
    return _Pass(axis, sigma, int(order), int(reach), choose("mode", mode, _MODES))


def _run_pass(image: Array, step: _Pass, cval: float, pair_sign: int = 0) -> Array:
    """The axes before the pass's count planes or rows, and those after it columns."""
    shape, taps = image.shape, step.taps(image.dtype)
    before, after = math.prod(shape[: step.axis]), math.prod(shape[step.axis + 1 :])
    if after == 1:
        planes = image.reshaped((before, shape[step.axis]))
    else:
        planes = image.reshaped((before, shape[step.axis], after))
        taps = taps.reshaped(taps.shape[::-1])
    window = Window(Extent.SAME, step.border, cval)
    return correlate(planes, taps, window, pair_sign).reshaped(shape)


def _filter_floats(
    image: Array, passes: list[_Pass], cval: float, dtype: DType
) -> Array:
    """The last two axes share one trip through memory, if they share a border.

    The order of the passes matters only where each fills in `cval` anew.
    """
    fits = np.promote_types(image.dtype, dtype) == FLOAT32
    work = FLOAT32 if fits else FLOAT64
    image = image.packed(work)
    has_fill = cval != 0 and any(step.border == Border.ZERO for step in passes)
    plane = sorted([step for step in passes if step.axis >= len(image.shape) - 2])
    if len(plane) == 2 and plane[0].border == plane[1].border and not has_fill:
        window = Window(Extent.SAME, plane[0].border)
        image = correlate_separable(
            image, plane[0].taps(work), plane[1].taps(work), window
        )
        passes = [step for step in passes if step not in plane]
    for step in passes:
        image = _run_pass(image, step, cval)
    return image.packed(dtype)


def _cut(sums: Array, dtype: DType) -> Array:
    """Towards 0. On a GPU, a direct cast would clamp what SciPy lets wrap round."""
    if dtype != np.uint64:
        sums = sums.packed(INT32 if dtype.itemsize < INT32.itemsize else INT64)
    return sums.packed(np.dtype(np.uint8) if dtype.kind == "b" else dtype)


def _filter_integers(
    image: Array, passes: list[_Pass], cval: float, dtype: DType
) -> Array:
    """SciPy stores each pass in the result's type."""
    for step in passes:
        pair_sign = -1 if step.order % 2 else 1
        image = _cut(_run_pass(image.packed(FLOAT64), step, cval, pair_sign), dtype)
    return image.packed(dtype)


def _filter(image: Array, passes: list[_Pass], cval: complex, dtype: DType) -> Array:
    if not passes or 0 in image.shape:
        result = image.empty(image.shape, dtype)
        result.data[...] = image.data
        return result
    if image.dtype.kind == "c":
        part_type = np.dtype(dtype.char.lower())
        real, imaginary = (
            _filter_floats(part, passes, fill, part_type)
            for part, fill in zip(image.parts(), (cval.real, cval.imag), strict=True)
        )
        return real.as_complex(imaginary, dtype)
    if cval.imag:
        raise TypeError(f"cval is {cval}, but the input is not complex")
    run = _filter_floats if dtype.kind in "fc" else _filter_integers
    return run(image, passes, float(cval.real), dtype)


def _read_target(output: Any, image: Array) -> Array:
    target = wrap(output, "output")
    if type(target) is not type(image) or target.gpu != image.gpu:
        raise TypeError(
            "output must be the same kind of array as input, on the same device"
        )
    if target.shape != image.shape:
        raise ValueError(
            f"output has the shape {target.shape}, but input has {image.shape}"
        )
    return target


def _find_dtype(output: Any, image: Array) -> DType:
    if output is None:
        return image.dtype
    dtype = (
        _read_target(output, image).dtype if is_array(output) else read_dtype(output)
    )
    if image.dtype.kind == "c" and dtype.kind != "c":
        raise TypeError(f"output is {dtype}, but must be complex like the input")
    return check_dtype(dtype, "output")


def gaussian_filter(
    input: ArrayT | HostArray,
    sigma: float | Iterable[float],
    order: int | Iterable[int] = 0,
    output: Any = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Iterable[int | None] | None = None,
    axes: int | Iterable[int] | None = None,
) -> ArrayT:
    """Filters with a Gaussian or its derivatives, as scipy.ndimage.gaussian_filter does.

    All axes are filtered, unless `axes` names some: use (0, 1) for a color image, and
    (-2, -1) for a batch of planes. `sigma`, `order`, `mode` and `radius` are one value,
    or one for each filtered axis. `output` is the result's type, which by default is
    the input's, or an array to fill. Integer results are cut off and not rounded.
    """
    image = wrap(input, "input")
    dtype = _find_dtype(output, image)
    ndim = len(image.shape)
    chosen = range(ndim) if axes is None else read_axes(axes, ndim)
    settings = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    columns = [
        _for_each_axis(name, value, len(chosen)) for name, value in settings.items()
    ]
    passes = [
        _read_pass(axis, s, o, m, r, truncate)
        for axis, s, o, m, r in zip(chosen, *columns, strict=True)
        if s > _LEAST_SIGMA
    ]
    with image.on_its_device():
        result = _filter(image, passes, cval, dtype).data
        if output is not None and is_array(output):
            output[...] = result
            result = output
    return cast(ArrayT, result)
