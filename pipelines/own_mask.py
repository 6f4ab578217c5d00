#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Blurs all but what a model of your own marks. This one marks reds and skin.

own_mask.py INPUT OUTPUT.mkv
"""

import sys

import gi
from transcode import transcode

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402

PIPELINE = """
    filesrc name=input ! decodebin ! video/x-raw ! videoconvert
    ! video/x-raw,format=I420 ! cudaconvfilter name=filter region=outside sigma=8
    ! x264enc tune=zerolatency ! matroskamux ! filesink name=output
"""
# GStreamer pads rows of GRAY8 to a multiple of 4 bytes, so this width needs no padding.
SIDE = 64
MASK_CAPS = f"video/x-raw,format=GRAY8,width={SIDE},height={SIDE}"


def segment(frame: bytes, info: GstVideo.VideoInfo) -> bytes:
    """Put your model here. It gives SIDE by SIDE bytes, with 255 on the subject."""
    offset, stride = info.offset[2], info.stride[2]
    rows = [offset + y * info.height // (2 * SIDE) * stride for y in range(SIDE)]
    columns = [x * info.width // (2 * SIDE) for x in range(SIDE)]
    redness = (frame[row + x] - 136 for row in rows for x in columns)
    return bytes(min(max(64 * value, 0), 255) for value in redness)


def on_frame(pad: Gst.Pad, probe: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
    info = GstVideo.VideoInfo.new_from_caps(pad.get_current_caps())
    weights = segment(probe.get_buffer().extract_dup(0, info.size), info)
    # Set in a probe on the sink pad, the mask reaches this very frame.
    pad.get_parent().props.mask = Gst.Sample.new(
        Gst.Buffer.new_wrapped(weights), Gst.Caps.from_string(MASK_CAPS), None, None
    )
    return Gst.PadProbeReturn.OK


def main(source: str, target: str) -> str | None:
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    sink_pad = pipeline.get_by_name("filter").get_static_pad("sink")
    sink_pad.add_probe(Gst.PadProbeType.BUFFER, on_frame)
    return transcode(pipeline, source, target)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
