# SPDX-License-Identifier: MIT
"""What own_boxes.py and own_mask.py share: running a pipeline from file to file."""

import os

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def transcode(pipeline: Gst.Pipeline, source: str, target: str) -> str | None:
    """The pipeline has elements named input and output. Returns any error."""
    if os.path.lexists(target):
        return f"{target} exists already"
    pipeline.get_by_name("input").props.location = source
    pipeline.get_by_name("output").props.location = target
    pipeline.set_state(Gst.State.PLAYING)
    bus, kinds = pipeline.get_bus(), Gst.MessageType.EOS | Gst.MessageType.ERROR
    try:
        # In short waits, so that Python notices Ctrl-C.
        while not (end := bus.timed_pop_filtered(Gst.SECOND // 10, kinds)):
            pass
    finally:
        pipeline.set_state(Gst.State.NULL)
    return None if end.type == Gst.MessageType.EOS else end.parse_error()[0].message
