# SPDX-License-Identifier: MIT
"""Hides faces."""

from collections.abc import Iterator

from av import VideoFrame

from .convert import Filtered, convert
from .detector import Detector
from .element import Box, Filter
from .graph import Frames
from .gst import Gst
from .hiding import NO_SHAPES, changes_noise, choose_effect
from .lookahead import hold_backwards
from .report import Failure, Misses
from .request import Request
from .source import Source

THRESHOLD = 0.5
TRIAL_FRAME = VideoFrame(64, 64, "gray")


def run(request: Request) -> None:
    threshold = request.options["threshold"]
    if not 0 < threshold < 1:
        raise Failure("--threshold must be between 0 and 1")
    settings = choose_effect(request)
    element = Filter(settings)
    if not changes_noise(settings | NO_SHAPES, TRIAL_FRAME, [(16, 16, 32, 32)]):
        raise Failure("these settings would leave faces as they are")
    hold = element.element.props.region_hold / Gst.SECOND
    misses = Misses("face")

    def detect(
        frames: Frames, source: Source
    ) -> Iterator[tuple[VideoFrame, float, list[Box]]]:
        detector = Detector(threshold, hold, is_still=source.frame_count == 1)
        for frame in frames:
            boxes = detector.find(frame, source.aspect)
            misses.add(frame.time, len(boxes))
            yield frame, frame.time, boxes

    def hide(frames: Frames, source: Source) -> Filtered:
        with element:
            for frame, boxes in hold_backwards(detect(frames, source), hold):
                yield element.apply(frame, boxes)

    convert(request, hide, hiding=True)
    misses.summarize()
