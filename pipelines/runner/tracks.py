# SPDX-License-Identifier: MIT
"""Carries sound and subtitles over: copied if the output takes them, or converted."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from typing import Any, cast

import av
from av import AudioStream, Packet
from av.container import OutputContainer
from av.stream import Stream
from av.subtitles.stream import SubtitleStream

from .demux import Demuxer
from .kinds import Codecs
from .report import Failure

# Of the sound before a cut, a decoder needs this much to settle.
PRE_ROLL = Fraction(1, 10)
BITS_PER_CHANNEL = 96000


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


class SoundDecoder:
    def __init__(self, stream: Stream, demuxer: Demuxer) -> None:
        self.context = stream.codec_context
        self.demuxer = demuxer
        self.is_first = True

    def decode(self, packet: Packet[Any] | None) -> list[av.AudioFrame]:
        is_first, self.is_first = self.is_first, False
        if not is_first:
            return self.demuxer.decode(self.context, packet)
        try:
            return list(self.context.decode(packet))  # type: ignore[attr-defined]
        except av.InvalidDataError:  # a recording may start within a packet
            return []


class CopiedSound(Copy):
    def __init__(
        self, stream: Stream, output: OutputContainer, demuxer: Demuxer
    ) -> None:
        super().__init__(stream, output)
        self.decoder = SoundDecoder(stream, demuxer)
        self.has_edit_list = output.format.name in ("mp4", "mov")

    def write(self, packet: Packet[Any]) -> None:
        self.decoder.decode(packet)  # only that shows damage
        if not packet.is_discard or self.is_pre_roll(packet):
            super().write(packet)

    def is_pre_roll(self, packet: Packet[Any]) -> bool:
        """What else an edit list has cut away must not come back."""
        length = PRE_ROLL / packet.time_base if self.has_edit_list else packet.duration
        return -(length or 0) <= (packet.pts or 0) < 0


class EncodedSound:
    def __init__(
        self, stream: AudioStream, output: OutputContainer, demuxer: Demuxer, codec: str
    ) -> None:
        rates = av.Codec(codec, "w").audio_rates or [stream.rate]
        rate = min((r for r in rates if r >= stream.rate), default=max(rates))
        # AAC and Opus have only one pair of surround speakers, and want a layout.
        layout = stream.layout.name.removesuffix("(side)").replace(" channels", "c")
        self.output = output
        self.decoder = SoundDecoder(stream, demuxer)
        bit_rate = BITS_PER_CHANNEL * stream.channels
        added = output.add_stream(codec, rate, layout=layout, bit_rate=bit_rate)
        self.stream = cast(AudioStream, added)
        if codec == "libopus" and stream.channels > 2:
            self.stream.options = {"mapping_family": "1"}  # or 5.0 and 6.1 are shuffled
        if codec == "flac" and stream.format.bits > 16:
            self.stream.format = av.AudioFormat("s32")
        self.stream.codec_context.time_base = Fraction(1, rate)

    def write(self, packet: Packet[Any] | None) -> None:
        for frame in self.decoder.decode(packet):
            try:
                packets = self.stream.encode(frame)
            except av.FFmpegError:
                raise
            except ValueError:
                raise Failure(
                    "the sound changes its channels or its rate on the way,"
                    " so it can only be copied. Try .mkv or .ts for the output."
                ) from None
            self.output.mux(packets)

    def finish(self) -> None:
        self.write(None)
        self.output.mux(self.stream.encode(None))


class ConvertedText:
    def __init__(
        self, stream: SubtitleStream, output: OutputContainer, codec: str
    ) -> None:
        self.output = output
        self.decoder = stream.codec_context
        self.decoder.open()
        self.stream = cast(
            SubtitleStream, output.add_stream(codec, time_base=Fraction(1, 1000))
        )
        self.stream.codec_context.subtitle_header = self.decoder.subtitle_header

    def write(self, packet: Packet[Any]) -> None:
        if not (subtitle := self.decoder.decode2(packet)):
            return
        text = self.stream.codec_context.encode_subtitle(subtitle)
        start = max(packet.pts or 0, 0)
        text.pts = text.dts = start
        text.duration = (packet.pts or 0) + (packet.duration or 0) - start
        text.stream = self.stream
        text.time_base = packet.time_base
        if text.duration > 0:
            self.output.mux(text)

    def finish(self) -> None:
        pass


Track = Copy | EncodedSound | ConvertedText


def is_copied(stream: Stream, codecs: Codecs) -> bool:
    return stream.codec_context.codec.canonical_name.startswith(
        tuple(codecs.copied.split())
    )


def add_sound(
    stream: AudioStream, output: OutputContainer, demuxer: Demuxer, codecs: Codecs
) -> Track | None:
    if is_copied(stream, codecs):
        with suppress(ValueError):  # the container takes only some kinds of PCM
            return CopiedSound(stream, output, demuxer)
    return (
        EncodedSound(stream, output, demuxer, codecs.encoder)
        if codecs.encoder
        else None
    )


def add_subtitles(
    stream: SubtitleStream, output: OutputContainer, codecs: Codecs
) -> Track | None:
    if is_copied(stream, codecs):
        return Copy(stream, output)
    if codecs.encoder and stream.codec_context.codec.text_sub:
        return ConvertedText(stream, output, codecs.encoder)
    return None
