# SPDX-License-Identifier: MIT
"""Lends each call a context of the library, which only one thread at a time may use.

A context stays on its stream, because changing it would wait for the old one.
"""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _native

# CUDA's handles for its two default streams. To the library, 0 means none.
_LEGACY_STREAM = 1
_PER_THREAD_STREAM = 2

# PyTorch takes 32 streams in turn for each GPU and priority. Dropping a stream's
# contexts waits for its GPU.
_MAX_STREAMS = 256

# For each stream. One on the CPU holds threads, which a burst should not leave behind.
_MAX_IDLE = 4


class Stream(NamedTuple):
    """Where work runs."""

    device: int  # -1 for the CPU
    handle: int
    # Kept with the context, or a new stream could get the handle while the work
    # of the old one still reads the context's taps.
    owner: object = None


CPU = Stream(-1, 0)


# Popping and appending are atomic, so a fork can leave no lock held.
_idle_on_cpu: deque[tuple[object, object]] = deque(maxlen=_MAX_IDLE)


@functools.lru_cache(maxsize=_MAX_STREAMS)
def _idle_on_gpu(
    device: int, handle: int, thread: object
) -> deque[tuple[object, object]]:
    return deque(maxlen=_MAX_IDLE)


def _open(device: int, handle: int) -> object:
    return _native.new_context(
        device, handle if device < 0 else handle or _LEGACY_STREAM
    )


def call(stream: Stream, function: Callable[..., None], *arguments: Any) -> None:
    """Calls `function` with a context before the arguments."""
    device, handle, owner = stream
    thread = threading.current_thread() if handle == _PER_THREAD_STREAM else None
    idle = _idle_on_cpu if device < 0 else _idle_on_gpu(device, handle, thread)
    try:
        entry = idle.pop()
    except IndexError:
        entry = (_open(device, handle), owner)
    try:
        function(entry[0], *arguments)
    finally:
        idle.append(entry)


# That ends their threads. Python warns of a fork in a process that has any.
os.register_at_fork(before=_idle_on_cpu.clear)
