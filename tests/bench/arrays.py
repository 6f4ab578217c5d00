#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Times the Python package against what it replaces, and prints a Markdown table.

    arrays.py cpu|cuda

`cpu` needs SciPy, and `cuda` needs CuPy and torchvision. Times are by the host's clock,
so they include Python. Each pair of results is compared first.
"""

import statistics
import sys
import time
from functools import partial

import cudaconv
import numpy as np

PLANE = (2160, 3840)
BATCH = (256, 3, 224, 224)
INPUTS = 4  # in rotation, which together exceed the caches


def noise(shape, dtype):
    return (255 * np.random.default_rng().random(shape, np.float32)).astype(dtype)


def scipy_cases(ndimage, signal, put):
    """Rows of (work, shape, dtype, the peer's call, ours)."""
    for work, shape, dtype, settings in [
        ("σ=2", PLANE, "float32", {"sigma": 2}),
        ("σ=8", PLANE, "float32", {"sigma": 8}),
        ("σ=2", PLANE, "float64", {"sigma": 2}),
        ("σ=2", PLANE, "uint8", {"sigma": 2}),
        ("σ=2, `axes=(0, 1)`", (*PLANE, 3), "float32", {"sigma": 2, "axes": (0, 1)}),
        ("σ=2, `axes=(0, 1)`", (*PLANE, 3), "uint8", {"sigma": 2, "axes": (0, 1)}),
        ("σ=2", (256, 256, 256), "float32", {"sigma": 2}),
    ]:
        calls = [
            partial(library.gaussian_filter, **settings)
            for library in (ndimage, cudaconv)
        ]
        yield (work, shape, dtype, *calls)
    for side, dtype in [(5, "float32"), (15, "float32"), (5, "int64")]:
        settings = {"in2": put(noise((side, side), dtype)), "mode": "same"}
        calls = [
            partial(library.convolve2d, **settings) for library in (signal, cudaconv)
        ]
        yield (f"`convolve2d`, {side}×{side}", PLANE, dtype, *calls)


def torchvision_cases():
    """With 17 taps, as SciPy has, and with the 13 that torchvision is often given."""
    from torchvision.transforms.v2.functional import gaussian_blur

    for radius in (8, 6):
        theirs = partial(gaussian_blur, kernel_size=2 * radius + 1, sigma=2.0)
        settings = {"sigma": 2, "mode": "mirror", "radius": radius, "axes": (-2, -1)}
        ours = partial(cudaconv.gaussian_filter, **settings)
        yield f"σ=2, {2 * radius + 1} taps", BATCH, "float32", theirs, ours


def measure(call, inputs, wait, calls):
    """The median seconds of one call, with a wait after each `calls` of them."""
    times = []
    deadline = time.perf_counter() + 0.5
    while len(times) < 5 or time.perf_counter() < deadline:
        wait()
        start = time.perf_counter()
        for i in range(calls):
            call(inputs[(len(times) + i) % len(inputs)])
        wait()
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times)


def report(peer, cases, put, wait, runs):
    for work, shape, dtype, theirs, ours in cases:
        inputs = [put(noise(shape, dtype)) for _ in range(INPUTS)]
        expected, result = 1.0 * theirs(inputs[0]), 1.0 * ours(inputs[0])
        # CuPy cuts integers otherwise than SciPy, and cuDNN may round to 10 bits.
        assert abs(result - expected).max() <= 1e-2 * expected.max(), work
        cells = [f"{dtype} {'×'.join(map(str, shape))}", work, peer]
        for calls in runs:
            times = [measure(call, inputs, wait, calls) for call in (ours, theirs)]
            cells += [f"{1e6 * t:,.0f}" for t in times] + [f"{times[1] / times[0]:.1f}"]
        print("|", " | ".join(cells), "|", flush=True)


def run_on_cpu():
    from scipy import ndimage, signal

    print(
        "| array | work | peer | ours, µs | peer, µs | speed-up |\n|---|---|---|"
        + "--:|" * 3
    )
    report(
        "SciPy", scipy_cases(ndimage, signal, np.asarray), np.asarray, lambda: None, [1]
    )


def run_on_cuda():
    import cupy
    import torch
    from cupyx.scipy import ndimage, signal

    print("| array | work | peer | queued: ours, µs | peer, µs | speed-up |", end="")
    print(" waiting: ours, µs | peer, µs | speed-up |\n|---|---|---|" + "--:|" * 6)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cases = scipy_cases(ndimage, signal, cupy.asarray)
        report("CuPy", cases, cupy.asarray, stream.synchronize, [40, 1])
    with torch.cuda.stream(torch.cuda.Stream()):
        put, wait = (
            partial(torch.as_tensor, device="cuda"),
            torch.cuda.current_stream().synchronize,
        )
        report("torchvision", torchvision_cases(), put, wait, [40, 1])


if __name__ == "__main__":
    {"cpu": run_on_cpu, "cuda": run_on_cuda}[sys.argv[1]]()
