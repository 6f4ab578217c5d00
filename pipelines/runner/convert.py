# SPDX-License-Identifier: MIT
"""From file to file: read, filter, write."""

import itertools
import os
import signal
import time
from collections.abc import Callable, Collection, Generator
from contextlib import closing
from dataclasses import replace

from av import VideoFrame
from tqdm import tqdm

from . import graph, movie, still, stop
from .element import Filter
from .graph import Frames
from .kinds import KINDS
from .output import check_paths, replacing
from .picture import open_source
from .report import Failure, say
from .request import Request, merge
from .source import Source

# A generator, so that closing it stops its pipeline.
Filtered = Generator[VideoFrame, None, None]
Stage = Callable[[Frames, Source], Filtered]


def extension(path: str, known: Collection[str]) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in known:
        raise Failure(f"the name {path} must end in one of {' '.join(sorted(known))}")
    return suffix


def with_progress(frames: Filtered, source: Source, verbose: bool) -> Filtered:
    """The bar appears only on a terminal."""
    start, done = time.monotonic(), 0
    with closing(frames), tqdm(unit=" frames", disable=None, leave=False) as bar:
        for done, frame in enumerate(frames, 1):
            bar.total = source.frame_count and max(source.frame_count, done)
            bar.update()
            yield frame
    if verbose:
        print(f"backend: {Filter.used_backend}")
        rate = done / (time.monotonic() - start)
        print(f"frames:  {done}, at {rate:.1f} a second with decoding and encoding")


def write(frames: Frames, source: Source, path: str, suffix: str, hiding: bool) -> None:
    start = list(itertools.islice(frames, 2))
    if suffix in still.FORMATS and len(start) == 1:
        still.write(start[0], source, path, still.FORMATS[suffix], hiding)
    elif suffix in KINDS:
        movie.write(itertools.chain(start, frames), source, path, KINDS[suffix], hiding)
    else:
        raise Failure(
            f"{source.name} has several frames, and a {suffix} file holds one"
        )


def convert(
    request: Request,
    stage: Stage,
    hiding: bool = False,
    reader: Callable[[str], Source] = open_source,
) -> None:
    """With `hiding`, nothing is passed on that could tell who or where it was."""
    path, target = request.arguments[:2]
    check_paths(path, target)
    suffix = extension(target, KINDS.keys() | still.FORMATS.keys())
    # Ctrl-C keeps what has been done, unless that would replace an earlier result.
    gentle = [] if os.path.exists(target) else [signal.SIGINT]
    with replacing(target) as partial:
        source = reader(path)
        _, frames = graph.peek(stop.until_signal(source.frames(), *gentle))
        with closing(
            with_progress(stage(frames, source), source, request.verbose)
        ) as filtered:
            write(filtered, source, partial, suffix, hiding)
    if stop.received:
        say(f"interrupted, so {target} is cut short")
        raise stop.Signalled


def through(element: Filter, frames: Frames) -> Filtered:
    with element:
        yield from map(element.apply, frames)


def filter_file(request: Request) -> None:
    element = Filter(request.settings)
    convert(request, lambda frames, _: through(element, frames))


def convolve_file(request: Request) -> None:
    kernel = {"kernel-location": request.arguments[2]}
    filter_file(replace(request, given=merge(kernel, request.given)))
