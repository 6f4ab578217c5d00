# SPDX-License-Identifier: MIT
"""Hides fixed rectangles and polygons, in a file or in a camera's stream."""

import re

from . import camera, graph
from .convert import Filtered, Stage, convert, through
from .element import Filter
from .graph import Frames
from .hiding import changes_noise, choose_effect
from .report import Failure
from .request import Request
from .source import Source

SHAPES = "rectangles", "polygons"


def split(text: str) -> list[str]:
    return [zone.strip() for zone in re.split(r"[;\r\n]", text) if zone.strip()]


def property_for(zone: str) -> str:
    """A rectangle has four values, and a polygon three or more pairs of them."""
    is_polygon = "," in zone and len(re.findall(r"[^\s,]+", zone)) > 4
    return "polygons" if is_polygon else "rectangles"


def list_zones(request: Request) -> list[tuple[str, str]]:
    """Each with its property. If the user sets those too, they add to the zones."""
    zones = [(property_for(zone), zone) for zone in split(request.arguments[2])]
    zones += [
        (name, zone) for name in SHAPES for zone in split(request.given.get(name, ""))
    ]
    if not zones:
        raise Failure("no zone is given")
    return zones


def make_stage(request: Request) -> Stage:
    zones = list_zones(request)
    settings = choose_effect(request)
    shapes = {
        name: ";".join(zone for key, zone in zones if key == name) for name in SHAPES
    }
    element = Filter(settings | shapes)
    no_shapes = settings | dict.fromkeys([*SHAPES, "mask-location"], "")

    def hide(frames: Frames, _: Source) -> Filtered:
        first, frames = graph.peek(frames)
        for name, zone in zones:
            try:
                hides = changes_noise(no_shapes | {name: zone}, first)
            except Failure as error:
                raise Failure(f'with the zone "{zone}": {error}') from None
            if not hides:
                size = f"{first.width}x{first.height}"
                raise Failure(f'the zone "{zone}" hides nothing in a frame of {size}')
        yield from through(element, frames)

    return hide


def hide_in_file(request: Request) -> None:
    convert(request, make_stage(request), hiding=True)


def record(request: Request) -> None:
    camera.record(request, make_stage(request))
