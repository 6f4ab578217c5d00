# SPDX-License-Identifier: MIT
"""Turns the settings of gaussian_filter into a pass for each axis, with its taps."""

import functools
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from ._arrays import Array, read_number
from ._planes import Border, Extent, Window
from ._types import FLOAT64, DType, choose, read_axes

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

_PLAIN_TYPES = {int, float, str, type(None)}


class Pass(NamedTuple):
    """The filter along one axis."""

    axis: int
    sigma: float
    order: int
    radius: int
    border: Border

    @property
    def fits_float32(self) -> bool:
        """Further out the taps would be 0 there, and turn an infinity into NaN."""
        return self.radius <= 12 * self.sigma

    def window(self, cval: float) -> Window:
        return Window(Extent.SAME, self.border, cval)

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
    if isinstance(value, str) or not np.iterable(value):
        return [value] * count
    values = list(value)
    if len(values) != count:
        raise ValueError(
            f"{name} has {len(values)} values, but {count} axes are filtered"
        )
    return values


def _read_pass(
    axis: int, sigma: Any, order: Any, mode: str, radius: Any, truncate: float
) -> Pass:
    # SciPy squares a float32 sigma as float32.
    if not isinstance(sigma, np.floating):
        sigma = float(read_number(sigma, "sigma"))
    reach = truncate * float(sigma) + 0.5 if radius is None else operator.index(radius)
    if not -1 < reach < _MAX_RADIUS + 1:
        raise ValueError(
            f"the radius is {reach:g}, but must be from 0 to {_MAX_RADIUS}"
        )
    if operator.index(order) < 0:
        raise ValueError(f"order is {order}, but must not be negative")
    return Pass(axis, sigma, int(order), int(reach), choose("mode", mode, _MODES))


def _read_passes(
    ndim: int,
    sigma: Any,
    order: Any,
    mode: Any,
    truncate: float,
    radius: Any,
    axes: Any,
) -> tuple[Pass, ...]:
    chosen = range(ndim) if axes is None else read_axes(axes, ndim)
    settings = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    columns = [
        _for_each_axis(name, value, len(chosen)) for name, value in settings.items()
    ]
    return tuple(
        _read_pass(axis, s, o, m, r, truncate)
        for axis, s, o, m, r in zip(chosen, *columns, strict=True)
        if s > _LEAST_SIGMA
    )


_recall_passes = functools.lru_cache(maxsize=64, typed=True)(_read_passes)


def read_passes(*settings: Any) -> tuple[Pass, ...]:
    """Takes the arguments of _read_passes.

    Reading them takes a good part of a call on a GPU, so they are remembered, unless
    one could change, as an array can.
    """
    for value in settings:
        is_plain = type(value) in _PLAIN_TYPES or (
            type(value) is tuple and _PLAIN_TYPES.issuperset(map(type, value))
        )
        if not is_plain:
            return _read_passes(*settings)
    return _recall_passes(*settings)
