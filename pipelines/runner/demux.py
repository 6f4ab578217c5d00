# SPDX-License-Identifier: MIT
"""Reads packets with FFmpeg, and notices what is damaged or missing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
from av import Packet
from av.container import InputContainer

from .report import Failure, clock, say
from .timeline import Timeline

SUSPECT_PACKETS = 100
LAST_SECOND = 1
TS_PACKET_SIZES = 188, 192
# Other errors in an MP4's header are about what a player does without.
MP4_DAMAGE = re.compile("partial file|corrupt|truncated", re.IGNORECASE)

# Demuxers step over damage and stop at a cut, and tell only the log.
av.logging.set_level(av.logging.WARNING)
av.logging.set_skip_repeated(False)
LOG = av.logging.Capture(local=False).__enter__()


def open_container(
    url: str, name: str, options: dict[str, str], timeout: float | None = None
) -> InputContainer:
    LOG.clear()
    try:
        return av.open(
            url,
            "r",
            container_options=options,
            timeout=timeout,
            metadata_errors="surrogateescape",
        )
    except av.FFmpegError as error:
        errors = [text.strip() for level, _, text in LOG if level <= av.logging.ERROR]
        cause = "; ".join([error.strerror or "", *errors[-1:]])
        raise Failure(f"no frame can be read from {name}: {cause}") from None


def summarize(container: InputContainer) -> str:
    """What the ffmpeg program prints about a file."""
    av.logging.set_level(av.logging.INFO)
    summary = str(container.dumps_format())  # type: ignore[attr-defined]
    av.logging.set_level(av.logging.WARNING)
    return summary


class Demuxer:
    def __init__(self, container: InputContainer, name: str) -> None:
        self.container = container
        self.name = name
        self.timeline = Timeline(container)
        self.reached = 0.0  # the time of the last good frame
        self.frames = 0
        self.complaints: dict[str, str] = {}  # the last error that each decoder logged
        self.suspect_packets = 0  # how many more may show what a warning was about
        # Where a recorder was stopped, the file ends with a packet but within a frame.
        size = container.size or 0
        self.may_end_early = container.format.name == "mpegts" and any(
            size % length == 0 for length in TS_PACKET_SIZES
        )
        self.last_fault: tuple[Fraction, str] | None = None
        if container.format.name.startswith("mov"):
            LOG[:] = [entry for entry in LOG if MP4_DAMAGE.search(entry[2])]

    def damaged(self, cause: str) -> None:
        """Fails, unless it may yet turn out that only the last frame is affected."""
        if self.may_end_early:
            self.last_fault = self.last_fault or (self.timeline.latest, cause)
        else:
            self.fail(cause)

    def name_last_fault(self) -> None:
        if self.last_fault:
            say("the recording stops within a frame, so its last moment is incomplete")

    def fail(self, cause: str) -> None:
        duration = self.container.duration
        whole = f" of {clock(duration / av.time_base)}" if duration else ""
        raise Failure(
            f"{self.name} is cut short or damaged ({cause})."
            f" Only {self.frames} frames were read, up to {clock(self.reached)}{whole}."
        )

    def packets(self) -> Iterator[Packet[Any]]:
        indexed = {s.index: len(s.index_entries) for s in self.container.streams}
        read: Counter[int] = Counter()
        try:
            for packet in self.container.demux():
                self.check_log()
                if packet.size:
                    read[packet.stream_index] += 1
                    self.check_packet(packet, self.timeline.place(packet))
                    yield packet
        except av.FFmpegError as error:
            self.damaged(str(error.strerror))
        self.check_log()
        if self.container.format.name == "avi":
            self.check_avi(read, indexed)

    def check_log(self) -> None:
        """Decoders also log errors that do no harm, so theirs are only noted."""
        while LOG:
            level, name, text = LOG.pop(0)
            if name != self.container.format.name:
                if level <= av.logging.ERROR:
                    self.complaints[name] = text.strip()
            elif level <= av.logging.ERROR:
                self.damaged(text.strip())
            else:
                self.suspect_packets = SUSPECT_PACKETS

    def check_packet(self, packet: Packet[Any], gap: Fraction) -> None:
        """Joined transport streams give warnings too, but no time is missing."""
        if self.last_fault and self.timeline.latest > self.last_fault[0] + LAST_SECOND:
            self.fail(self.last_fault[1])
        if packet.is_corrupt and not self.timeline.may_jump:
            self.damaged("a packet is incomplete")
        if self.suspect_packets and self.timeline.may_jump:
            self.suspect_packets -= 1
            if packet.duration and gap > packet.duration * packet.time_base / 2:
                self.fail("packets are missing")

    def check_avi(self, read: Counter[int], indexed: dict[int, int]) -> None:
        """Its demuxer logs nothing. A cut takes the index, but leaves the header."""
        for stream in self.container.streams:
            if read[stream.index] < indexed[stream.index]:
                self.damaged("it has fewer packets than it lists")
        for video in self.container.streams.video[:1]:
            end = self.timeline.ends.get(video.index, 0) + 1 / (video.guessed_rate or 1)
            length = video.frames * (video.time_base or 0)
            if read[video.index] > indexed[video.index] and end < length:
                self.damaged("it has fewer frames than it lists")

    def decode(self, decoder: Any, packet: Packet[Any] | None) -> list[Any]:
        """Sound or pictures. With None, those that the decoder still holds."""
        try:
            frames: list[Any] = decoder.decode(packet)
        except av.FFmpegError as error:
            self.damaged(f"{decoder.type}: {error.strerror}")
            return []
        if any(frame.is_corrupt for frame in frames):
            self.damaged(f"{decoder.type}: a frame has errors")
        return frames
