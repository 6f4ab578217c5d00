# SPDX-License-Identifier: MIT
"""What the readers of clips and of pictures have in common."""

from abc import ABC, abstractmethod
from fractions import Fraction

from .color import SideData
from .graph import Frames
from .report import Failure

MAX_SIDE = 16384  # the element's limit


class Source(ABC):
    """Some of these fields are right only once the first frame has been read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.time_base = Fraction(1, 1000)  # of every frame
        self.rate = Fraction(25)
        self.frame_count: int | None = None  # an estimate
        self.aspect = Fraction(1)  # of a pixel
        self.depth = 8
        self.has_alpha = False
        self.has_bars = False  # once frames of another shape have been fitted in
        self.side_data: SideData = {}  # of the first frame, by FFmpeg's names
        self.exif = b""  # without the orientation
        self.plays = 0  # how often an animation is shown, with 0 for ever
        self.durations: list[int] = []  # of an animation's frames, in milliseconds

    @abstractmethod
    def frames(self) -> Frames:
        """Upright, progressive, of one size, and in a format that the element takes."""

    def check_size(self, width: int, height: int) -> None:
        if max(width, height) > MAX_SIDE:
            limit = f"the limit is {MAX_SIDE} on a side"
            raise Failure(f"{self.name} has {width}x{height} pixels, and {limit}")
