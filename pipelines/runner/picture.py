# SPDX-License-Identifier: MIT
"""Reads a photograph or an animation with Pillow, which knows more than FFmpeg."""

import io
import struct
import warnings
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import pillow_heif
from av import VideoFrame
from PIL import (
    ExifTags,
    Image,
    ImageCms,
    ImageOps,
    ImageSequence,
    UnidentifiedImageError,
)

from . import color, graph
from .clip import Clip, open_file
from .graph import Frames
from .report import Failure, leave_out
from .source import MAX_SIDE, Source
from .upright import Upright

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_SIDE * MAX_SIDE
warnings.filterwarnings("ignore", module="PIL")  # on large sizes and odd tags

READ = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP"]
# In these, what follows the first picture is a preview, a gain map or another take.
ONE_PICTURE = {"MPO", "HEIF"}
LAYOUTS = {"L": "gray", "RGB": "rgb24", "RGBA": "rgba"}
DESCRIPTIVE = {
    *(
        "Artist",
        "Copyright",
        "DateTime",
        "ImageDescription",
        "Make",
        "Model",
        "Software",
    ),
    *("ResolutionUnit", "XResolution", "YResolution"),
}
LOST_INFO = {
    "aux": "the gain map or the mattes",
    "comment": "the comment",
    "depth_images": "the depth map",
    "photoshop": "the IPTC data",
    "thumbnails": "the thumbnail",
    "xmp": "the XMP data",
}


def open_source(path: str) -> Source:
    try:
        return Picture(path, Image.open(path, formats=READ))
    except UnidentifiedImageError:
        return Clip(open_file(path))
    except (OSError, Image.DecompressionBombError) as error:
        raise Failure(f"cannot read {path}: {error}") from None


def is_translucent(image: Image.Image) -> bool:
    return (
        image.has_transparency_data
        and np.asarray(image.convert("RGBA"))[..., 3].min() < 255
    )


def descriptive_exif(old: Image.Exif) -> bytes:
    """Without the orientation, the thumbnail and how the pixels were stored."""
    new = Image.Exif()
    new.update(
        {
            tag: value
            for tag, value in old.items()
            if ExifTags.TAGS.get(tag) in DESCRIPTIVE
        }
    )
    for group in ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo:
        if tags := old.get_ifd(group):
            new[group] = {tag: tags[tag] for tag in tags if tag != ExifTags.IFD.Interop}
    return new.tobytes() if new else b""


def upright(image: Image.Image, original: Image.Image) -> Image.Image:
    """On bare pixels, since Pillow would rewrite the other EXIF data, and may fail."""
    bare = Image.fromarray(np.asarray(image))
    tag = ExifTags.Base.Orientation
    bare.getexif()[tag] = original.getexif().get(tag, 1)
    return ImageOps.exif_transpose(bare)


class Picture(Source):
    def __init__(self, path: str, image: Image.Image) -> None:
        super().__init__(path)
        self.check_size(*image.size)
        self.image = image
        self.frame_count = (
            1 if image.format in ONE_PICTURE else getattr(image, "n_frames", 1)
        )
        loop = image.info.get("loop")
        # GIF counts the repeats, and without a count it plays once.
        self.plays = 1 if loop is None else loop + (loop > 0 and image.format == "GIF")
        if image.info.get("icc_profile") and image.mode != "CMYK":
            self.side_data["ICC_PROFILE"] = image.info["icc_profile"]

    def frames(self) -> Frames:
        try:
            self.read_metadata()
            yield from self.deep_frames() or self.plain_frames()
        except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
            raise Failure(f"{self.name} is cut short or damaged ({error})") from None

    def read_metadata(self) -> None:
        try:
            self.exif = descriptive_exif(self.image.getexif())
        except (struct.error, SyntaxError, TypeError, ValueError, AttributeError):
            leave_out("the EXIF data, which is malformed")
        for key, what in LOST_INFO.items():
            if self.image.info.get(key):
                leave_out(what)
        if getattr(self.image, "n_frames", 1) > (self.frame_count or 1):
            leave_out(
                "the further pictures in the file, such as a preview or a gain map"
            )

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
            pixels = np.array(upright(self.convert(page, mode), page))
            frame = VideoFrame.from_ndarray(pixels, LAYOUTS[mode])
            frame.pts, frame.duration = time, duration
            time += duration
            yield self.tag(frame)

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

    def tag(self, frame: VideoFrame) -> VideoFrame:
        tags = self.image.info.get("nclx_profile") or {}
        frame.time_base, frame.color_range = self.time_base, color.FULL
        frame.color_primaries = tags.get("color_primaries", color.BT709)
        frame.color_trc = tags.get("transfer_characteristics", color.SRGB)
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
            # In AVIF, further streams are tiles or alpha, which Pillow puts together.
            video, *others = container.streams.video
            return not others and bool(video.format) and color.depth(video.format) > 8

    def deep_heif(self) -> Frames:
        heif = pillow_heif.open_heif(self.name, convert_hdr_to_8bit=False)
        self.depth, self.has_alpha = heif.info["bit_depth"], heif.has_alpha
        pixels = np.asarray(heif)
        layout = {1: "gray16le", 3: "rgb48le", 4: "rgba64le"}[
            np.atleast_3d(pixels).shape[2]
        ]
        frame = self.tag(VideoFrame.from_ndarray(pixels, layout))
        frame.pts = 0
        return graph.run([frame], Upright(frame, [], self.time_base))
