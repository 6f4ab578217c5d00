# SPDX-License-Identifier: MIT
"""convolve2d and correlate2d of scipy.signal."""

import operator
from collections.abc import Iterable
from typing import Literal, cast

import numpy as np

from ._arrays import Array, find_home, read_number, wrap
from ._convolve import (
    EXTENTS,
    ExtentName,
    check_kernel,
    correlate_parts,
    gains_by_swapping,
    on_planes,
    widen,
)
from ._eager import eager
from ._planes import Border, Extent, Window
from ._types import ArrayT, DType, HostArray, Tensor, check_dtype, choose, work_dtype

Boundary = Literal["fill", "pad", "wrap", "circular", "symm", "symmetric"]

_BOUNDARIES = {
    "fill": Border.ZERO,
    "pad": Border.ZERO,
    "wrap": Border.WRAP,
    "circular": Border.WRAP,
    "symm": Border.REFLECT,
    "symmetric": Border.REFLECT,
}


def _read_fill(fillvalue: complex, dtype: DType) -> complex:
    """As a number of the result's type, and then of the one that it is summed in."""
    try:
        fill = np.array(read_number(fillvalue, "fillvalue"), dtype)
        return cast(
            complex,
            (fill if dtype.kind == "c" else fill.astype(work_dtype(dtype))).item(),
        )
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"fillvalue is {fillvalue!r}, but must be one number that {dtype} holds"
        ) from error


def _valid_needs_swap(image: Array, kernel: Array, window: Window) -> bool:
    """With mode='valid', SciPy takes the smaller operand as the kernel."""
    plane = tuple(image.shape[-2:])
    if window.extent != Extent.VALID or all(map(operator.ge, plane, kernel.shape)):
        return False
    if len(image.shape) > 2 or not all(map(operator.le, plane, kernel.shape)):
        raise ValueError(
            f"mode='valid' is not supported for planes of {plane} and a kernel of "
            f"{tuple(kernel.shape)}: one must be at least as large as the other on "
            "both axes, and in a stack that must be the planes"
        )
    return True


def _correlate(
    image: Array, kernel: Array, home: Array, window: Window, dtype: DType
) -> Array:
    if 0 in kernel.shape or (0 in image.shape and not window.has_fill):
        return home.full(
            window.output_shape(image.shape, kernel.shape), work_dtype(dtype), 0
        )
    if gains_by_swapping(image, kernel, window) and kernel.is_finite():
        image, kernel = kernel.flipped(), image.flipped()
    return correlate_parts(home.adopt(image), kernel, window, dtype)


def _filter(
    operands: tuple[object, object],
    mode: str,
    boundary: str,
    fillvalue: complex,
    axes: Iterable[int] | None,
    *,
    convolves: bool,
) -> object:
    first, second = wrap(operands[0], "in1"), wrap(operands[1], "in2")
    check_kernel(second)
    home = find_home(first, second)
    dtype = check_dtype(np.promote_types(first.dtype, second.dtype), "a result")
    if dtype.kind == "b":
        raise TypeError(
            "two boolean arrays are not supported. Convert one to integers."
        )
    border = choose("boundary", boundary, _BOUNDARIES)
    fill = _read_fill(fillvalue, dtype) if border == Border.ZERO else 0
    window = Window(choose("mode", mode, EXTENTS), border, fill, anchors_late=convolves)

    def apply(image: Array) -> Array:
        kernel = widen(second, dtype)
        swaps = _valid_needs_swap(image, kernel, window)
        if swaps:
            image, kernel = kernel, image
        kernel = kernel.flipped() if convolves else kernel.conjugated()
        result = _correlate(image, kernel, home, window, dtype)
        return result.flipped() if swaps and not convolves else result

    with home.on_its_device():
        return on_planes(first, axes, dtype, apply).data


@eager
def convolve2d(
    in1: ArrayT | HostArray,
    in2: Tensor | HostArray,
    mode: ExtentName = "full",
    boundary: Boundary = "fill",
    fillvalue: complex = 0,
    *,
    axes: Iterable[int] | None = None,
) -> ArrayT:
    """Convolves two 2-D arrays, as scipy.signal.convolve2d does.

    `mode` gives the size of the result, and `boundary` what lies around `in1`. The
    result has the operands' common type, so small integers wrap round. With two `axes`,
    `in1` may have more, and each plane that those two span is convolved with `in2`.
    """
    return cast(
        ArrayT, _filter((in1, in2), mode, boundary, fillvalue, axes, convolves=True)
    )


@eager
def correlate2d(
    in1: ArrayT | HostArray,
    in2: Tensor | HostArray,
    mode: ExtentName = "full",
    boundary: Boundary = "fill",
    fillvalue: complex = 0,
    *,
    axes: Iterable[int] | None = None,
) -> ArrayT:
    """Cross-correlates two 2-D arrays, as scipy.signal.correlate2d does.

    The arguments are those of convolve2d. A complex `in2` is conjugated.
    """
    return cast(
        ArrayT, _filter((in1, in2), mode, boundary, fillvalue, axes, convolves=False)
    )
