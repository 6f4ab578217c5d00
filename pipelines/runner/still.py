# SPDX-License-Identifier: MIT
"""Writes one frame as a photograph."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pillow_heif
from av import VideoFrame
from numpy.typing import NDArray
from PIL import Image

from . import color, encode, graph
from .clip import Clip
from .extras import describe, descriptive_tags
from .report import Failure, leave_out, leave_out_bits, leave_out_tags
from .source import Source

Pixels = NDArray[Any]
Metadata = dict[str, bytes]  # by Pillow's names


def save_deep_with_opencv(
    pixels: Pixels, path: str, name: str, metadata: Metadata
) -> None:
    if pixels.ndim == 3:
        pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
    kinds = {"exif": cv2.IMAGE_METADATA_EXIF, "icc_profile": cv2.IMAGE_METADATA_ICCP}
    if name == "TIFF" and metadata:
        leave_out("the ICC profile and the EXIF data, which a 16-bit .png would keep")
    blocks = [
        np.frombuffer(data.removeprefix(b"Exif\0\0"), np.uint8)
        for data in metadata.values()
    ]
    _, data = cv2.imencodeWithMetadata(
        f".{name}", pixels, [kinds[k] for k in metadata], blocks
    )
    Path(path).write_bytes(data.tobytes())


def save_deep_heif(pixels: Pixels, path: str, _: str, metadata: Metadata) -> None:
    mode = {1: "I;16", 3: "RGB;16", 4: "RGBA;16"}[np.atleast_3d(pixels).shape[2]]
    picture = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    picture.info.update(metadata)
    picture.save(path, **HEIF.options)


@dataclass(frozen=True)
class Format:
    name: str  # Pillow's
    options: dict[str, Any] = field(default_factory=dict)
    holds_alpha: bool = True
    holds_metadata: bool = True
    depth: int = 8
    save_deep: Callable[[Pixels, str, str, Metadata], None] | None = None


JPEG = Format("JPEG", {"quality": 95, "subsampling": "4:4:4"}, holds_alpha=False)
TIFF = Format("TIFF", depth=16, save_deep=save_deep_with_opencv)
HEIF = Format("HEIF", {"quality": 80}, depth=10, save_deep=save_deep_heif)

FORMATS = {
    ".jpg": JPEG,
    ".jpeg": JPEG,
    ".png": Format("PNG", depth=16, save_deep=save_deep_with_opencv),
    ".webp": Format("WEBP", {"quality": 95}),
    ".avif": Format("AVIF", {"quality": 90}),
    ".heic": HEIF,
    ".heif": HEIF,
    ".tif": TIFF,
    ".tiff": TIFF,
    ".bmp": Format("BMP", holds_alpha=False, holds_metadata=False),
}


def to_pixels(frame: VideoFrame, source: Source, deep: bool) -> Pixels:
    """Gray, RGB or RGBA, in square pixels."""
    channels = 4 if source.has_alpha else 1 if color.is_gray(frame.format) else 3
    filters = [*color.to_srgb(frame), *encode.square_pixels(source.aspect)]
    filters.append(f"format={color.packed_format(channels, deep)}")
    return next(graph.run([frame], lambda _: filters)).to_ndarray()


def on_white(image: Image.Image) -> Image.Image:
    leave_out("transparency, which becomes white")
    ground = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(ground, image).convert("RGB")


def choose_metadata(
    source: Source, kind: Format, frame: VideoFrame, hiding: bool
) -> Metadata:
    metadata = {}
    if (profile := source.side_data.get("ICC_PROFILE")) is not None:
        fits = (profile[16:20] == b"GRAY") == color.is_gray(frame.format)
        if profile and fits and kind.holds_metadata and not color.exceeds_srgb(frame):
            metadata["icc_profile"] = profile
        else:
            leave_out("the ICC profile")
    if source.exif:
        if kind.holds_metadata and not hiding:
            metadata["exif"] = source.exif
        else:
            leave_out("the EXIF data")
    return metadata


def write(
    frame: VideoFrame, source: Source, path: str, kind: Format, hiding: bool
) -> None:
    if isinstance(source, Clip):
        for stream in source.container.streams:
            if stream.index != source.video.index:
                leave_out(describe(stream))
        leave_out_tags(descriptive_tags(source.container.metadata))
    leave_out_bits(kind.depth, source.depth)
    save_deep = kind.save_deep if source.depth > 8 else None
    pixels = to_pixels(frame, source, deep=bool(save_deep))
    metadata = choose_metadata(source, kind, frame, hiding)
    try:
        if save_deep:
            save_deep(pixels, path, kind.name, metadata)
            return
        image = Image.fromarray(pixels)
        if source.has_alpha and not kind.holds_alpha:
            image = on_white(image)
        image.save(path, kind.name, **kind.options, **metadata)
    except (ValueError, RuntimeError, cv2.error) as error:
        raise Failure(f"cannot write the picture as {kind.name}: {error}") from None
