# SPDX-License-Identifier: MIT
"""Reads a video with FFmpeg."""

from __future__ import annotations

import atexit
import itertools
import os
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import av
from av import Packet, VideoFrame, VideoStream
from av.stream import Disposition
from av.video.frame import PictureType

from . import color, graph, upright
from .demux import Demuxer, open_container, summarize
from .graph import Frames
from .report import Failure
from .source import Source

# FFmpeg's own decoders for these ignore alpha.
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
DISORDER = 1  # second, past which frames cannot be put just after the one before


def open_file(path: str) -> Demuxer:
    # So that neither a file's name nor a playlist in it can mean a URL.
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    options["export_xmp"] = "1"
    # PyAV's default makes up times, which are wrong for B-frames in AVI.
    options["fflags"] = "-genpts"
    url = f"file:{os.path.abspath(path)}"
    return Demuxer(open_container(url, path, options), path)


def main_video(demuxer: Demuxer) -> VideoStream:
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    videos = [s for s in demuxer.container.streams.video if not s.disposition & stills]
    if not videos or demuxer.container.format.name == "tty":  # that draws a text file
        raise Failure(f"{demuxer.name} has no video")
    video = max(
        videos, key=lambda stream: bool(stream.disposition & Disposition.default)
    )
    if not video.codec_context:
        raise Failure(f"FFmpeg has no decoder for the video in {demuxer.name}")
    return video


def open_decoder(video: VideoStream) -> av.VideoCodecContext:
    decoder = video.codec_context
    tags = {name.lower(): value for name, value in video.metadata.items()}
    if tags.get("alpha_mode") == "1" and decoder.name in ALPHA_DECODERS:
        decoder = av.CodecContext.create(ALPHA_DECODERS[decoder.name], "r")  # type: ignore[assignment]
    decoder.thread_type = av.codec.context.ThreadType.AUTO
    # Its threads need Python to log. If one is still at work when Python ends, or
    # when it frees the decoder, the recipe hangs. Flushing lets them finish.
    atexit.register(decoder.flush_buffers)
    return decoder


def side_data(frame: VideoFrame) -> color.SideData:
    """An ICC profile is only noted: PyAV 18 frees its name twice if it is looked at."""
    [bare] = graph.run([frame], lambda _: ["sidedata=delete:type=ICC_PROFILE"])
    found = {kind.name: bytes(data) for kind, data in bare.side_data.items()}
    if list(graph.run([frame], lambda _: ["sidedata=select:type=ICC_PROFILE"])):
        found["ICC_PROFILE"] = b""
    return found


class Clip(Source):
    def __init__(self, demuxer: Demuxer) -> None:
        super().__init__(demuxer.name)
        self.demuxer = demuxer
        self.container = demuxer.container
        self.video = main_video(demuxer)
        self.check_size(self.video.width, self.video.height)
        self.decoder = open_decoder(self.video)
        self.rate = self.video.guessed_rate or self.rate
        unit = self.video.time_base or self.time_base
        self.time_base = unit if unit <= self.time_base else unit / 2  # room for fields
        self.interval = max(round(1 / self.rate / self.time_base), 1)
        if self.container.duration:
            self.frame_count = round(self.container.duration * self.rate / av.time_base)
        # The other streams' packets wait here until a writer replaces `forward`.
        self.waiting: list[Packet[Any]] = []
        self.forward: Callable[[Packet[Any]], None] = self.waiting.append

    def frames(self) -> Frames:
        first, frames = graph.peek(self.in_order(self.decode()))
        return self.inspect(first).run(frames)

    def video_packets(self) -> Iterator[Packet[Any]]:
        # A recording may start between two key frames, where a player shows nothing.
        started = not self.demuxer.timeline.may_jump
        for packet in self.demuxer.packets():
            if packet.stream_index != self.video.index:
                self.forward(packet)
            elif started := started or packet.is_keyframe:
                yield packet

    def decode(self) -> Frames:
        start, owed = None, 0
        for packet in itertools.chain(self.video_packets(), [None]):
            if packet is not None:
                start = (packet.pts or 0) if start is None else start
                # Frames before the first may need others that the file no longer has.
                owed += not packet.is_discard and (packet.pts or start) >= start
            for frame in self.demuxer.decode(self.decoder, packet):
                # Each field may have a packet of its own.
                owed -= 2 if frame.interlaced_frame else 1
                yield frame
        # PyAV hides an error that comes together with good frames.
        self.demuxer.check_log()
        if owed > 0 and (complaint := self.demuxer.complaints.get(self.decoder.name)):
            self.demuxer.damaged(complaint)
        self.demuxer.name_last_fault()

    def in_order(self, frames: Frames) -> Frames:
        """Each lasts until the next, since a file's durations go by decoding order."""
        last = None
        for frame in self.with_times(frames):
            if last:
                last.duration = (frame.pts or 0) - (last.pts or 0)
                yield last
            last = frame
        if last:
            ticks = (
                (self.container.duration or 0) / av.time_base - last.time
            ) / self.time_base
            if last.duration > 2 * self.interval and ticks > 0:
                last.duration = min(last.duration, max(round(ticks), self.interval))
            yield last

    def with_times(self, frames: Frames) -> Frames:
        """In our time base, and each later than the one before."""
        scale = (self.video.time_base or self.time_base) / self.time_base
        last, end = -1, 0
        for frame in frames:
            stamp = frame.best_effort_timestamp
            stamp = frame.pts if stamp is None else stamp
            stamp = end if stamp is None else round(stamp * scale)
            if (last - stamp) * self.time_base > DISORDER:
                self.demuxer.fail("its times run backwards")
            last = max(stamp, last + 1)
            frame.pts, frame.time_base = last, self.time_base
            frame.duration = round(frame.duration * scale) or self.interval
            frame.pict_type = PictureType.NONE  # or an encoder would have to follow it
            end = last + frame.duration
            self.demuxer.frames += 1
            self.demuxer.reached = frame.time
            yield frame

    def inspect(self, first: VideoFrame) -> upright.Upright:
        if first.colorspace == color.IPT:
            raise Failure(f"{self.name} has colors that only Dolby Vision can show")
        self.depth = color.depth(first.format)
        self.has_alpha = color.has_alpha(first.format)
        self.side_data = side_data(first)
        self.aspect = self.video.sample_aspect_ratio or Fraction(1)
        turns = upright.turns(self.side_data)
        if any(turn.startswith("transpose") for turn in turns):
            self.aspect = 1 / self.aspect
        if first.interlaced_frame:
            self.rate *= 2
            self.frame_count = self.frame_count and 2 * self.frame_count
        crop = upright.crop(summarize(self.container), self.video.index)
        return upright.Upright(self, first, crop + turns)
