# SPDX-License-Identifier: MIT
"""The kinds of arrays, and how a test makes them and reads them back."""

import contextlib
import functools
import importlib
import importlib.util

import numpy as np


class Numpy:
    name = library = "numpy"

    @functools.cached_property
    def module(self):
        return importlib.import_module(self.library)

    def is_available(self):
        return importlib.util.find_spec(self.library) is not None

    def new_stream(self):
        return contextlib.nullcontext()

    def put(self, array):
        return self.module.array(array)

    def get(self, array):
        assert type(array) is np.ndarray
        return array


class Torch(Numpy):
    name = library = "torch"
    device = "cpu"

    def put(self, array):
        return self.module.from_numpy(np.array(array, order="C")).to(self.device)

    def get(self, array):
        assert array.device.type == self.device
        return array.cpu().numpy()


class TorchCuda(Torch):
    name = "torch-cuda"
    device = "cuda"

    def is_available(self):
        return super().is_available() and self.module.cuda.is_available()

    def new_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def default_stream(self):
        return self.module.cuda.stream(self.module.cuda.default_stream())

    def occupy_stream(self, cycles):
        self.module.cuda._sleep(cycles)

    def stream_is_busy(self):
        return not self.module.cuda.current_stream().query()


class Cupy(Numpy):
    name = library = "cupy"

    def is_available(self):
        return super().is_available() and self.module.cuda.is_available()

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def default_stream(self):
        return self.module.cuda.Stream.null

    def get(self, array):
        assert type(array) is self.module.ndarray
        return array.get()

    def occupy_stream(self, cycles):
        source = """extern "C" __global__ void spin (long long cycles) {
            for (long long start = clock64 (); clock64 () - start < cycles;) {}
        }"""
        self.module.RawKernel(source, "spin")((1,), (1,), (np.int64(cycles),))

    def stream_is_busy(self):
        return not self.module.cuda.get_current_stream().done


NUMPY, TORCH, TORCH_CUDA, CUPY = Numpy(), Torch(), TorchCuda(), Cupy()
ON_GPU = [TORCH_CUDA, CUPY]
