# SPDX-License-Identifier: MIT
"""The table of jobs, and the command line."""

import argparse
import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import av

from . import background, convert, faces, fade_in, gallery, nvdec, stop, webcam, zones
from .report import Failure, say
from .request import Request, parse_settings


@dataclass(frozen=True)
class Job:
    run: Callable[[Request], None]
    arguments: int  # how many come before the properties
    options: dict[str, float] = field(default_factory=dict)  # with their defaults


JOBS = {
    "filter": Job(convert.filter_file, 2),
    "kernel": Job(convert.convolve_file, 3),
    "fade-in": Job(fade_in.run, 2),
    "nvdec": Job(nvdec.run, 2),
    "faces": Job(faces.run, 2, {"threshold": faces.THRESHOLD}),
    "zones": Job(zones.hide_in_file, 3),
    "rtsp": Job(zones.record, 3, {"seconds": float("inf")}),
    "background": Job(background.run, 2),
    "webcam": Job(webcam.run, 0),
    "gallery": Job(gallery.run, 2),
}


def show_usage(script: str) -> NoReturn:
    """That is the script's first comment, after its licence."""
    lines = Path(script).read_text().splitlines()[2:]
    for line in itertools.takewhile(bool, lines):
        print(line[2:], file=sys.stderr)
    sys.exit(2)


def parse(script: str, job: Job, preset: list[str], words: list[str]) -> Request:
    # Only the long options are parsed, so a file's name may start with a dash.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--verbose", action="store_true")
    for name, default in job.options.items():
        parser.add_argument(f"--{name}", type=float, default=default)
    options, rest = parser.parse_known_args(words)
    if len(rest) < job.arguments or {"-h", "--help"} & set(rest):
        show_usage(script)
    return Request(
        arguments=rest[: job.arguments],
        options={name: getattr(options, name) for name in job.options},
        preset=preset,
        given=parse_settings(rest[job.arguments :]),
        verbose=options.verbose,
    )


def main(words: list[str]) -> None:
    script, job, split = words[0], JOBS[words[1]], words.index("--")
    sys.argv[0] = script
    try:
        with stop.on_signals():
            job.run(parse(script, job, words[2:split], words[split + 1 :]))
    except (Failure, OSError, av.FFmpegError) as error:
        say(str(error))
        sys.exit(1)
