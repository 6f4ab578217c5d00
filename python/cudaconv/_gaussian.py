# SPDX-License-Identifier: MIT
"""gaussian_filter of scipy.ndimage."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np

from ._arrays import Array, is_array, read_dtype, wrap
from ._eager import eager
from ._passes import Pass, read_passes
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
)


def _run_pass(image: Array, step: Pass, cval: float, pair_sign: int = 0) -> Array:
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
    image: Array, passes: Sequence[Pass], cval: float, dtype: DType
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


def _cut(sums: Array, dtype: DType, may_overflow: bool) -> Array:
    """Towards 0. On a GPU, a direct cast would clamp what SciPy lets wrap round."""
    if may_overflow and dtype != np.uint64:
        sums = sums.packed(INT32 if dtype.itemsize < INT32.itemsize else INT64)
    return sums.packed(np.dtype(np.uint8) if dtype.kind == "b" else dtype)


def _filter_integers(
    image: Array, passes: Sequence[Pass], cval: float, dtype: DType
) -> Array:
    """SciPy stores each pass in the result's type."""
    for step in passes:
        may_overflow = step.order > 0 or cval != 0 or image.dtype != dtype
        sums = _run_pass(image.packed(FLOAT64), step, cval, -1 if step.order % 2 else 1)
        image = _cut(sums, dtype, may_overflow)
    return image.packed(dtype)


def _filter(image: Array, passes: Sequence[Pass], cval: complex, dtype: DType) -> Array:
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


@eager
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

    All axes are filtered, unless `axes` names some: use (0, 1) for a color image,
    and (-2, -1) for a batch of planes. `sigma`, `order`, `mode` and `radius` are one
    value, or one for each filtered axis. `output` is an array to fill, or the result's
    type, which by default is the input's. Integer results are cut off, not rounded.
    """
    image = wrap(input, "input")
    dtype = _find_dtype(output, image)
    passes = read_passes(len(image.shape), sigma, order, mode, truncate, radius, axes)
    with image.on_its_device():
        result = _filter(image, passes, cval, dtype).data
        if output is not None and is_array(output):
            output[...] = result
            result = output
    return cast(ArrayT, result)
