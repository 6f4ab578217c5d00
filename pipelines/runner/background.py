# SPDX-License-Identifier: MIT
"""Blurs all but the person."""

from av import VideoFrame

from . import buffers, graph
from .convert import Filtered, convert
from .element import Filter
from .graph import Frames
from .gst import Gst
from .hiding import changes_noise, choose_effect
from .report import Failure, Misses
from .request import Request, Settings
from .segmenter import Segmenter

SMALLEST_PERSON = 0.005  # of the frame


def with_sigma_in_pixels(settings: Settings, frame: VideoFrame) -> Settings:
    """In percent of the shorter side, a blur looks the same at any resolution."""
    sigma = settings.get("sigma", "")
    if not sigma.endswith("%"):
        return settings
    try:
        pixels = float(sigma[:-1]) / 100 * min(frame.width, frame.height)
    except ValueError:
        raise Failure(f'sigma cannot be "{sigma}"') from None
    return settings | {"sigma": str(pixels)}


def set_mask(element: Filter, mask: buffers.Bytes) -> None:
    buffer, caps = buffers.pack(VideoFrame.from_ndarray(mask, "gray"))
    element.element.props.mask = Gst.Sample.new(buffer, caps, None, None)


def blur_around_person(frames: Frames, request: Request, misses: Misses) -> Filtered:
    segmenter = Segmenter()
    first, frames = graph.peek(frames)
    settings = with_sigma_in_pixels(choose_effect(request), first)
    if not changes_noise(settings, first):
        raise Failure("these settings would leave the background as it is")
    with Filter(settings) as element:
        for frame in frames:
            mask = segmenter.mask(frame)
            misses.add(frame.time, int(mask.mean() > 255 * SMALLEST_PERSON))
            set_mask(element, mask)
            yield element.apply(frame)


def run(request: Request) -> None:
    misses = Misses("person")
    convert(
        request,
        lambda frames, _: blur_around_person(frames, request, misses),
        hiding=True,
    )
    misses.summarize()
