# SPDX-License-Identifier: MIT
"""Correlates the planes that the last two axes of an array span.

Image and taps are packed, and have one type that the C library knows. The taps may be
on the host while the image is on a GPU.
"""

import enum
from collections.abc import Callable
from typing import NamedTuple

from . import _contexts, _native
from ._arrays import Array
from ._types import Shape


class Extent(enum.IntEnum):
    """CudaconvShape."""

    SAME = 0
    FULL = 1
    VALID = 2


class Border(enum.IntEnum):
    """CudaconvBorder."""

    REPLICATE = 0
    ZERO = 1
    REFLECT = 2
    MIRROR = 3
    WRAP = 4


class Window(NamedTuple):
    """Which outputs there are, and what they see beyond the image."""

    extent: Extent
    border: Border
    fill: complex = 0  # in place of the zeros of Border.ZERO
    # With Extent.SAME, whether an even kernel's anchor is its later middle tap.
    anchors_late: bool = False

    @property
    def has_fill(self) -> bool:
        return self.border == Border.ZERO and self.fill != 0

    def anchor(self, taps: int) -> int:
        return (taps if self.anchors_late else taps - 1) // 2

    def margins(self, taps: int) -> tuple[int, int]:
        """How far the kernel reaches before and after the image."""
        if self.extent == Extent.SAME:
            return self.anchor(taps), taps - 1 - self.anchor(taps)
        return (taps - 1, taps - 1) if self.extent == Extent.FULL else (0, 0)

    def output_shape(self, shape: Shape, taps: Shape) -> Shape:
        if self.extent == Extent.SAME:
            return shape
        sign = 1 if self.extent == Extent.FULL else -1
        height, width = (
            n + sign * (t - 1) for n, t in zip(shape[-2:], taps, strict=True)
        )
        return (*shape[:-2], max(height, 0), max(width, 0))


def _surround(image: Array, taps: Shape, window: Window) -> Array:
    """The library's only constant border is zero."""
    (top, bottom), (left, right) = map(window.margins, taps)
    *planes, height, width = image.shape
    shape = (*planes, top + height + bottom, left + width + right)
    padded = image.full(shape, image.dtype, window.fill)
    padded.data[..., top : top + height, left : left + width] = image.data
    return padded


def _run(
    function: Callable[..., None],
    image: Array,
    taps: Shape,
    window: Window,
    *kernel: object,
) -> Array:
    """`kernel` is what the function of _native takes after the window."""
    out = image.empty(window.output_shape(image.shape, taps), image.dtype)
    params = window.extent, window.border, *map(window.anchor, taps)
    _contexts.call(
        image.stream(), function, image.export(), out.export(), params, *kernel
    )
    return out


def correlate(image: Array, kernel: Array, window: Window, pair_sign: int = 0) -> Array:
    """With a kernel that is not empty. lib/convolve.h explains `pair_sign`."""
    if window.has_fill:
        image = _surround(image, kernel.shape, window)
        window = Window(Extent.VALID, Border.ZERO)
    return _run(
        _native.correlate, image, kernel.shape, window, kernel.export(), pair_sign
    )


def correlate_separable(
    image: Array, column: Array, row: Array, window: Window
) -> Array:
    """With two vectors on the host, each a matrix of one row or column, and no fill."""
    taps = max(column.shape), max(row.shape)
    return _run(
        _native.correlate_separable, image, taps, window, column.export(), row.export()
    )
