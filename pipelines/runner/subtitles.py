# SPDX-License-Identifier: MIT
"""Carries subtitles over: copied if the output takes them, or else converted."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

from av import Packet
from av.container import OutputContainer
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle, SubtitleSet

from .kinds import Codecs
from .tracks import Copy, Track, is_copied

MILLISECOND = Fraction(1, 1000)
# The lines of an ASS header that affect how it looks. Others name authors and files.
STYLE_LINES = re.compile(
    rb"^(?:\[(?:Script Info|V4\+? Styles|Events)\]|ScriptType:|PlayRes|LayoutRes"
    rb"|WrapStyle:|ScaledBorder|YCbCr Matrix:|Kerning:|Format:|Style:).*\n?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Cue:
    end: int
    event: bytes  # as in ASS: eight fields, and then the text


class ConvertedText:
    def __init__(
        self, stream: SubtitleStream, output: OutputContainer, codec: str
    ) -> None:
        self.output = output
        self.decoder = stream.codec_context
        self.decoder.open()
        self.stream = cast(
            SubtitleStream, output.add_stream(codec, time_base=MILLISECOND)
        )
        self.stream.codec_context.subtitle_header = self.decoder.subtitle_header

    def write(self, packet: Packet[Any]) -> None:
        start = (packet.pts or 0) * packet.time_base / MILLISECOND
        end = start + (packet.duration or 0) * packet.time_base / MILLISECOND
        for subtitle in self.decoder.decode(packet):
            if isinstance(subtitle, AssSubtitle):
                self.add(max(round(start), 0), Cue(round(end), subtitle.ass))

    def add(self, start: int, cue: Cue) -> None:
        self.emit(start, cue)

    def emit(self, start: int, cue: Cue) -> None:
        if cue.end > start:
            subtitle = SubtitleSet.create(cue.event, 0, cue.end - start, start)
            packet = self.stream.codec_context.encode_subtitle(subtitle)
            packet.stream, packet.time_base = self.stream, MILLISECOND
            self.output.mux(packet)

    def finish(self) -> None:
        pass


class TimedText(ConvertedText):
    """MP4 shows one cue at a time, so cues that overlap are cut up and joined."""

    time = 0  # up to which all has been written
    shown: tuple[Cue, ...] = ()

    def add(self, start: int, cue: Cue) -> None:
        self.advance(start)
        self.shown += (cue,)

    def advance(self, until: int) -> None:
        while self.time < until:
            self.shown = tuple(cue for cue in self.shown if cue.end > self.time)
            end = min([until, *(cue.end for cue in self.shown)])
            if self.shown:
                first, *others = (cue.event for cue in self.shown)
                texts = [event.split(b",", 8)[-1] for event in others]
                self.emit(self.time, Cue(end, rb"\N".join([first, *texts])))
            self.time = end

    def finish(self) -> None:
        self.advance(max((cue.end for cue in self.shown), default=0))


def add(
    stream: SubtitleStream, output: OutputContainer, codecs: Codecs, hiding: bool
) -> Track | None:
    if is_copied(stream, codecs):
        track = Copy(stream, output)
        context = track.stream.codec_context
        if hiding and context.codec.canonical_name == "ass":
            context.extradata = b"".join(STYLE_LINES.findall(context.extradata or b""))
        return track
    if codecs.encoder and stream.codec_context.codec.text_sub:
        converter = TimedText if codecs.encoder == "mov_text" else ConvertedText
        return converter(stream, output, codecs.encoder)
    return None
