# SPDX-License-Identifier: MIT
"""One picture through several settings. The script gives each as TITLE: SETTINGS."""

import numpy as np
from av import VideoFrame
from PIL import Image, ImageDraw, ImageFont, ImageOps

from . import still
from .background import set_mask
from .convert import extension
from .detector import Detector
from .element import Filter
from .faces import THRESHOLD
from .output import check_paths, replacing
from .picture import open_source
from .request import Request, Settings, parse_settings
from .segmenter import Segmenter

SIDE = 200
COLUMNS = 5


def filter_image(image: Image.Image, settings: Settings) -> Image.Image:
    """Inside a region are the faces, and outside one is all but the person."""
    frame = VideoFrame.from_ndarray(np.array(image), "rgba")
    with Filter(settings, quiet=True) as element:
        region = settings.get("region")
        if region == "outside":
            set_mask(element, Segmenter().mask(frame))
        faces = Detector(THRESHOLD).find(frame) if region == "inside" else []
        return Image.fromarray(element.apply(frame, faces).to_ndarray())


def logo_over(photo: Image.Image, settings: Settings) -> Image.Image:
    """White letters on transparent black, filtered, over a pale picture."""
    letters = Image.new("L", photo.size)
    font = ImageFont.load_default(SIDE // 3)
    ImageDraw.Draw(letters).text(
        (SIDE / 2, SIDE / 2), "Logo", 255, font, "mm", stroke_width=3
    )
    white = letters.point(lambda value: 255 if value else 0)
    logo = filter_image(Image.merge("RGBA", [white, white, white, letters]), settings)
    return Image.alpha_composite(
        filter_image(photo, {"gain": "0.25", "bias": "0.55"}), logo
    )


def make_tile(photo: Image.Image, word: str) -> Image.Image:
    title, _, text = word.partition(":")
    settings = parse_settings(text.split())
    tile = (logo_over if "alpha-mode" in settings else filter_image)(
        photo, settings
    ).convert("RGB")
    draw = ImageDraw.Draw(tile, "RGBA")
    draw.rectangle((0, SIDE - 24, SIDE, SIDE), fill=(0, 0, 0, 140))
    draw.text((SIDE / 2, SIDE - 12), title, "white", ImageFont.load_default(15), "mm")
    return tile


def run(request: Request) -> None:
    path, target = request.arguments
    check_paths(path, target)
    kind = still.FORMATS[extension(target, still.FORMATS)]
    source = open_source(path)
    photo = Image.fromarray(still.to_pixels(next(source.frames()), source, deep=False))
    photo = ImageOps.fit(photo.convert("RGBA"), (SIDE, SIDE), Image.Resampling.LANCZOS)
    rows = -(-len(request.preset) // COLUMNS)
    sheet = Image.new("RGB", (COLUMNS * SIDE, rows * SIDE))
    for index, word in enumerate(request.preset):
        sheet.paste(
            make_tile(photo, word), (index % COLUMNS * SIDE, index // COLUMNS * SIDE)
        )
    with replacing(target) as partial:
        sheet.save(partial, kind.name, **kind.options)
