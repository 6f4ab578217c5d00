# SPDX-License-Identifier: MIT
"""Runs a recipe that gets a signal where a library drops the handler's exception.

lose_signal.py NUMBER FRAME WORD...    The words are those of recipe.py.
"""

import itertools
import signal
import sys
from contextlib import suppress

from runner.element import Filter
from runner.main import main

number, frame = map(int, sys.argv[1:3])
counter = itertools.count(1)
apply = Filter.apply


def apply_with_signal(*arguments):
    count = next(counter)
    print(count)
    sys.stdout.flush()
    if count == frame:
        with suppress(BaseException):
            signal.raise_signal(number)
    return apply(*arguments)


Filter.apply = apply_with_signal
signal.signal(number, signal.SIG_DFL)
main(sys.argv[3:])
