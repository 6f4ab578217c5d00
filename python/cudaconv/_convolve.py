# SPDX-License-Identifier: MIT
"""Brings operands of any type, place and order of axes to _planes.py."""

import math
from collections.abc import Callable, Iterable
from typing import Literal

from ._arrays import Array
from ._planes import Border, Extent, Window, correlate
from ._types import DType, read_axes, work_dtype

ExtentName = Literal["full", "same", "valid"]
EXTENTS = {"full": Extent.FULL, "same": Extent.SAME, "valid": Extent.VALID}


def widen(array: Array, dtype: DType) -> Array:
    """For a result of `dtype`. A real operand stays real."""
    return array.packed(dtype if array.dtype.kind == "c" else work_dtype(dtype))


def gains_by_swapping(image: Array, kernel: Array, window: Window) -> bool:
    """A full convolution with zeros around commutes, and costs less with the smaller
    kernel. But as a tap, a NaN would meet those zeros and reach every output.
    """
    return (
        (window.extent, window.border, window.fill) == (Extent.FULL, Border.ZERO, 0)
        and len(image.shape) == 2
        and 0 < math.prod(image.shape) < math.prod(kernel.shape)
        and image.is_finite()
    )


def correlate_parts(image: Array, kernel: Array, window: Window, dtype: DType) -> Array:
    """For widened operands, of which either may be complex."""
    work = work_dtype(dtype)
    if window.fill.imag:
        image = image.packed(dtype)
    kernels = [part.packed(work) for part in kernel.parts()]
    sums = []
    for part, fill in zip(
        image.parts(), (window.fill.real, window.fill.imag), strict=False
    ):
        packed = part.packed(work)
        sums += [
            correlate(packed, taps, window._replace(fill=fill)) for taps in kernels
        ]
    if len(sums) == 4:
        sums[0].data -= sums[3].data
        sums[1].data += sums[2].data
    return sums[0] if len(sums) == 1 else sums[0].as_complex(sums[1], dtype)


def on_planes(
    image: Array,
    axes: Iterable[int] | None,
    dtype: DType,
    apply: Callable[[Array], Array],
) -> Array:
    """Gives `apply` the widened image with `axes` last, and puts them back."""
    if axes is None:
        if len(image.shape) != 2:
            raise ValueError(
                f"the input must be 2-D, but has the shape {tuple(image.shape)}. "
                "To filter a stack of planes, name their two axes, as in axes=(-2, -1)."
            )
        return apply(widen(image, dtype)).packed(dtype)
    pair = read_axes(axes, len(image.shape))
    if len(pair) != 2:
        raise ValueError(f"axes must name the two axes of a plane, but are {pair}")
    planes = widen(image.moved(pair, (-2, -1)), dtype)
    return apply(planes).moved((-2, -1), pair).packed(dtype)


def check_kernel(kernel: Array) -> None:
    if len(kernel.shape) != 2:
        raise ValueError(
            f"the kernel must be 2-D, but has the shape {tuple(kernel.shape)}"
        )
