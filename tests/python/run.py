# SPDX-License-Identifier: MIT
"""Runs this folder's tests for Meson, on the kinds of arrays of one route.

run.py cpu|cuda [PYTEST_ARGUMENT...]
"""

import importlib.util
import os
import sys
from pathlib import Path

SKIPPED = 77


def main(route, *arguments):
    if not all(map(importlib.util.find_spec, ["pytest", "scipy"])):
        print("This needs the packages of tests/python/requirements.txt")
        return SKIPPED

    import kinds
    import pytest

    if route == "cuda":
        missing = [kind.name for kind in kinds.ON_GPU if not kind.is_available()]
        if missing and os.environ.get("CUDACONV_REQUIRE_GPU") == "1":
            return f"cannot test {' and '.join(missing)}"
        if len(missing) == len(kinds.ON_GPU):
            return SKIPPED
    marks = "cuda" if route == "cuda" else "not cuda"
    folder = str(Path(__file__).parent)
    return pytest.main(
        [folder, "-q", "-p", "no:cacheprovider", "-m", marks, *arguments]
    )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
