#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs one module of the recipes' tests, or skips it if something is missing.

run.py PLUGIN MODULE [UNITTEST_ARGUMENT]...
"""

import importlib
import os
import shutil
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[2] / "pipelines"))


def skip(reason):
    print(f"needs {reason}", file=sys.stderr)
    must_run = reason == "nvh264dec" and os.getenv("CUDACONV_REQUIRE_GPU") == "1"
    sys.exit(1 if must_run else 77)


def main(plugin, name, *arguments):
    for program in "ffmpeg", "ffprobe":
        if not shutil.which(program):
            skip(program)
    try:
        importlib.import_module("recipe").prepare()
        folders = str(Path(plugin).resolve().parent), os.environ["GST_PLUGIN_PATH"]
        os.environ["GST_PLUGIN_PATH"] = os.pathsep.join(folders)
        module = importlib.import_module(f"test_{name}")
    except SystemExit as error:
        skip(f"what the recipes need: {error}")
    for need in getattr(module, "NEEDS", []):
        if not importlib.import_module("support").is_here(need):
            skip(need)
    unittest.main(module, argv=[name, *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
