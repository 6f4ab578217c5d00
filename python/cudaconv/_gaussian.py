# SPDX-License-Identifier: MIT
"""gaussian_filter of scipy.ndimage."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from ._arrays import Array, is_array, read_dtype, read_number, wrap
from ._eager import eager
from ._passes import read_passes
from ._separable import run_passes
from ._types import ArrayT, DType, HostArray, check_dtype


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
    check_dtype(image.dtype, "input")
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
    """Filters with a Gaussian or its derivatives, like scipy.ndimage.gaussian_filter.

    All axes are filtered, unless `axes` names some: (0, 1) for a color image,
    and (-2, -1) for a batch of planes. `sigma`, `order`, `mode` and `radius` are one
    value, or one for each filtered axis. `output` is an array to fill, or the result's
    type, which by default is the input's. Integer results are cut off, not rounded.
    """
    image = wrap(input, "input")
    dtype = _find_dtype(output, image)
    cval = complex(read_number(cval, "cval"))
    passes = read_passes(len(image.shape), sigma, order, mode, truncate, radius, axes)
    with image.on_its_device():
        result = run_passes(image, passes, cval, dtype).data
        if output is not None and is_array(output):
            output[...] = result
            result = output
    return cast(ArrayT, result)
