# SPDX-License-Identifier: MIT
"""Luminance and color opponency."""

import math
from collections.abc import Callable
from typing import Literal, cast

import numpy as np

from . import _contexts, _native
from ._arrays import Array, read_number, wrap
from ._eager import eager
from ._types import FLOAT32, ArrayT, HostArray, choose, read_axes

_WEIGHTS = {"mean": 0, "ntsc": 1}  # CudaconvLuminance


def _read_signals(image: Array, channel_axis: int) -> Array:
    """As float32, with the channels last."""
    axis = read_axes(channel_axis, len(image.shape))
    if image.shape[axis[0]] != 3:
        raise ValueError(
            f"rgb has the shape {tuple(image.shape)}, but axis {channel_axis} must "
            "hold just R, G and B. Set channel_axis, or leave out alpha."
        )
    dtype = image.dtype
    if dtype.kind != "f" and dtype not in (np.uint8, np.uint16):
        raise TypeError(
            f"rgb of type {dtype} is not supported, since its white is unknown. "
            "Convert it to float32, uint8 or uint16."
        )
    signals = image.moved(axis, (-1,)).packed(FLOAT32)
    if dtype.kind == "u":
        signals.data /= np.iinfo(dtype).max
    return signals


def _map(
    signals: Array, function: Callable[..., None], count: int, *settings: float
) -> list[Array]:
    """The `count` maps that a function of the library makes."""
    shape = signals.shape[:-1]
    matrix = (math.prod(shape[:-1]), math.prod(shape[-1:]))
    maps = [signals.empty(matrix, FLOAT32) for _ in range(count)]
    capsules = [array.export() for array in (signals.reshaped((*matrix, 3)), *maps)]
    numbers = [read_number(value, "a setting") for value in settings]
    _contexts.call(signals.stream(), function, *capsules, *numbers)
    return [array.reshaped(shape) for array in maps]


@eager
def luminance(
    rgb: ArrayT | HostArray,
    weights: Literal["mean", "ntsc"] = "mean",
    *,
    channel_axis: int = -1,
) -> ArrayT:
    """The mean of R, G and B, or NTSC's mix, as float32 without the channel axis.

    uint8 and uint16 are first scaled to 0..1.
    """
    image, mix = wrap(rgb, "rgb"), choose("weights", weights, _WEIGHTS)
    with image.on_its_device():
        (gray,) = _map(_read_signals(image, channel_axis), _native.luminance, 1, mix)
    return cast(ArrayT, gray.data)


@eager
def opponency(
    rgb: ArrayT | HostArray,
    threshold: float = 0.1,
    lo: float = 0.0,
    hi: float = 1.0,
    *,
    channel_axis: int = -1,
) -> tuple[ArrayT, ArrayT]:
    """The red-green and the blue-yellow map, as float32 without the channel axis.

    Each is the difference of two colors' shares, which are clamped to lo..hi, so by
    default it lies in -1..1. Both are `lo` where the mean luminance is under
    `threshold`. uint8 and uint16 are first scaled to 0..1.
    """
    image = wrap(rgb, "rgb")
    with image.on_its_device():
        rg, by = _map(
            _read_signals(image, channel_axis), _native.opponency, 2, threshold, lo, hi
        )
    return rg.data, by.data


@eager
def rgby(
    rgb: ArrayT | HostArray, threshold: float = 0.1, *, channel_axis: int = -1
) -> ArrayT:
    """The mean luminance and both opponency maps as float32, in place of R, G and B."""
    image = wrap(rgb, "rgb")
    with image.on_its_device():
        signals = _read_signals(image, channel_axis)
        maps = _map(signals, _native.luminance, 1, _WEIGHTS["mean"])
        maps += _map(signals, _native.opponency, 2, threshold, 0, 1)
        return cast(
            ArrayT, image.module.stack([array.data for array in maps], channel_axis)
        )
