# SPDX-License-Identifier: MIT
"""Hides fixed rectangles and polygons, in a file or in a camera's stream."""

import re
from contextlib import suppress
from fractions import Fraction

from av import VideoFrame

from . import camera, graph
from .convert import Filtered, Stage, convert
from .element import Filter, set_properties
from .graph import Frames
from .hiding import NO_SHAPES, changes_noise, choose_effect
from .report import Failure, clock
from .request import Request, Settings
from .source import Source

SHAPES = "rectangles", "polygons"


def split(text: str) -> list[str]:
    return [zone.strip() for zone in re.split(r"[;\r\n]", text) if zone.strip()]


def values(zone: str) -> list[str]:
    return re.findall(r"[^\s,]+", zone)


def as_stored(zone: str, name: str, aspect: Fraction) -> str:
    """A player stretches pixels that are not square. Every other value is an x."""
    if aspect == 1:
        return zone
    numbers = values(zone)
    for index in range(0, len(numbers), 2):
        with suppress(ValueError):  # a percentage, or what the element will refuse
            numbers[index] = f"{float(numbers[index]) / aspect:.3f}"
    pairs = [numbers[index : index + 2] for index in range(0, len(numbers), 2)]
    return " ".join(map(("," if name == "polygons" else " ").join, pairs))


def property_for(zone: str) -> str:
    """A rectangle has four values, and a polygon three or more pairs of them."""
    is_rectangle = "," not in zone or zone.count(",") == 3 == len(values(zone)) - 1
    return "rectangles" if is_rectangle else "polygons"


def list_zones(request: Request) -> list[tuple[str, str]]:
    """Each with its property. If the user sets those too, they add to the zones."""
    zones = [(property_for(zone), zone) for zone in split(request.arguments[2])]
    zones += [
        (name, zone) for name in SHAPES for zone in split(request.given.get(name, ""))
    ]
    if not zones:
        raise Failure("no zone is given")
    return zones


def check_zone(zone: str, trial: Settings, first: VideoFrame, source: Source) -> None:
    try:
        hides = changes_noise(trial, first)
    except Failure as error:
        raise Failure(f'with the zone "{zone}": {error}') from None
    if not hides:
        size = f"{round(first.width * source.aspect)}x{first.height}"
        raise Failure(f'the zone "{zone}" hides nothing in a frame of {size}')


def make_stage(request: Request) -> Stage:
    zones = list_zones(request)
    settings = choose_effect(request)

    def hide(frames: Frames, source: Source) -> Filtered:
        first, frames = graph.peek(frames)
        shapes: dict[str, list[str]] = {name: [] for name in SHAPES}
        element = Filter(settings)
        for name, zone in zones:
            shapes[name].append(as_stored(zone, name, source.aspect))
            check_zone(
                zone, settings | NO_SHAPES | {name: shapes[name][-1]}, first, source
            )
        set_properties(
            element.element, {name: ";".join(shapes[name]) for name in SHAPES}
        )
        with element:
            for frame in frames:
                if source.has_bars:
                    raise Failure(
                        f"the picture changes its shape at {clock(frame.time)},"
                        " so the zones no longer fit"
                    )
                yield element.apply(frame)

    return hide


def hide_in_file(request: Request) -> None:
    convert(request, make_stage(request), hiding=True)


def record(request: Request) -> None:
    camera.record(request, make_stage(request))
