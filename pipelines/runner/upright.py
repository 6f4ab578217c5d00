# SPDX-License-Identifier: MIT
"""Makes decoded frames what a player shows, so zones lie where the user sees them."""

import itertools
import re
import struct

from av import VideoFrame

from . import buffers, color, graph
from .graph import Frames
from .report import say
from .source import Source

EXIF = 31  # AV_FRAME_DATA_EXIF, for which the filter has no name


def turns(side_data: color.SideData) -> list[str]:
    """The display matrix takes (x, y) to (ax + cy, bx + dy)."""
    if not (data := side_data.get("DISPLAYMATRIX")):
        return []
    a, b, _, c, d = struct.unpack_from("5i", data)
    filters = []
    if abs(b) > abs(a):
        filters, a, d = ["transpose=cclock_flip"], c, b
    return filters + ["hflip"] * (a < 0) + ["vflip"] * (d < 0)


def crop(summary: str, index: int) -> list[str]:
    """A container's crop, which PyAV gives only within FFmpeg's summary of the file."""
    stream = re.search(rf"^  Stream #0:{index}\b.*(\n    .*)*", summary, re.MULTILINE)
    sides = stream and re.search(r"Frame Cropping: (\d+)/(\d+)/(\d+)/(\d+)", stream[0])
    if not sides:
        return []
    return ["crop=iw-{0}-{1}:ih-{2}-{3}:{0}:{2}".format(*sides.groups())]


def levels(frame: VideoFrame) -> tuple[int, str] | None:
    """The matrix and the range of YUV."""
    if not color.is_yuv(frame.format):
        return None
    return color.matrix(frame), "pc" if color.is_full_range(frame) else "tv"


class Upright:
    """Also makes later frames like the first, whose size and tags the output gets."""

    def __init__(self, source: Source, first: VideoFrame, geometry: list[str]) -> None:
        self.source = source
        self.size = first.width, first.height
        self.levels = levels(first)
        self.geometry = geometry
        self.interlaced = False

    def run(self, frames: Frames) -> Frames:
        for _, part in itertools.groupby(frames, self.since_interlaced):
            yield from graph.run(part, self.choose)

    def since_interlaced(self, frame: VideoFrame) -> bool:
        self.interlaced = self.interlaced or frame.interlaced_frame
        return self.interlaced

    def choose(self, frame: VideoFrame) -> list[str]:
        return [
            # Each field becomes a frame. Progressive frames pass as they are.
            *(["bwdif=send_field:auto:interlaced"] if self.interlaced else []),
            *self.fit(frame),
            *self.recolor(frame),
            *self.geometry,
            self.convert(frame),
            f"settb={self.source.time_base}",
            "sidedata=delete:type=DISPLAYMATRIX",
            f"sidedata=delete:type={EXIF}",
            "copy",  # has rows that run downwards, and is not the decoder's own memory
        ]

    def fit(self, frame: VideoFrame) -> list[str]:
        width, height = self.size
        if (frame.width, frame.height) == self.size:
            return []
        say(f"fitting frames of {frame.width}x{frame.height} into {width}x{height}")
        if abs(frame.width * height / (frame.height * width) - 1) > 0.01:
            self.source.has_bars = True
        return [
            f"scale={width}:{height}:force_original_aspect_ratio=decrease",
            f"pad={width}:{height}:-1:-1",
        ]

    def recolor(self, frame: VideoFrame) -> list[str]:
        own = levels(frame)
        if not own or not self.levels or own == self.levels:
            return []
        return [
            f"setparams=colorspace={own[0]}",
            "scale=out_color_matrix={}:out_range={}".format(*self.levels),
        ]

    def convert(self, frame: VideoFrame) -> str:
        formats = f"format=pix_fmts={'|'.join(buffers.FORMATS)}"
        if color.is_yuv(frame.format) and self.levels and self.levels[1] == "pc":
            return f"{formats}:color_ranges=pc"
        return formats
