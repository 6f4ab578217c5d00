# SPDX-License-Identifier: MIT
"""Lends each call a context of the library, which only one thread at a time may use.

A context stays on its stream, because changing it would wait for the old one.
"""

import functools
import os
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _native

# CUDA's handles for its two default streams. To the library, 0 means none.
_LEGACY_STREAM = 1
_PER_THREAD_STREAM = 2

# As many as PyTorch has on a GPU for two priorities.
_MAX_STREAMS = 64


class Stream(NamedTuple):
    """Where work runs."""

    device: int  # -1 for the CPU
    handle: int
    # Kept with the context, or a new stream could get the handle while the work
    # of the old one still reads the context's taps.
    owner: object = None


CPU = Stream(-1, 0)


@functools.lru_cache(maxsize=_MAX_STREAMS)
def _idle_contexts(
    device: int, handle: int, thread: object
) -> list[tuple[object, object]]:
    """Popping and appending are atomic, so there is no lock for a fork to leave held."""
    return []


def _open(device: int, handle: int) -> object:
    return _native.new_context(
        device, handle if device < 0 else handle or _LEGACY_STREAM
    )


def call(stream: Stream, function: Callable[..., None], *arguments: Any) -> None:
    """Calls `function` with a context before the arguments."""
    device, handle, owner = stream
    thread = threading.current_thread() if handle == _PER_THREAD_STREAM else None
    idle = _idle_contexts(device, handle, thread)
    try:
        entry = idle.pop()
    except IndexError:
        entry = (_open(device, handle), owner)
    try:
        function(entry[0], *arguments)
    finally:
        idle.append(entry)


def _stop_idle_workers() -> None:
    """Python warns of a fork in a process that has threads."""
    _idle_contexts(CPU.device, CPU.handle, None).clear()


os.register_at_fork(before=_stop_idle_workers)
