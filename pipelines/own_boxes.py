#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Hides what a detector of your own finds. This one finds whatever is white.

own_boxes.py INPUT OUTPUT.mkv
"""

import sys

import gi
from transcode import transcode

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402

# A buffer in a pad probe is not writable, so the frames go through appsink and appsrc.
PIPELINE = """
    filesrc name=input ! decodebin ! video/x-raw ! videoconvert
    ! video/x-raw,format=I420 ! appsink name=frames emit-signals=true sync=false
    appsrc name=boxes format=time block=true
    ! cudaconvfilter region=inside region-effect=obscure region-padding-ratio=0.5
    ! x264enc tune=zerolatency ! matroskamux ! filesink name=output async=false
"""
WHITE = 230
STEP = 4

Box = tuple[int, int, int, int]


def detect(luma: bytes, width: int, height: int, stride: int) -> list[Box]:
    """Put your model here. Each box is x, y, width and height, in pixels."""
    points = [
        (x, y)
        for y in range(0, height, STEP)
        for x in range(0, width, STEP)
        if luma[y * stride + x] >= WHITE
    ]
    if not points:
        return []
    xs, ys = zip(*points, strict=True)
    return [(min(xs), min(ys), max(xs) + STEP - min(xs), max(ys) + STEP - min(ys))]


def on_frame(frames: Gst.Element, boxes: Gst.Element) -> Gst.FlowReturn:
    sample = frames.emit("pull-sample")
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    frame = sample.get_buffer().copy_deep()
    luma = frame.extract_dup(0, info.offset[1])
    for box in detect(luma, info.width, info.height, info.stride[0]):
        # As metadata a box is held over the frames in which the detector misses it.
        GstVideo.buffer_add_video_region_of_interest_meta(frame, "white", *box)
    boxes.props.caps = sample.get_caps()
    return boxes.emit("push-buffer", frame)


def main(source: str, target: str) -> str | None:
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    frames, boxes = pipeline.get_by_name("frames"), pipeline.get_by_name("boxes")
    frames.connect("new-sample", on_frame, boxes)
    frames.connect("eos", lambda _: boxes.emit("end-of-stream"))
    return transcode(pipeline, source, target)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
