# SPDX-License-Identifier: MIT
"""Puts a result in place only once it is complete."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from . import stop
from .report import Failure


def check_paths(source: str, target: str) -> None:
    if not os.path.isfile(source) or not os.access(source, os.R_OK):
        raise Failure(f"cannot read the file {source}")
    if os.path.exists(target):
        if not os.path.isfile(target):
            raise Failure(f"{target} is not a regular file")
        if os.path.samefile(source, target):
            raise Failure(f"{source} is where the result goes; copy it first")


def inherit_access(partial: str, target: str) -> None:
    """From an earlier output, or else as any new file gets it."""
    if not os.path.exists(target):
        mask = os.umask(0o077)
        os.umask(mask)
        os.chmod(partial, 0o666 & ~mask)
        return
    earlier = os.stat(target)
    for owners in (-1, earlier.st_gid), (earlier.st_uid, -1):
        with suppress(PermissionError):
            os.chown(partial, *owners)
    shutil.copystat(target, partial)  # the mode, and any access list
    os.utime(partial)


@contextmanager
def replacing(target: str) -> Iterator[str]:
    """Gives the name to write to. After a failure an earlier output is as it was."""
    real = os.path.realpath(target)
    try:
        handle, partial = tempfile.mkstemp(".part", dir=os.path.dirname(real))
    except OSError as error:
        raise Failure(f"cannot write {target}: {error.strerror}") from None
    try:
        yield partial
        os.fsync(handle)
        inherit_access(partial, real)
        stop.check()
        os.replace(partial, real)
    finally:
        os.close(handle)
        with suppress(FileNotFoundError):
            os.unlink(partial)
