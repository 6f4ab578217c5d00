# SPDX-License-Identifier: MIT
"""Ending a recipe on a signal."""

import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP

received: list[int] = []
gentle: set[int] = set()  # these only end the input, the first time that one comes


class Signalled(BaseException):
    """Unwinds the recipe, so that it removes what it has begun."""


def check() -> None:
    """Raises if a signal has come that forbids going on.

    The handler's own exception is not enough, since PyAV drops some, as finalizers do.
    """
    if len(received) > 1 or not gentle.issuperset(received):
        raise Signalled


def handle(number: int, _: object) -> None:
    received.append(number)
    check()


@contextmanager
def on_signals() -> Iterator[None]:
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, handle)
    try:
        yield
        check()
    except Signalled:
        # A shell ends its loop over files only if the child dies of the signal.
        signal.signal(received[-1], signal.SIG_DFL)
        signal.raise_signal(received[-1])


def until_signal(items: Iterable[T], *numbers: int) -> Iterator[T]:
    """Ends early at one of these signals, so that what has been read is finished."""
    for item in items:
        gentle.update(numbers)
        yield item
        check()
        if received:
            return
