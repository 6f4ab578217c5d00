# SPDX-License-Identifier: MIT
"""Keeps torch.compile out of the package.

It would trace the NumPy that makes the taps, and run it as PyTorch, with other results.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def eager(function: Function) -> Function:
    """torch.compiler.disable, once the caller has loaded the compiler."""
    chosen = function

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        nonlocal chosen
        if chosen is function and "torch._dynamo" in sys.modules:
            chosen = sys.modules["torch"].compiler.disable(function)
        return chosen(*arguments, **keywords)

    return cast(Function, call)
