#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Starts the program in runner/, which the scripts here share.

recipe.py SCRIPT JOB [PROPERTY=VALUE]... -- [ARGUMENT]...
"""

import hashlib
import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SYSTEM_PYTHON = "/usr/bin/python3"


def cache_folder() -> Path:
    return Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache", "cudaconvfilter")


def use_python_with_gi() -> None:
    """The distribution's Python may have the bindings where the one on PATH has not."""
    if importlib.util.find_spec("gi"):
        return
    if sys.executable == SYSTEM_PYTHON or not os.access(SYSTEM_PYTHON, os.X_OK):
        sys.exit(f"Python has no module gi. {HERE}/README.md says what provides it.")
    os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])


def install_packages(folder: Path) -> None:
    """The folder appears only when complete, also if two recipes start at once."""
    print(f"Installing Python packages in {folder}, once.", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
        pip += ["--target", f"{work}/new", "--requirement", f"{HERE}/requirements.txt"]
        quiet = {**os.environ, "PIP_ROOT_USER_ACTION": "ignore"}
        if subprocess.run(pip, env=quiet, stdout=sys.stderr).returncode:
            sys.exit("That failed. It needs pip (python3-pip) and a way to reach PyPI.")
        try:
            os.rename(f"{work}/new", folder)
        except OSError:
            if not folder.exists():
                raise


def use_packages() -> None:
    digest = hashlib.sha256((HERE / "requirements.txt").read_bytes()).hexdigest()
    folder = cache_folder() / f"{sys.implementation.cache_tag}-{digest[:12]}"
    try:
        if not folder.exists():
            install_packages(folder)
    except OSError as error:
        sys.exit(f"Cannot install packages: {error}. XDG_CACHE_HOME moves that folder.")
    sys.path.insert(0, str(folder))


def prepare() -> None:
    use_python_with_gi()
    use_packages()
    # An installed recipe must leave nothing behind in /usr.
    sys.dont_write_bytecode = True
    plugins = [os.getenv("GST_PLUGIN_PATH"), str(HERE.parent / "build" / "gst")]
    os.environ["GST_PLUGIN_PATH"] = os.pathsep.join(filter(None, plugins))
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    os.environ.setdefault("SVT_LOG", "1")


if __name__ == "__main__":
    prepare()
    from runner.main import main

    main(sys.argv[1:])
