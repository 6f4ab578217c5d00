# SPDX-License-Identifier: MIT
"""Reads a photograph or an animation with Pillow, which knows more than FFmpeg."""

import io
import mmap
import warnings
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import pillow_heif
from av import VideoFrame
from numpy.typing import NDArray
from PIL import (
    ExifTags,
    Image,
    ImageCms,
    ImageSequence,
    UnidentifiedImageError,
)

from . import color, exif, graph
from .clip import Clip, open_file
from .graph import Frames
from .report import Failure, leave_out, leave_out_bits
from .source import MAX_SIDE, Source
from .upright import Upright

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_SIDE * MAX_SIDE
warnings.filterwarnings("ignore", module="PIL")  # on large sizes and odd tags

READ = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP"]
# In these, what follows the first picture is a preview, a gain map or another take.
ONE_PICTURE = {"MPO", "HEIF"}


def open_source(path: str) -> Source:
    try:
        image = Image.open(path, formats=READ)
    except UnidentifiedImageError:
        return Clip(open_file(path))
    except (OSError, Image.DecompressionBombError) as error:
        raise Failure(f"cannot read {path}: {error}") from None
    with open(path, "rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if image.format == "JPEG" and is_motion_jpeg(data):
        return Clip(open_file(path))
    if image.format == "TIFF" and ExifTags.Base.DNGVersion in image.getexif():
        raise Failure(f"{path} is a camera's raw file, so develop it first")
    return Picture(path, image, data)


def is_motion_jpeg(data: mmap.mmap) -> bool:
    """Its frames all start alike. A photograph may be followed by one gain map."""
    seam = exif.END_OF_JPEG + data[:16]
    second = data.find(seam)
    return second >= 0 and data.find(seam, second + 1) >= 0


def is_translucent(image: Image.Image) -> bool:
    return (
        image.has_transparency_data
        and np.asarray(image.convert("RGBA"))[..., 3].min() < 255
    )


class Picture(Source):
    def __init__(self, path: str, image: Image.Image, data: mmap.mmap) -> None:
        super().__init__(path)
        self.check_size(*image.size)
        self.image, self.data = image, data
        self.frame_count = (
            1 if image.format in ONE_PICTURE else getattr(image, "n_frames", 1)
        )
        loop = image.info.get("loop")
        # GIF counts the repeats, and without a count it plays once.
        self.plays = 1 if loop is None else loop + (loop > 0 and image.format == "GIF")
        if image.info.get("icc_profile") and image.mode != "CMYK":
            self.side_data["ICC_PROFILE"] = image.info["icc_profile"]
        if getattr(image, "n_frames", 1) > self.frame_count:
            leave_out("the further pictures, such as a preview or a gain map")
        tags = image.info.get("nclx_profile") or {}
        self.primaries = tags.get("color_primaries", color.BT709)
        self.transfer = tags.get("transfer_characteristics", color.SRGB)

    def frames(self) -> Frames:
        try:
            self.exif = exif.descriptive(self.image)
            exif.name_losses(self.image, self.data)
            first, frames = graph.peek(self.deep_frames() or self.plain_frames())
            yield from Upright(self, first, []).run(frames)
        except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
            raise Failure(f"{self.name} is cut short or damaged ({error})") from None

    def pages(self) -> Iterator[Image.Image]:
        if self.frame_count == 1:
            return iter([self.image])
        return ImageSequence.Iterator(self.image)

    def plain_frames(self) -> Frames:
        for page in self.pages():
            page.load()  # which some formats need for the duration
            self.has_alpha = self.has_alpha or is_translucent(page)
            # Browsers show a frame of 10 ms or less for 100.
            duration = round(page.info.get("duration") or 0)
            self.durations.append(duration if duration > 10 else 100)
        self.rate = Fraction(1000, min(self.durations))
        gray = self.image.mode in ("1", "L") and self.frame_count == 1
        mode = "RGBA" if self.has_alpha else "L" if gray else "RGB"
        time = 0
        for page, duration in zip(self.pages(), self.durations, strict=True):
            pixels = np.array(exif.upright(self.convert(page, mode), page))
            frame = self.to_frame(pixels)
            frame.pts, frame.duration = time, duration
            time += duration
            yield frame

    def convert(self, page: Image.Image, mode: str) -> Image.Image:
        if page.mode == "CMYK" and (profile := page.info.get("icc_profile")):
            srgb = ImageCms.createProfile("sRGB")
            page = (
                ImageCms.profileToProfile(
                    page, io.BytesIO(profile), srgb, outputMode="RGB"
                )
                or page
            )
        return page.convert(mode)

    def to_frame(self, pixels: NDArray[Any]) -> VideoFrame:
        channels, deep = np.atleast_3d(pixels).shape[2], pixels.itemsize > 1
        frame = VideoFrame.from_ndarray(pixels, color.packed_format(channels, deep))
        frame.time_base, frame.color_range = self.time_base, color.FULL
        frame.color_primaries, frame.color_trc = self.primaries, self.transfer
        return frame

    def deep_frames(self) -> Frames | None:
        """Pillow would keep only 8 bits of each sample."""
        if self.image.format == "HEIF" and self.image.info["bit_depth"] > 8:
            return self.deep_heif()
        if self.image.format not in ("PNG", "TIFF", "AVIF") or not self.is_deep():
            return None
        clip = Clip(open_file(self.name))
        frames = clip.frames()
        self.depth, self.has_alpha = clip.depth, clip.has_alpha
        return frames

    def is_deep(self) -> bool:
        if self.image.format == "TIFF":
            bits = self.image.getexif().get(ExifTags.Base.BitsPerSample, 1)
            if np.max(bits) > 8 and self.frame_count != 1:
                raise Failure(f"{self.name} has several pages of more than 8 bits")
            return bool(np.max(bits) > 8)
        with open_file(self.name).container as container:
            video, *others = container.streams.video
            bits = color.depth(video.format) if video.format else 8
            if self.image.format == "AVIF":  # of which Pillow gives no tags
                self.primaries, self.transfer = video.color_primaries, video.color_trc
        # In AVIF, further streams are tiles, alpha or an animation, which need Pillow.
        if others:
            leave_out_bits(8, bits)
        return bits > 8 and not others

    def deep_heif(self) -> Frames:
        heif = pillow_heif.open_heif(self.name, convert_hdr_to_8bit=False)
        self.depth, self.has_alpha = heif.info["bit_depth"], heif.has_alpha
        pixels = np.asarray(heif)
        frame = self.to_frame(pixels)
        frame.pts = 0
        return iter([frame])
