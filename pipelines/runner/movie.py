# SPDX-License-Identifier: MIT
"""Writes a video or an animation with FFmpeg."""

import mmap
import os
import struct

import av

from . import encode, graph
from .clip import Clip
from .extras import Extras
from .graph import Frames
from .kinds import Kind, Options
from .report import leave_out
from .source import Source

# A live recording plays up to its last seconds, even after a crash.
LIVE_MUXING = {"movflags": "+frag_keyframe+delay_moov", "flush_packets": "1"}


def muxer_options(source: Source, kind: Kind, live: bool) -> Options:
    options = kind.options | (LIVE_MUXING if live else {})
    if kind.loop_option:
        # GIF counts the repeats, with -1 for none.
        repeats = source.plays and (source.plays - 1 or -1)
        options[kind.loop_option] = str(
            repeats if kind.muxer == "gif" else source.plays
        )
    if kind.muxer == "apng" and source.durations:
        options["final_delay"] = f"{source.durations[-1]}/1000"
    return options


def set_webp_length(path: str, milliseconds: int) -> None:
    """FFmpeg gives the last frame the mean duration, and has no option for it."""
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        at, field = 12, None
        while at < len(data):
            name, size = struct.unpack_from("<4sI", data, at)
            if name == b"ANMF":
                milliseconds -= int.from_bytes(data[field], "little") if field else 0
                field = slice(at + 20, at + 23)
            at += 8 + size + size % 2
        if field:
            data[field] = min(milliseconds, 0xFFFFFF).to_bytes(3, "little")


def write(
    frames: Frames,
    source: Source,
    path: str,
    kind: Kind,
    hiding: bool,
    live: bool = False,
) -> None:
    first, frames = graph.peek(encode.fit(frames, source, kind))
    if source.exif:
        leave_out("the EXIF data")
    with av.open(
        f"file:{os.path.abspath(path)}",
        "w",
        kind.muxer,
        container_options=muxer_options(source, kind, live),
        metadata_errors="surrogateescape",
    ) as output:
        key_frames = {"g": str(max(round(2 * source.rate), 1))} if live else {}
        video = encode.add_stream(output, first, source, kind, key_frames)
        extras = (
            Extras(source, video, kind, hiding) if isinstance(source, Clip) else None
        )
        output.start_encoding()
        if extras:
            extras.start()
        for frame in frames:
            output.mux(video.encode(frame))
        output.mux(video.encode(None))
        if extras:
            extras.finish()
    if extras:
        extras.name_lost_tags(path)
    if kind.muxer == "webp" and source.durations:
        set_webp_length(path, sum(source.durations))
