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
    disabled: list[Function] = []

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if not disabled and "torch._dynamo" in sys.modules:
            disabled.append(sys.modules["torch"].compiler.disable(function))
        return (disabled[0] if disabled else function)(*arguments, **keywords)

    return cast(Function, call)
