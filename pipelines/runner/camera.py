# SPDX-License-Identifier: MIT
"""Records an RTSP camera. That cannot be repeated, so what has come is always kept."""

import itertools
import os
import re
from contextlib import closing

from av.container import InputContainer

from . import graph, movie, stop
from .clip import Clip
from .convert import Stage, extension, with_progress
from .demux import Demuxer, open_container
from .kinds import KINDS
from .report import Failure, clock, count, say
from .request import Request

TIMEOUT = 10  # seconds without a packet


class LiveDemuxer(Demuxer):
    def __init__(self, container: InputContainer, name: str) -> None:
        super().__init__(container, name)
        self.timeline.may_jump = True
        self.faults = 0

    def fail(self, cause: str) -> None:
        """A recording goes on."""
        self.faults += 1


def connect(url: str) -> LiveDemuxer:
    if not re.match("rtsps?://", url):
        raise Failure("the camera's address must start with rtsp:// or rtsps://")
    # Messages end up in logs, and a password may be in any part but the host.
    name = re.sub(r"^(\w+://)(.*@)?([^/?]*).*", r"\1\3", url, flags=re.DOTALL)
    options = {"rtsp_transport": "tcp"}  # since UDP loses packets
    try:
        container = open_container(url, name, options, TIMEOUT)
    except Failure as error:
        raise Failure(str(error).replace(url, name)) from None
    return LiveDemuxer(container, name)


def record(request: Request, stage: Stage) -> None:
    url, target = request.arguments[:2]
    seconds = request.options["seconds"]
    if not seconds > 0:
        raise Failure("--seconds must be above 0")
    kind = KINDS[
        extension(target, [s for s, kind in KINDS.items() if kind.sound.encoder])
    ]
    if os.path.lexists(target):
        raise Failure(f"{target} exists already")

    demuxer = connect(url)
    clip = Clip(demuxer)
    first, frames = graph.peek(stop.until_signal(clip.frames(), *stop.SIGNALS))
    end = first.time + seconds
    frames = itertools.takewhile(lambda frame: frame.time < end, frames)
    with closing(with_progress(stage(frames, clip), clip, request.verbose)) as filtered:
        movie.write(filtered, clip, target, kind, hiding=True, live=True)

    kept = f"{target} holds {clock(min(demuxer.reached, end) - first.time)}"
    if not stop.received and demuxer.reached < end:
        raise Failure(f"the stream from {clip.name} has broken off. {kept}.")
    if demuxer.faults:
        raise Failure(f"the stream had {count(demuxer.faults, 'fault')}. {kept}.")
    say(kept)
