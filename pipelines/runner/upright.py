# SPDX-License-Identifier: MIT
"""Makes decoded frames what a player shows, so zones lie where the user sees them."""

import re
import struct
from fractions import Fraction

from av import VideoFrame

from . import buffers, color
from .report import say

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


class Upright:
    """Chooses the filters for each size and format that a clip's frames come in."""

    def __init__(
        self, first: VideoFrame, geometry: list[str], time_base: Fraction
    ) -> None:
        self.size = first.width, first.height
        self.geometry = geometry
        self.time_base = time_base

    def __call__(self, frame: VideoFrame) -> list[str]:
        return [
            # Each field becomes a frame. Progressive frames pass as they are.
            *(["bwdif=send_field:auto:interlaced"] if frame.interlaced_frame else []),
            *self.fit(frame),
            *self.geometry,
            self.convert(frame),
            f"settb={self.time_base}",
            "sidedata=delete:type=DISPLAYMATRIX",
            f"sidedata=delete:type={EXIF}",
            "copy",  # has rows that run downwards, and is not the decoder's own memory
        ]

    def fit(self, frame: VideoFrame) -> list[str]:
        width, height = self.size
        if (frame.width, frame.height) == self.size:
            return []
        say(f"fitting frames of {frame.width}x{frame.height} into {width}x{height}")
        return [
            f"scale={width}:{height}:force_original_aspect_ratio=decrease",
            f"pad={width}:{height}:-1:-1",
        ]

    @staticmethod
    def convert(frame: VideoFrame) -> str:
        formats = f"format=pix_fmts={'|'.join(buffers.FORMATS)}"
        if color.is_yuv(frame.format) and frame.color_range == color.FULL:
            return f"{formats}:color_ranges=pc"
        return formats
