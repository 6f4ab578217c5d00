# SPDX-License-Identifier: MIT
"""Animates sigma with a control binding."""

from .convert import convert, through
from .element import Filter
from .gst import Gst, GstController
from .request import Request

SECONDS = 3


def fade_in(element: Gst.Element, sigma: float, seconds: float) -> None:
    source = GstController.InterpolationControlSource()
    source.props.mode = GstController.InterpolationMode.LINEAR
    source.set(0, 0)
    source.set(round(seconds * Gst.SECOND), sigma)
    # A plain binding would spread 0..1 over sigma's range, from -1024 on.
    element.add_control_binding(
        GstController.DirectControlBinding.new_absolute(element, "sigma", source)
    )


def run(request: Request) -> None:
    blur = Filter(request.settings)
    fade_in(blur.element, blur.element.props.sigma, SECONDS)
    convert(request, lambda frames, _: through(blur, frames))
