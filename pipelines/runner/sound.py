# SPDX-License-Identifier: MIT
"""Carries sound over: copied if the output takes it, or else encoded."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from typing import Any, cast

import av
from av import AudioCodecContext, AudioFrame, AudioLayout, AudioStream, Packet
from av.container import OutputContainer

from .demux import Demuxer
from .kinds import Codecs
from .report import Failure, clock, say
from .tracks import Copy, Track, is_copied

# Of the sound before a cut, a decoder needs this much to settle.
PRE_ROLL = Fraction(1, 10)
LONGEST_GAP = Fraction(1, 25)  # that may be closed without a word
BITS_PER_CHANNEL = 96000
SURROUND = "3.0", "quad", "5.0", "5.1", "6.1", "7.1"


def setup(frame: AudioFrame) -> tuple[int, int]:
    return frame.layout.nb_channels, frame.sample_rate


def cannot_hold(what: str, packet: Packet[Any], extension: str) -> Failure:
    time = clock(float((packet.pts or 0) * packet.time_base))
    return Failure(f"the sound {what} at {time}. A {extension} file would keep it.")


class Decoder:
    def __init__(self, stream: AudioStream, demuxer: Demuxer) -> None:
        self.context = stream.codec_context
        self.demuxer = demuxer
        self.rejected = 0  # packets before the first good one
        self.first_setup: tuple[int, int] | None = None

    def decode(self, packet: Packet[Any] | None) -> list[AudioFrame]:
        if self.first_setup:
            return self.demuxer.decode(self.context, packet)
        try:
            frames = self.context.decode(packet)
        except av.FFmpegError:
            self.rejected += 1
            return []
        if frames:
            self.first_setup = setup(frames[0])
            if self.rejected > 1:  # a recording may start within one packet
                self.demuxer.fail("the start of the sound has errors")
        return frames

    def has_rejected_all(self) -> bool:
        return self.rejected > 0 and not self.first_setup


class CopiedSound(Copy):
    def __init__(
        self, stream: AudioStream, output: OutputContainer, demuxer: Demuxer
    ) -> None:
        super().__init__(stream, output)
        self.decoder = Decoder(stream, demuxer)
        codec, muxer = stream.codec_context.name, output.format.name
        self.has_edit_list = muxer in ("mp4", "mov")
        self.has_one_setup = codec == "aac" and muxer != "mpegts"
        self.closes_gaps = codec.startswith("pcm_") and muxer == "mov"
        self.end: Fraction | None = None  # of the samples so far, without any gaps

    def write(self, packet: Packet[Any]) -> None:
        for frame in self.decoder.decode(packet):  # only that shows damage
            if self.has_one_setup and setup(frame) != self.decoder.first_setup:
                raise cannot_hold("changes its channels or its rate", packet, ".ts")
            if self.closes_gaps:
                self.check_gap(packet, frame)
        if not packet.is_discard or self.is_pre_roll(packet):
            super().write(packet)

    def finish(self) -> None:
        if self.decoder.has_rejected_all():
            say("FFmpeg cannot decode the sound, so it has been copied unchecked")

    def check_gap(self, packet: Packet[Any], frame: AudioFrame) -> None:
        start = (frame.pts or 0) * packet.time_base
        end = start if self.end is None else self.end
        if start - end > LONGEST_GAP:
            raise cannot_hold("has a gap", packet, ".mkv")
        self.end = end + Fraction(frame.samples, frame.sample_rate)

    def is_pre_roll(self, packet: Packet[Any]) -> bool:
        """What else an edit list has cut away must not come back."""
        length = PRE_ROLL / packet.time_base if self.has_edit_list else packet.duration
        return -(length or 0) <= (packet.pts or 0) < 0


def speakers(layout: AudioLayout) -> set[str]:
    """With one pair of surround speakers, side and back mean the same."""
    names = {channel.name for channel in layout.channels}
    if "BL" in names:
        return names
    return {{"SL": "BL", "SR": "BR"}.get(name, name) for name in names}


def layouts_for(own: AudioLayout) -> list[str]:
    """Best first. The usual layouts play everywhere, and may have a silent channel."""
    by_count = f"{own.nb_channels}c"
    if own.nb_channels <= 2 or own.name.endswith("channels"):
        return [by_count]
    wider = [name for name in SURROUND if speakers(own) <= speakers(AudioLayout(name))]
    equal = [name for name in wider if AudioLayout(name).nb_channels == own.nb_channels]
    return [*equal, own.name, *wider, by_count]


def configure(context: AudioCodecContext, stream: AudioStream, layout: str) -> None:
    rates = context.codec.audio_rates or [stream.rate]
    context.rate = min((r for r in rates if r >= stream.rate), default=max(rates))
    context.time_base = Fraction(1, context.rate)
    context.layout = AudioLayout(layout)
    context.bit_rate = BITS_PER_CHANNEL * stream.channels
    formats = context.codec.audio_formats or [stream.format]
    context.format = next(
        (f for f in formats if f.bits >= stream.format.bits), formats[-1]
    )
    if context.name == "libopus" and stream.channels > 2:
        context.options = {"mapping_family": "1"}  # or 5.0 and 6.1 are shuffled


def choose_layout(stream: AudioStream, codec: str) -> str:
    """Encoders tell what they take only by opening."""
    for layout in layouts_for(stream.layout):
        with suppress(ValueError, av.FFmpegError):
            trial = cast(AudioCodecContext, av.CodecContext.create(codec, "w"))
            configure(trial, stream, layout)
            trial.open()
            return layout
    raise Failure(
        f"{codec} cannot hold sound of {stream.layout.name}. Try a .mkv file."
    )


class EncodedSound:
    def __init__(
        self, stream: AudioStream, output: OutputContainer, demuxer: Demuxer, codec: str
    ) -> None:
        layout = choose_layout(stream, codec)
        self.output = output
        self.decoder = Decoder(stream, demuxer)
        self.stream = cast(AudioStream, output.add_stream(codec))
        configure(self.stream.codec_context, stream, layout)
        self.end: Fraction | None = None

    def write(self, packet: Packet[Any] | None) -> None:
        for frame in self.decoder.decode(packet):
            if packet is not None and setup(frame) != self.decoder.first_setup:
                raise cannot_hold("changes its channels or its rate", packet, ".ts")
            self.place(frame)
            self.output.mux(self.stream.encode(frame))

    def place(self, frame: AudioFrame) -> None:
        """Straight after the frame before, unless there is a real gap."""
        start = (frame.pts or 0) * (frame.time_base or Fraction(0))
        if self.end is not None and start - self.end <= LONGEST_GAP:
            start = self.end
        frame.time_base = Fraction(1, frame.sample_rate)
        frame.pts = round(start * frame.sample_rate)
        self.end = start + frame.samples * frame.time_base

    def finish(self) -> None:
        self.write(None)
        if self.decoder.has_rejected_all():
            raise Failure(
                f"FFmpeg cannot decode the sound in {self.decoder.demuxer.name}"
            )
        self.output.mux(self.stream.encode(None))


def add(
    stream: AudioStream, output: OutputContainer, demuxer: Demuxer, codecs: Codecs
) -> Track | None:
    if is_copied(stream, codecs):
        with suppress(ValueError):  # the container takes only some kinds of PCM
            return CopiedSound(stream, output, demuxer)
    if codecs.encoder:
        return EncodedSound(stream, output, demuxer, codecs.encoder)
    return None
