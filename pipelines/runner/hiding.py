# SPDX-License-Identifier: MIT
"""What faces, zones and backgrounds share: the choice of the effect, and its check."""

import functools
from collections.abc import Iterable

import numpy as np
from av import VideoFrame

from .element import Box, Filter
from .request import Request, Settings

FILTER_PROPERTIES = {
    *("sigma", "sigma-y", "radius", "amount", "color", "response", "gain", "bias"),
    *("kernel", "kernel-location", "kernel-x", "kernel-y"),
}
NO_SHAPES = {"rectangles": "", "polygons": "", "mask-location": ""}


def choose_effect(request: Request) -> Settings:
    """A filter that the user names replaces the effect, over the script's sigma."""
    settings = request.settings
    if "region-effect" not in request.given:
        if "fill-color" in request.given:
            settings["region-effect"] = "fill"
        elif FILTER_PROPERTIES & request.given.keys():
            settings["region-effect"] = "filter"
    if (
        settings.get("region-effect", "filter") != "filter"
        and "sigma" not in request.given
    ):
        settings.pop("sigma", None)
    return settings


@functools.lru_cache(maxsize=1)
def noise(width: int, height: int) -> np.typing.NDArray[np.uint8]:
    return np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)


def changes_noise(
    settings: Settings, like: VideoFrame, faces: Iterable[Box] = ()
) -> bool:
    """Settings that hide nothing would give a sharp copy, with a warning at most."""
    before = noise(like.width, like.height)
    with Filter(settings | {"backend": "cpu"}, quiet=True) as trial:
        after = trial.apply(VideoFrame.from_ndarray(before.copy(), "gray"), faces)
    return not np.array_equal(before, after.to_ndarray())
