# SPDX-License-Identifier: MIT
"""Decodes within the pipeline, so that the filter gets the decoder's own memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from av import Packet, VideoFrame
from av.bitstream import BitStreamFilterContext

from . import buffers, graph
from .clip import Clip, open_file
from .convert import convert
from .element import Filter
from .graph import Frames
from .gst import Gst
from .report import Failure
from .request import Request, Settings

CODECS = {"h264": "h264", "hevc": "h265"}  # from FFmpeg's names to GStreamer's
QUEUED_PACKETS = 4
TOP_FIELD_FIRST = 2, 4  # of FFmpeg's field orders
PRE_ROLL = 3600  # seconds, since frames before a cut have negative times


class FilteredClip(Clip):
    """FFmpeg still reads the file, and decodes one frame for its tags."""

    def __init__(self, path: str, decoder: str, settings: Settings) -> None:
        super().__init__(open_file(path))
        codec = CODECS.get(self.decoder.name)
        if not codec:
            raise Failure(f"{path} is neither H.264 nor H.265, so use blur.sh")
        elements = f"{codec}parse ! {decoder.replace('CODEC', codec)} !"
        self.element = Filter(settings, before=elements)
        self.caps = Gst.Caps.from_string(
            f"video/x-{codec},stream-format=byte-stream,alignment=au"
        )
        self.pending: dict[int, Packet[Any]] = {}  # by their buffers' times

    def frames(self) -> Frames:
        sample, _ = graph.peek(Clip(open_file(self.name)).decode())
        self.element.appsink.props.caps = buffers.results_for(sample)
        first, frames = graph.peek(self.in_order(self.filtered(sample)))
        if sample.interlaced_frame:
            order = "tff" if self.decoder.field_order in TOP_FIELD_FIRST else "bff"
            frames = graph.run(frames, lambda _: [f"setfield={order}"])
        upright = self.inspect(sample)
        upright.size = first.width, first.height  # which a kernel may have changed
        return upright.run(frames)

    def filtered(self, sample: VideoFrame) -> Frames:
        start = None
        with self.element:
            for result in self.results():
                start = start or result.get_buffer().pts
                packet = self.pending.pop(result.get_buffer().pts, None)
                if packet is None or not packet.is_discard:
                    frame = buffers.unpack(result)
                    buffers.inherit(frame, sample)
                    frame.pts = None if packet is None else packet.pts
                    yield frame
        # Each field may have a packet, and frames before the first may be undecodable.
        if not sample.interlaced_frame and any(
            time > (start or 0) for time in self.pending
        ):
            self.demuxer.fail("the decoder has skipped frames")

    def results(self) -> Iterator[Gst.Sample]:
        annex_b = BitStreamFilterContext(f"{self.decoder.name}_mp4toannexb", self.video)
        for stored in self.video_packets():
            for packet in annex_b.filter(stored):
                self.push(packet)
            while True:
                is_full = (
                    self.element.appsrc.props.current_level_buffers > QUEUED_PACKETS
                )
                if result := self.element.poll(Gst.MSECOND if is_full else 0):
                    yield result
                elif not is_full:
                    break
        self.element.appsrc.emit("end-of-stream")
        yield from iter(self.element.pull, None)

    def push(self, packet: Packet[Any]) -> None:
        buffer = Gst.Buffer.new_wrapped(bytes(packet))
        if packet.pts is not None and self.video.time_base:
            buffer.pts = round(
                (packet.pts * self.video.time_base + PRE_ROLL) * Gst.SECOND
            )
            self.pending[buffer.pts] = packet
        self.element.push(buffer, self.caps)


def run(request: Request) -> None:
    """The script's first word names the decoder."""
    decoder, *preset = request.preset
    settings = replace(request, preset=preset).settings
    convert(
        request,
        lambda frames, _: (frame for frame in frames),
        reader=lambda path: FilteredClip(path, decoder, settings),
    )
