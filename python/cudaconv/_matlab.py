# SPDX-License-Identifier: MIT
"""conv2 of MATLAB and Octave."""

import math
from collections.abc import Iterable
from typing import Any, overload

import numpy as np

from ._arrays import Array, find_home, wrap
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
from ._planes import Border, Extent, Window, correlate_separable
from ._types import (
    FLOAT32,
    FLOAT64,
    ArrayT,
    DType,
    HostArray,
    Shape,
    Tensor,
    choose,
    work_dtype,
)


def _find_dtype(arrays: list[Array]) -> DType:
    """Single if any operand is, and else double, even for integers."""
    chars = {array.dtype.char for array in arrays}
    real = FLOAT32 if chars & set("efF") else FLOAT64
    return np.promote_types(real, np.complex64) if chars & set("FD") else real


def _as_matrix(array: Array) -> Array:
    """A vector is a row."""
    return (
        array.reshaped((1, math.prod(array.shape))) if len(array.shape) < 2 else array
    )


def _as_vector(array: Array, name: str, shape: Shape) -> Array:
    if sum(length > 1 for length in array.shape) > 1:
        raise ValueError(
            f"{name} must be a vector, but has the shape {tuple(array.shape)}"
        )
    return array.reshaped(tuple(math.prod(array.shape) if n < 0 else n for n in shape))


def _shape_of_zeros(image: Shape, kernel: Shape, window: Window) -> Shape:
    """For an empty operand. No side of a full result is shorter than an operand's."""
    *planes, height, width = window.output_shape(
        image, tuple(max(n, 1) for n in kernel)
    )
    if window.extent != Extent.FULL:
        return (*planes, height, width)
    return (
        *planes,
        height if image[-2] else kernel[0],
        width if image[-1] else kernel[1],
    )


def _convolve(
    image: Array, kernel: Array, home: Array, window: Window, dtype: DType
) -> Array:
    if 0 in image.shape or 0 in kernel.shape:
        return home.full(
            _shape_of_zeros(image.shape, kernel.shape, window), work_dtype(dtype), 0
        )
    if gains_by_swapping(image, kernel, window):
        image, kernel = kernel, image
    return correlate_parts(home.adopt(image), kernel.flipped(), window, dtype)


def _apply(
    image: Array, kernels: list[Array], home: Array, window: Window, dtype: DType
) -> Array:
    kernels = [widen(kernel, dtype) for kernel in kernels]
    is_plain = dtype.kind == "f" and all(
        0 not in array.shape for array in (image, *kernels)
    )
    if is_plain and [kernel.gpu for kernel in kernels] == [None, None]:
        column, row = (kernel.flipped().packed(dtype) for kernel in kernels)
        return correlate_separable(home.adopt(image), column, row, window)
    for kernel in kernels:
        image = _convolve(image, kernel, home, window, dtype)
    return image


def _read_operands(operands: tuple[Any, ...]) -> tuple[Array, list[Array]]:
    """The image, and the kernel or its column and its row."""
    if len(operands) == 2:
        kernel = _as_matrix(wrap(operands[1], "b"))
        check_kernel(kernel)
        return _as_matrix(wrap(operands[0], "a")), [kernel]
    if len(operands) != 3:
        raise TypeError(f"conv2 takes two or three arrays, but got {len(operands)}")
    column = _as_vector(wrap(operands[0], "u"), "u", (-1, 1))
    row = _as_vector(wrap(operands[1], "v"), "v", (1, -1))
    return _as_matrix(wrap(operands[2], "a")), [column, row]


@overload
def conv2(
    a: ArrayT | HostArray,
    b: Tensor | HostArray,
    /,
    shape: ExtentName = "full",
    *,
    axes: Iterable[int] | None = None,
) -> ArrayT: ...
@overload
def conv2(
    u: Tensor | HostArray,
    v: Tensor | HostArray,
    a: ArrayT | HostArray,
    /,
    shape: ExtentName = "full",
    *,
    axes: Iterable[int] | None = None,
) -> ArrayT: ...
@eager
def conv2(
    *operands: Any, shape: str | None = None, axes: Iterable[int] | None = None
) -> Any:
    """conv2(a, b, shape) or conv2(u, v, a, shape), as in MATLAB.

    The second form convolves each column of `a` with the vector `u`, and each row with
    `v`. The result is float32 if an operand is, and else float64. With two `axes`, `a`
    may have more, and each plane that those two span is convolved.
    """
    if operands and isinstance(operands[-1], str):
        if shape is not None:
            raise TypeError("conv2 got two values for shape")
        operands, shape = operands[:-1], operands[-1]
    window = Window(
        choose("shape", "full" if shape is None else shape, EXTENTS), Border.ZERO
    )
    image, kernels = _read_operands(operands)
    home, dtype = find_home(image, *kernels), _find_dtype([image, *kernels])
    with home.on_its_device():
        return on_planes(
            image,
            axes,
            dtype,
            lambda planes: _apply(planes, kernels, home, window, dtype),
        ).data
