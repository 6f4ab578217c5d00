# SPDX-License-Identifier: MIT
"""One interface to the arrays of NumPy, CuPy and PyTorch.

An array's own library makes every copy and conversion, so these stay on its device,
its stream and its memory pool. CuPy and PyTorch are used only if the caller has
imported them.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from typing import Any

import numpy as np

from ._contexts import CPU, Stream
from ._types import DType, Shape, check_dtype

_DLPACK_CPU = 1


class Array:
    """NumPy's array. The subclasses override what their libraries spell otherwise."""

    library = "numpy"

    def __init__(self, data: Any) -> None:
        self.data = data
        self.shape: Shape = data.shape

    @property
    def module(self) -> Any:
        return sys.modules[self.library]

    @property
    def gpu(self) -> int | None:
        return None

    @property
    def dtype(self) -> DType:
        """In the machine's byte order."""
        dtype: DType = self.data.dtype.newbyteorder("=")
        return dtype

    def packed(self, dtype: DType) -> Array:
        """As the C library takes it. NumPy exports no read-only array."""
        data = self.data.astype(dtype, order="C", copy=not self.data.flags.behaved)
        return Array(data)

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return type(self)(self.module.empty(shape, dtype))

    def upload(self, data: Any) -> Array:
        return type(self)(self.module.asarray(data))

    def export(self) -> object:
        """A DLPack capsule, without any wait for a stream."""
        return self.data.__dlpack__()

    def stream(self) -> Stream:
        return CPU

    def on_its_device(self) -> contextlib.AbstractContextManager[object]:
        """Within which the other methods may be called."""
        return _ANYWHERE

    def full(self, shape: Shape, dtype: DType, value: complex) -> Array:
        result = self.empty(shape, dtype)
        result.data[...] = value
        return result

    def reshaped(self, shape: Shape) -> Array:
        return self if shape == self.shape else type(self)(self.data.reshape(shape))

    def __getitem__(self, index: tuple[slice, ...]) -> Array:
        return type(self)(self.data[index])

    def moved(self, sources: Shape, targets: Shape) -> Array:
        return type(self)(self.module.moveaxis(self.data, sources, targets))

    def flipped(self) -> Array:
        """On the last two axes."""
        return type(self)(self.data[..., ::-1, ::-1])

    def conjugated(self) -> Array:
        return type(self)(self.data.conj()) if self.dtype.kind == "c" else self

    def is_finite(self) -> bool:
        """On a GPU this waits for the stream."""
        return bool(self.module.isfinite(self.data).all())

    def parts(self) -> list[Array]:
        """The real part, and the imaginary one if there is any."""
        if self.dtype.kind != "c":
            return [self]
        return [type(self)(self.data.real), type(self)(self.data.imag)]

    def as_complex(self, imaginary: Array, dtype: DType) -> Array:
        result = self.empty(self.shape, dtype)
        result.data.real[...] = self.data
        result.data.imag[...] = imaginary.data
        return result

    def adopt(self, other: Array) -> Array:
        """`other`, which is here already or on the host, as this kind of array."""
        if type(other) is type(self) and other.gpu == self.gpu:
            return other
        return self.upload(np.asarray(other.packed(other.dtype).data))


class _CupyArray(Array):
    library = "cupy"

    @property
    def gpu(self) -> int:
        return int(self.data.device.id)

    def packed(self, dtype: DType) -> Array:
        return _CupyArray(self.data.astype(dtype, order="C", copy=False))

    def export(self) -> object:
        return self.data.__dlpack__(stream=-1)

    def stream(self) -> Stream:
        stream = self.module.cuda.get_current_stream()
        _refuse_capture(stream.ptr != 0 and stream.is_capturing())
        return Stream(self.gpu, stream.ptr, stream)

    def on_its_device(self) -> contextlib.AbstractContextManager[object]:
        device: contextlib.AbstractContextManager[object] = self.module.cuda.Device(
            self.gpu
        )
        return device


class _TorchArray(Array):
    library = "torch"

    @property
    def gpu(self) -> int | None:
        return self.data.get_device() if self.data.is_cuda else None

    @property
    def dtype(self) -> DType:
        return _from_torch_dtype(self.data.dtype)

    def packed(self, dtype: DType) -> Array:
        data, wanted = self.data, _to_torch_dtype(dtype)
        if data.dtype != wanted:
            data = data.to(wanted, memory_format=self.module.contiguous_format)
        # A view may stand for the negative or the conjugate of its memory.
        if data.is_neg() or data.is_conj():
            data = data.resolve_conj().resolve_neg()
        return _TorchArray(data.contiguous())

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return _TorchArray(self.data.new_empty(shape, dtype=_to_torch_dtype(dtype)))

    def upload(self, data: Any) -> Array:
        # PyTorch refuses a negative stride even on an axis of length 1.
        return _TorchArray(self.module.as_tensor(data.copy(), device=self.data.device))

    def flipped(self) -> Array:
        return _TorchArray(self.data.flip(-2, -1))

    def export(self) -> object:
        return self.module.to_dlpack(self.data)

    def stream(self) -> Stream:
        gpu, cuda = self.gpu, self.module.cuda
        if gpu is None:
            return CPU
        _refuse_capture(cuda.is_current_stream_capturing())
        return Stream(gpu, cuda.current_stream(gpu).cuda_stream)

    def on_its_device(self) -> contextlib.AbstractContextManager[object]:
        return _ANYWHERE if self.gpu is None else self.module.cuda.device(self.gpu)


_ANYWHERE = contextlib.nullcontext()


def _refuse_capture(is_capturing: bool) -> None:
    """A replay would use whatever taps a later call has uploaded."""
    if is_capturing:
        raise RuntimeError("cudaconv cannot be captured in a CUDA graph")


@functools.cache
def _to_torch_dtype(dtype: DType) -> Any:
    return getattr(sys.modules["torch"], dtype.name)


@functools.cache
def _from_torch_dtype(dtype: Any) -> DType:
    name = str(dtype).removeprefix("torch.")
    if name not in np.sctypeDict:
        raise TypeError(f"{dtype} is not supported. Use float32 or float64.")
    return np.dtype(name)


def _is_instance(value: object, library: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def _refuse_tracing(torch: Any) -> None:
    """A trace would record that the result is allocated, but not that it is written."""
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    in_torchscript = hasattr(torch.jit, "trace") and torch.jit.is_tracing()
    if in_torchscript or (proxies and proxies.get_proxy_mode()):
        raise RuntimeError("cudaconv cannot be traced or exported by PyTorch")


def _wrap_tensor(tensor: Any, name: str) -> Array:
    torch = sys.modules["torch"]
    _refuse_tracing(torch)
    is_dense = tensor.layout == torch.strided and not tensor.is_nested
    if not is_dense or not (tensor.is_cuda or tensor.is_cpu):
        raise TypeError(
            f"{name} is a {tensor.layout} tensor on {tensor.device}, "
            "but only dense ones on the CPU or an NVIDIA GPU are supported"
        )
    has_tangent = torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
    if has_tangent or (tensor.requires_grad and torch.is_grad_enabled()):
        raise RuntimeError(
            f"{name} needs a gradient, which cudaconv cannot give. "
            "Call detach() on it, or use torch.no_grad()."
        )
    return _TorchArray(tensor.detach() if tensor.requires_grad else tensor)


def _wrap_other(value: Any, name: str) -> Array:
    """np.asarray would silently download a JAX array, for one."""
    if (
        hasattr(value, "__dlpack_device__")
        and value.__dlpack_device__()[0] != _DLPACK_CPU
    ):
        raise TypeError(
            f"{name} is a {type(value).__name__} that is not on the CPU. "
            "Pass it through cupy.from_dlpack or torch.from_dlpack."
        )
    return Array(np.asarray(value))


def wrap(value: Any, name: str) -> Array:
    """Checks an argument, which a message calls `name`."""
    if isinstance(value, np.ndarray):
        array = Array(np.asarray(value))
    elif _is_instance(value, "cupy", "ndarray"):
        array = _CupyArray(value)
    elif _is_instance(value, "torch", "Tensor"):
        array = _wrap_tensor(value, name)
    else:
        array = _wrap_other(value, name)
    check_dtype(array.dtype, name, floats="efdFD")
    return array


def read_number(value: Any, name: str) -> Any:
    """A setting may be a tensor too, whose gradient would be lost as silently."""
    return wrap(value, name).data.item() if is_array(value) else value


def is_array(value: object) -> bool:
    """And not, say, one of NumPy's types, which have the same attributes."""
    return hasattr(value, "__dlpack__") and not isinstance(value, type)


def read_dtype(value: Any) -> DType:
    """From NumPy's or PyTorch's name for it."""
    if _is_instance(value, "torch", "dtype"):
        return _from_torch_dtype(value)
    dtype: DType = np.dtype(value).newbyteorder("=")
    return dtype


def find_home(*arrays: Array) -> Array:
    """The one whose kind and device the result gets: a GPU's, or else a tensor."""
    on_gpus = [array for array in arrays if array.gpu is not None]
    places = sorted({f"{array.library} on GPU {array.gpu}" for array in on_gpus})
    if len(places) > 1:
        raise TypeError(f"cannot mix arrays of {' and '.join(places)}")
    tensors = [array for array in arrays if type(array) is not Array]
    return (on_gpus or tensors or arrays)[0]
