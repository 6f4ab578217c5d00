# SPDX-License-Identifier: MIT
"""Shows a camera, with the background blurred."""

import os
from contextlib import closing
from fractions import Fraction
from pathlib import Path

from . import buffers, graph, stop
from .background import blur_around_person
from .element import Pipeline
from .graph import Frames
from .gst import Gst
from .report import Failure, Misses
from .request import Request

# Frames that the model has no time for are dropped, so that the picture does not lag.
CAMERA = """
    name=camera ! decodebin ! videoconvert
    ! video/x-raw,format=I420 ! appsink name=out max-buffers=1 drop=true
"""
WINDOW = """
    appsrc name=in format=time max-buffers=1 leaky-type=downstream ! videoconvert
    ! autovideosink sync=false
"""


def open_camera(device: Path) -> Pipeline:
    """A video file can stand in for a camera."""
    if not device.exists():
        raise Failure(f"there is no camera at {device}")
    source, key = ("filesrc", "location") if device.is_file() else ("v4l2src", "device")
    camera = Pipeline(source + CAMERA)
    camera.pipeline.get_by_name("camera").set_property(key, str(device))
    return camera


def capture(camera: Pipeline) -> Frames:
    while sample := camera.pull():
        frame = buffers.unpack(sample)
        frame.pts, frame.time_base = sample.get_buffer().pts, Fraction(1, Gst.SECOND)
        yield frame


def run(request: Request) -> None:
    camera = open_camera(Path(os.getenv("DEVICE", "/dev/video0")))
    frames = stop.until_signal(capture(camera), *stop.SIGNALS)
    blurred = blur_around_person(frames, request, Misses("person"))
    with camera, closing(blurred):
        _, shown = graph.peek(blurred)  # so that a failure opens no window
        with Pipeline(WINDOW) as window:
            for frame in shown:
                window.push(*buffers.pack(frame))
                window.check()
