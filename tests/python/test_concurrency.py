# SPDX-License-Identifier: MIT
"""Streams, threads and processes."""

import functools
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import cudaconv
import numpy as np
import pytest
from samples import assert_same, noise
from scipy import ndimage, signal

IMAGE = noise(np.random.default_rng(0), (300, 700), "float32")
KERNEL = noise(np.random.default_rng(1), (3, 4), "float32")

# About a second, which is far longer than queueing takes.
CYCLES = 2 * 10**9


def run_every_function(image, kernel):
    rgb = image.reshape(100, 700, 3)
    return [
        cudaconv.gaussian_filter(image, 2),
        cudaconv.gaussian_filter(image[:, ::2], 30, order=1, mode="constant", cval=1),
        cudaconv.gaussian_filter(image * 100, 1, output=np.int16),
        cudaconv.convolve2d(image, kernel, "same", "symm"),
        cudaconv.correlate2d(image, KERNEL),
        cudaconv.conv2(kernel[0], kernel[1], image),
        cudaconv.rgby(rgb),
    ]


@pytest.mark.parametrize("stream", ["new_stream", "default_stream"])
def test_work_queues_behind_the_callers_and_nothing_waits(gpu_kind, stream):
    """A copy to the host would wait too. The first round only fills the pools."""
    with getattr(gpu_kind, stream)():
        image, kernel = gpu_kind.put(IMAGE), gpu_kind.put(KERNEL)
        expected = [gpu_kind.get(r) for r in run_every_function(image, kernel)]
        late_image, late_kernel = image * 0, kernel * 0
        for cycles in (1, CYCLES):
            late_image *= 0
            late_kernel *= 0
            gpu_kind.occupy_stream(cycles)
            late_image += image
            late_kernel += kernel
            results = run_every_function(late_image, late_kernel)
            assert cycles < CYCLES or gpu_kind.stream_is_busy()
            while results:
                assert_same(
                    gpu_kind.get(results.pop()), expected[len(results)], scale=0
                )


def test_one_stream_does_not_wait_for_another(gpu_kind):
    streams = [gpu_kind.new_stream(), gpu_kind.new_stream()]
    image = gpu_kind.put(IMAGE)
    gpu_kind.get(image)
    for cycles in (1, CYCLES):
        with streams[0]:
            gpu_kind.occupy_stream(cycles)
            slow = cudaconv.gaussian_filter(image, 1)
        with streams[1]:
            assert_same(
                gpu_kind.get(cudaconv.gaussian_filter(image, 2)),
                ndimage.gaussian_filter(IMAGE, 2),
            )
        with streams[0]:
            assert cycles < CYCLES or gpu_kind.stream_is_busy()
            assert_same(gpu_kind.get(slow), ndimage.gaussian_filter(IMAGE, 1))
        del slow


def test_more_streams_than_there_are_contexts(gpu_kind):
    expected = signal.convolve2d(IMAGE[:9], KERNEL)
    for _ in range(300):
        with gpu_kind.new_stream():
            result = cudaconv.convolve2d(gpu_kind.put(IMAGE[:9]), KERNEL)
            assert_same(gpu_kind.get(result), expected, 12)


def test_capture_in_a_graph_is_refused(gpu_kind):
    image, cuda = gpu_kind.put(IMAGE), gpu_kind.module.cuda
    cudaconv.gaussian_filter(image, 1)
    if gpu_kind.library == "cupy":
        stream = cuda.get_current_stream()
        begin, end = stream.begin_capture, stream.end_capture
    else:
        graph = cuda.CUDAGraph()
        begin, end = graph.capture_begin, graph.capture_end
    begin()
    image += 1
    with pytest.raises(RuntimeError, match="CUDA graph"):
        cudaconv.gaussian_filter(image, 1)
    end()


def test_threads_do_not_share_taps(kind):
    def blur(sigma):
        expected = ndimage.gaussian_filter(IMAGE, sigma)
        image = kind.put(IMAGE)
        for result in [cudaconv.gaussian_filter(image, sigma) for _ in range(10)]:
            assert_same(kind.get(result), expected)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(blur, np.linspace(0.5, 20, 12)))


def test_the_gil_is_released():
    """With so long an interval, the other thread runs only if a call lets go."""
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: go.wait() and ran.append(True))
    cudaconv.gaussian_filter(IMAGE, 2)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        for _ in range(2000):
            if not ran:
                cudaconv.gaussian_filter(IMAGE, 2)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def check_pool(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        blur = functools.partial(cudaconv.gaussian_filter, IMAGE)
        results = pool.map_async(blur, [1, 2, 3]).get(timeout=120)
    for sigma, result in enumerate(results, 1):
        assert_same(result, ndimage.gaussian_filter(IMAGE, sigma))


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_processes_after_the_parent_has_filtered(kind, method):
    cudaconv.gaussian_filter(kind.put(IMAGE), 1)
    check_pool(method)
    result = cudaconv.gaussian_filter(kind.put(IMAGE), 2)
    assert_same(kind.get(result), ndimage.gaussian_filter(IMAGE, 2))


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_fork_while_another_thread_filters():
    done = threading.Event()

    def keep_filtering():
        while not done.is_set():
            cudaconv.gaussian_filter(IMAGE, 10)

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_filtering)
        try:
            for _ in range(5):
                check_pool("fork")
        finally:
            done.set()
        busy.result()
