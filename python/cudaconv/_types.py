# SPDX-License-Identifier: MIT
"""The types of arguments, and the checks of them that all functions share."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
DType = np.dtype[Any]
Shape = tuple[int, ...]
HostArray = NDArray[Any] | Sequence[Any]


class Tensor(Protocol):
    """An array of NumPy, CuPy or PyTorch."""

    def __dlpack_device__(self) -> Any: ...


# The kind of array that a function gets and gives. Without a tensor, it is NumPy's.
if TYPE_CHECKING:
    import typing_extensions

    ArrayT = typing_extensions.TypeVar("ArrayT", default=NDArray[Any], bound=Tensor)
else:
    ArrayT = TypeVar("ArrayT")

FLOAT32 = np.dtype(np.float32)
FLOAT64 = np.dtype(np.float64)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)


def work_dtype(dtype: DType) -> DType:
    """In which the library makes sums of that type. Narrower integers wrap alike."""
    if dtype.kind in "fc":
        return np.dtype(dtype.char.lower())
    return INT64 if dtype.itemsize > INT32.itemsize else INT32


def check_dtype(dtype: DType, name: str, floats: str = "fdFD") -> DType:
    """`floats` are NumPy's letters for those that are allowed."""
    if dtype.kind not in "biu" and dtype.char not in floats:
        raise TypeError(
            f"{name} of type {dtype} is not supported. Use float32 or float64."
        )
    return dtype


def choose(name: str, word: str, table: Mapping[str, T]) -> T:
    if not isinstance(word, str) or word not in table:
        raise ValueError(f"{name} is {word!r}, but must be one of {', '.join(table)}")
    return table[word]


def read_axes(axes: int | Iterable[int], ndim: int) -> tuple[int, ...]:
    """Counts them from 0."""
    given = [
        operator.index(a) for a in (axes if isinstance(axes, Iterable) else [axes])
    ]
    for axis in given:
        if not -ndim <= axis < ndim:
            raise ValueError(f"axis {axis} is out of range for an array of {ndim} axes")
    counted = tuple([axis % ndim for axis in given])
    if len(set(counted)) < len(counted):
        raise ValueError(f"axes must be unique, but are {tuple(given)}")
    return counted
