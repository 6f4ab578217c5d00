#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs a pipeline, with the sigma of its element "filter" rising from 0.

fade_in.py SIGMA SECONDS PIPELINE...
"""

import signal
import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstController", "1.0")
from gi.repository import GLib, Gst, GstController  # noqa: E402


def fade_in(element: Gst.Element, sigma: float, seconds: float) -> None:
    source = GstController.InterpolationControlSource()
    source.props.mode = GstController.InterpolationMode.LINEAR
    source.set(0, 0)
    source.set(round(seconds * Gst.SECOND), sigma)
    # A plain binding would spread 0..1 over sigma's range, from -1024 on.
    element.add_control_binding(
        GstController.DirectControlBinding.new_absolute(element, "sigma", source)
    )


def play(pipeline: Gst.Pipeline) -> str | None:
    """Returns the error, if one ends it."""
    signal.signal(signal.SIGINT, lambda *_: pipeline.send_event(Gst.Event.new_eos()))
    pipeline.set_state(Gst.State.PLAYING)
    kinds = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING
    try:
        while True:
            # In short waits, so that Python notices Ctrl-C.
            message = pipeline.get_bus().timed_pop_filtered(Gst.SECOND // 10, kinds)
            if not message:
                continue
            if message.type == Gst.MessageType.EOS:
                return None
            if message.type == Gst.MessageType.ERROR:
                return str(message.parse_error()[0].message)
            warning = message.parse_warning()[0].message
            print(f"WARNING: from {message.src.name}: {warning}", flush=True)
    finally:
        pipeline.set_state(Gst.State.NULL)


def main(arguments: list[str]) -> str | None:
    if len(arguments) < 3:
        return __doc__
    Gst.init(None)
    try:
        pipeline = Gst.parse_launchv_full(
            arguments[2:], None, Gst.ParseFlags.FATAL_ERRORS
        )
    except GLib.Error as error:
        return str(error.message)
    fade_in(pipeline.get_by_name("filter"), float(arguments[0]), float(arguments[1]))
    return play(pipeline)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
