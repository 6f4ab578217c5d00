# SPDX-License-Identifier: MIT
"""FFmpeg's filters, which turn and convert frames before and after the element."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import av
from av import VideoFrame
from av.filter import Graph

from .report import Failure

Frames = Iterator[VideoFrame]


def peek(frames: Frames) -> tuple[VideoFrame, Frames]:
    """The first frame, and all of them."""
    first = next(frames, None)
    if first is None:
        raise Failure("the input has no frame")
    return first, itertools.chain([first], frames)


def describe(frame: VideoFrame) -> str:
    return (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}"
        f":colorspace={frame.colorspace}:range={frame.color_range}"
        f":time_base={frame.time_base}:pixel_aspect=1"
    )


def feed(graph: Graph, frames: Iterable[VideoFrame]) -> Frames:
    for frame in itertools.chain(frames, [None]):
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield graph.vpull()


def run(
    frames: Iterable[VideoFrame], choose: Callable[[VideoFrame], list[str]]
) -> Frames:
    """Through the filters that `choose` gives, anew for each size and format."""
    for description, group in itertools.groupby(frames, describe):
        first, alike = peek(group)
        graph = Graph()
        filters = [f"buffer={description}", *choose(first), "buffersink"]
        graph.link_nodes(*(graph.add(*text.split("=", 1)) for text in filters))
        yield from feed(graph, alike)
