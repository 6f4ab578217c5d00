# SPDX-License-Identifier: MIT
"""Decides what of a clip besides its picture is kept, and names the rest."""

from __future__ import annotations

import re
from typing import Any

from av import AudioStream, Packet, VideoStream
from av.container import OutputContainer
from av.stream import AttachmentStream, Disposition, Stream
from av.subtitles.stream import SubtitleStream

from . import sound, subtitles, tracks
from .clip import Clip, open_file
from .kinds import Kind
from .report import Failure, leave_out, leave_out_tags

# These describe how the input was stored, so they would be wrong in the output.
STORAGE_TAGS = re.compile(
    "major_brand|minor_version|compatible_brands|encoder|handler_name|vendor_id"
    "|alpha_mode|variant_bitrate"
    "|(duration|bps|number_of_frames|number_of_bytes|_statistics_.*)(-.*)?",
    re.IGNORECASE,
)


def descriptive_tags(tags: dict[str, str]) -> dict[str, str]:
    return {k: v for k, v in tags.items() if not STORAGE_TAGS.fullmatch(k)}


def describe(stream: Stream) -> str:
    noun = {"audio": "sound"}
    what = f"{noun.get(stream.type, stream.type)} track"
    if stream.disposition & Disposition.attached_pic:
        what = "cover picture"
    elif isinstance(stream, AttachmentStream):
        what = "attached file"
    return f"the {what} #{stream.index}"


def is_playable(stream: Stream) -> bool:
    if isinstance(stream, AudioStream) and stream.codec_context:
        return bool(stream.rate and stream.channels)
    return bool(stream.codec_context)


class Extras:
    """With `hiding`, only sound, subtitles and their languages are kept."""

    def __init__(
        self, clip: Clip, video: VideoStream, kind: Kind, hiding: bool
    ) -> None:
        assert isinstance(video.container, OutputContainer)
        self.clip, self.kind, self.hiding = clip, kind, hiding
        self.output = video.container
        self.tracks: dict[int, tracks.Track] = {}
        self.tags: set[str] = set()  # the names of all that the input has

        self.output.metadata.update(self.choose_tags(clip.container.metadata))
        if (
            any("." in name for name in self.output.metadata)
            and "movflags" in kind.options
        ):
            # A phone's tags have no box of their own.
            self.output.container_options["movflags"] += "+use_metadata_tags"
        self.label(video, clip.video)
        self.check_sound()
        for stream in clip.container.streams:
            if stream.index != clip.video.index:
                self.add(stream)
        self.add_chapters()

    def choose_tags(self, tags: dict[str, str]) -> dict[str, str]:
        tags = descriptive_tags(tags)
        self.tags.update(name.lower() for name in tags if tags[name] != "und")
        return {k: v for k, v in tags.items() if not self.hiding or k == "language"}

    def label(self, new: Stream, old: Stream) -> None:
        new.metadata.update(self.choose_tags(old.metadata))
        new.disposition = old.disposition

    def check_sound(self) -> None:
        """Phones add a track that only they can play, so one good track is enough."""
        sounds = self.clip.container.streams.audio
        if sounds and self.kind.sound.encoder and not any(map(is_playable, sounds)):
            raise Failure(f"FFmpeg cannot decode the sound in {self.clip.name}")

    def add(self, stream: Stream) -> None:
        if isinstance(stream, AudioStream | SubtitleStream) and not is_playable(stream):
            leave_out(f"{describe(stream)}, which FFmpeg cannot decode")
        elif track := self.make_track(stream):
            self.tracks[stream.index] = track
            self.label(track.stream, stream)
        else:
            leave_out(describe(stream))

    def make_track(self, stream: Stream) -> tracks.Track | None:
        if isinstance(stream, AudioStream):
            return sound.add(stream, self.output, self.clip.demuxer, self.kind.sound)
        if isinstance(stream, SubtitleStream):
            return subtitles.add(stream, self.output, self.kind.subtitles, self.hiding)
        if self.hiding:
            return None
        is_cover = stream.disposition & Disposition.attached_pic
        if is_cover and self.kind.muxer == "mp4" and stream.name in ("mjpeg", "png"):
            return tracks.Copy(stream, self.output)
        if isinstance(stream, AttachmentStream) and self.kind.muxer == "matroska":
            return tracks.Copy(stream, self.output)  # such as the subtitles' fonts
        return None

    def add_chapters(self) -> None:
        if chapters := self.clip.container.chapters():
            if self.hiding or not self.kind.subtitles.encoder:
                leave_out("the chapters")
            else:
                self.output.set_chapters(chapters)

    def start(self) -> None:
        for packet in self.clip.waiting:
            self.write(packet)
        self.clip.waiting.clear()
        self.clip.forward = self.write

    def write(self, packet: Packet[Any]) -> None:
        if track := self.tracks.get(packet.stream_index):
            track.write(packet)

    def finish(self) -> None:
        for track in self.tracks.values():
            track.finish()

    def name_lost_tags(self, path: str) -> None:
        """Muxers silently drop what they cannot hold, so this looks at the result."""
        if self.tags and self.kind.sound.encoder:
            with open_file(path).container as written:
                for tags in written.metadata, *(s.metadata for s in written.streams):
                    self.tags -= {name.lower() for name in tags}
        leave_out_tags(self.tags)
