# SPDX-License-Identifier: MIT
"""A photograph's orientation, and the data that describes it."""

import mmap
import struct

import numpy as np
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from .report import leave_out, leave_out_tags

DESCRIPTIVE = {Base.Artist, Base.Copyright, Base.DateTime, Base.ImageDescription}
DESCRIPTIVE |= {Base.Make, Base.Model, Base.Software}
DESCRIPTIVE |= {Base.ResolutionUnit, Base.XResolution, Base.YResolution}
LOST_INFO = {
    "aux": "the gain map or the mattes",
    "comment": "the comment",
    "depth_images": "the depth map",
    "photoshop": "the IPTC data",
    "thumbnails": "the thumbnail",
    "xmp": "the XMP data",
}
END_OF_JPEG = b"\xff\xd9"


def descriptive(image: Image.Image) -> bytes:
    """Without the orientation, the thumbnail and how the pixels were stored."""
    try:
        old, new = image.getexif(), Image.Exif()
        new.update({tag: old[tag] for tag in old.keys() & DESCRIPTIVE})
        for group in IFD.Exif, IFD.GPSInfo:
            if tags := old.get_ifd(group):
                new[group] = {tag: tags[tag] for tag in tags if tag != IFD.Interop}
        return new.tobytes() if new else b""
    except (struct.error, SyntaxError, TypeError, ValueError, AttributeError):
        leave_out("the EXIF data, which is malformed")
        return b""


def upright(image: Image.Image, original: Image.Image) -> Image.Image:
    """On bare pixels, since Pillow would rewrite the other EXIF data, and may fail."""
    bare = Image.fromarray(np.asarray(image))
    bare.getexif()[Base.Orientation] = original.getexif().get(Base.Orientation, 1)
    return ImageOps.exif_transpose(bare)


def name_losses(image: Image.Image, data: mmap.mmap) -> None:
    for key, what in LOST_INFO.items():
        if image.info.get(key):
            leave_out(what)
    leave_out_tags(getattr(image, "text", ()))
    if image.format == "JPEG" and END_OF_JPEG not in data[-256:]:
        leave_out("what follows the picture, such as a motion photo's video")
