#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Prints how sharp each frame of a video is: its mean edge strength, of 255.

embed.py VIDEO
"""

import sys
from collections.abc import Iterator

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402

PIPELINE = """
    filesrc name=source ! decodebin ! video/x-raw ! videoconvert
    ! cudaconvfilter color=luma kernel=sobel-x response=magnitude gain=0.25
    ! video/x-raw,format=GRAY8 ! appsink name=sink sync=false max-buffers=2
"""


def pull_samples(pipeline: Gst.Pipeline) -> Iterator[Gst.Sample]:
    sink = pipeline.get_by_name("sink")
    # After an error no end of the stream comes, so no wait may be for ever.
    while not (error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)):
        if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
            yield sample
        elif sink.props.eos and pipeline.current_state == Gst.State.PLAYING:
            return
    sys.exit(error.parse_error()[0].message)


def mean_code(sample: Gst.Sample) -> float:
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    pixels = sample.get_buffer().extract_dup(0, info.size)
    starts = range(0, info.size, info.stride[0])
    total = sum(sum(pixels[start : start + info.width]) for start in starts)
    return float(total / (info.width * info.height))


def main(path: str) -> None:
    Gst.init(None)
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("source").props.location = path
    pipeline.set_state(Gst.State.PLAYING)
    try:
        for index, sample in enumerate(pull_samples(pipeline)):
            print(f"{index} {mean_code(sample):.2f}")
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
