# SPDX-License-Identifier: MIT
"""Runs the passes of gaussian_filter over an array of any type and number of axes."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from ._arrays import Array
from ._passes import Pass
from ._planes import correlate, correlate_separable
from ._types import FLOAT32, FLOAT64, INT32, INT64, DType, work_dtype

# Numbers that are converted or padded at a time. The CPU's fit its cache, and the
# GPU's outlast the Python around them.
_CPU_SLAB = 1 << 20
_GPU_SLAB = 1 << 24


def _as_lines(image: Array, axis: int) -> Array:
    """With three axes: all before `axis`, itself, and all after it."""
    shape = image.shape
    return image.reshaped(
        (math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))
    )


def _correlate_lines(
    lines: Array, step: Pass, cval: float, pair_sign: int = 0
) -> Array:
    taps, window = step.taps(lines.dtype), step.window(cval)
    if lines.shape[2] > 1:
        return correlate(lines, taps.reshaped(taps.shape[::-1]), window, pair_sign)
    return correlate(lines.reshaped(lines.shape[:2]), taps, window, pair_sign).reshaped(
        lines.shape
    )


def _in_slabs(
    image: Array, step: Pass, dtype: DType, run: Callable[[Array], Array]
) -> Array:
    """Gives `run` some lines at a time, since its copies are far larger than they."""
    lines = _as_lines(image, step.axis)
    before, length, after = lines.shape
    most = _CPU_SLAB if image.gpu is None else _GPU_SLAB
    count = max(most // (length + 2 * step.radius), 1)
    if count >= before * after:
        return run(lines).reshaped(image.shape)
    result = lines.empty(lines.shape, dtype)
    planes, columns = max(count // after, 1), min(count, after)
    for z, x in itertools.product(range(0, before, planes), range(0, after, columns)):
        slab = slice(z, z + planes), slice(None), slice(x, x + columns)
        result.data[slab] = run(lines[slab]).data
    return result.reshaped(image.shape)


def _run_on_floats(image: Array, step: Pass, cval: float) -> Array:
    def run(lines: Array) -> Array:
        return _correlate_lines(lines.packed(image.dtype), step, cval)

    if step.window(cval).has_fill:
        return _in_slabs(image, step, image.dtype, run)
    return run(_as_lines(image, step.axis)).reshaped(image.shape)


def _filter_floats(
    image: Array, passes: Sequence[Pass], cval: float, dtype: DType
) -> Array:
    """The last two axes share one trip through memory, if they share a border.

    The order of the passes matters only where each fills in `cval` anew.
    """
    fits = np.promote_types(image.dtype, dtype) == FLOAT32
    work = FLOAT32 if fits and all([step.fits_float32 for step in passes]) else FLOAT64
    image = image.packed(work)
    has_fill = cval != 0 and any(step.window(cval).has_fill for step in passes)
    plane = sorted([step for step in passes if step.axis >= len(image.shape) - 2])
    if len(plane) == 2 and plane[0].border == plane[1].border and not has_fill:
        window = plane[0].window(0)
        image = correlate_separable(
            image, plane[0].taps(work), plane[1].taps(work), window
        )
        passes = [step for step in passes if step not in plane]
    for step in passes:
        image = _run_on_floats(image, step, cval)
    return image.packed(dtype)


def _run_to_integers(image: Array, step: Pass, cval: float, dtype: DType) -> Array:
    """Cuts towards 0. On a GPU, a direct cast would clamp what SciPy lets wrap."""
    may_overflow = step.order > 0 or cval != 0 or image.dtype != dtype

    def run(lines: Array) -> Array:
        sums = _correlate_lines(
            lines.packed(FLOAT64), step, cval, -1 if step.order % 2 else 1
        )
        if may_overflow and dtype != np.uint64:
            sums = sums.packed(INT32 if dtype.itemsize < INT32.itemsize else INT64)
        return sums.packed(dtype)

    return _in_slabs(image, step, dtype, run)


def _filter_integers(
    image: Array, passes: Sequence[Pass], cval: float, dtype: DType
) -> Array:
    """SciPy stores each pass in the result's type, and a boolean as a byte."""
    stored = np.dtype(np.uint8) if dtype.kind == "b" else dtype
    for step in passes:
        image = _run_to_integers(image, step, cval, stored)
    return image.packed(dtype)


def run_passes(
    image: Array, passes: Sequence[Pass], cval: complex, dtype: DType
) -> Array:
    if not passes or 0 in image.shape:
        result = image.empty(image.shape, dtype)
        result.data[...] = image.data
        return result
    if image.dtype.kind == "c":
        real, imaginary = (
            _filter_floats(part, passes, fill, work_dtype(dtype))
            for part, fill in zip(image.parts(), (cval.real, cval.imag), strict=True)
        )
        return real.as_complex(imaginary, dtype)
    if cval.imag:
        raise TypeError(f"cval is {cval}, but the input is not complex")
    run = _filter_floats if dtype.kind in "fc" else _filter_integers
    return run(image, passes, float(cval.real), dtype)
