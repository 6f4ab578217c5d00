# SPDX-License-Identifier: MIT
"""A track beside the picture, and the plainest way to carry one over."""

from __future__ import annotations

from typing import Any, Protocol

from av import Packet
from av.container import OutputContainer
from av.stream import Stream

from .kinds import Codecs


class Track(Protocol):
    @property
    def stream(self) -> Stream: ...

    def write(self, packet: Packet[Any]) -> None: ...

    def finish(self) -> None: ...


class Copy:
    def __init__(self, stream: Stream, output: OutputContainer) -> None:
        self.output = output
        self.stream = output.add_stream_from_template(stream, opaque=True)
        self.last_time: int | None = None

    def write(self, packet: Packet[Any]) -> None:
        # Muxers refuse times that run backwards, which recorders do write.
        if packet.dts is not None:
            if self.last_time is not None and packet.dts <= self.last_time:
                packet.pts = packet.dts = self.last_time + 1
            self.last_time = packet.dts
        packet.stream = self.stream
        self.output.mux(packet)

    def finish(self) -> None:
        pass


def is_copied(stream: Stream, codecs: Codecs) -> bool:
    name = stream.codec_context.codec.canonical_name
    return name.startswith(tuple(codecs.copied.split()))
