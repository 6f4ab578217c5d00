# SPDX-License-Identifier: MIT
"""What a frame's format and tags say about its colors. The numbers are H.273's."""

import struct
from typing import cast

import numpy as np
from av import VideoFormat, VideoFrame
from numpy.typing import NDArray

from .report import say

LIMITED, FULL = 1, 2
RGB, BT709, UNKNOWN, BT601, BT2020, SRGB, IPT = 0, 1, 2, 6, 9, 13, 15
HDR_TRANSFERS = {16, 18}  # PQ and HLG
WIDE_PRIMARIES = {BT2020, 11, 12}  # and the two of P3

SideData = dict[str, bytes]


def depth(layout: VideoFormat) -> int:
    return max(component.bits for component in layout.components)


def has_alpha(layout: VideoFormat) -> bool:
    return any(component.is_alpha for component in layout.components)


def is_gray(layout: VideoFormat) -> bool:
    return len(layout.components) < 3 and not layout.has_palette


def is_yuv(layout: VideoFormat) -> bool:
    return len(layout.components) >= 3 and not layout.is_rgb


def packed_format(channels: int, deep: bool) -> str:
    """Of a photograph's pixels, at 8 or 16 bits."""
    names = {1: ("gray", "gray16le"), 3: ("rgb24", "rgb48le"), 4: ("rgba", "rgba64le")}
    return names[channels][deep]


def is_full_range(frame: VideoFrame) -> bool:
    return frame.color_range == FULL or not is_yuv(frame.format)


def matrix(frame: VideoFrame) -> int:
    """Without a tag, players go by the frame's size."""
    if not is_yuv(frame.format):
        return RGB if frame.format.is_rgb else UNKNOWN
    if frame.colorspace in (RGB, UNKNOWN):
        return BT709 if frame.height > 576 else BT601
    return frame.colorspace


def to_array(
    frame: VideoFrame, layout: str, width: int, height: int
) -> NDArray[np.uint8]:
    """The picture for a model, at 8 bits."""
    scaled = frame.reformat(width, height, layout, interpolation="AREA")
    return cast(NDArray[np.uint8], scaled.to_ndarray())


def exceeds_srgb(frame: VideoFrame) -> bool:
    return frame.color_trc in HDR_TRANSFERS or frame.color_primaries in WIDE_PRIMARIES


def to_srgb(frame: VideoFrame) -> list[str]:
    """Filters for a file that has no color tags, where HDR would look washed out."""
    filters = [f"setparams=colorspace={matrix(frame)}"] if is_yuv(frame.format) else []
    if exceeds_srgb(frame):
        say("mapping HDR or wide colors to sRGB for this kind of file")
        filters.append(
            f"scale=out_transfer={SRGB}:out_primaries={BT709}:intent=perceptual"
        )
    return filters


def mastering_display(side_data: SideData, whole_numbers: bool) -> str | None:
    """In the notation of x265, which takes whole numbers, or of SVT-AV1."""
    if not (data := side_data.get("MASTERING_DISPLAY_METADATA")):
        return None
    fields = struct.unpack_from("20i", data)  # an AVMasteringDisplayMetadata
    values = [n / (d or 1) for n, d in zip(fields[::2], fields[1::2], strict=True)]
    if whole_numbers:
        units = [50000] * 8 + [10000] * 2
        values = [
            round(value * unit) for value, unit in zip(values, units, strict=True)
        ]
    return "G({2},{3})B({4},{5})R({0},{1})WP({6},{7})L({9},{8})".format(*values)


def light_level(side_data: SideData) -> str | None:
    data = side_data.get("CONTENT_LIGHT_LEVEL")
    return "{},{}".format(*struct.unpack_from("2I", data)) if data else None
