# SPDX-License-Identifier: MIT
"""cudaconvfilter between an appsrc and an appsink."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self

from av import VideoFrame

from . import buffers
from .gst import GLib, GObject, Gst, GstVideo
from .report import Failure, say
from .request import Settings

Box = tuple[int, int, int, int]  # x, y, width, height

# The recipes that can have frames without a box give a summary of their own.
NO_BOX = "region=inside has seen no box"
WAIT = Gst.SECOND // 20  # short, so that Python notices a signal


def explain(spec: GObject.ParamSpec) -> str:
    if spec.value_type.is_a(GObject.TYPE_ENUM):
        values = spec.enum_class.__enum_values__.values()
        return f"It is one of: {', '.join(value.value_nick for value in values)}."
    return f"{spec.blurb}."


def parse_value(spec: GObject.ParamSpec, text: str) -> Any:
    """GObject would ignore a bad value, and filter with the default."""
    if spec.value_type == GObject.TYPE_STRING:
        return text
    parsed = None
    if re.fullmatch(r"[\w.+-]+", text, re.ASCII):
        with suppress(TypeError):  # which is how the bindings report NULL
            parsed = Gst.Structure.new_from_string(
                f"s,value=({spec.value_type.name}){text}"
            )
    if not parsed:
        raise Failure(f'{spec.name} cannot be "{text}". {explain(spec)}')
    value = parsed.get_value("value")
    if hasattr(spec, "minimum") and not spec.minimum <= value <= spec.maximum:
        raise Failure(
            f"{spec.name} must be {spec.minimum:g} to {spec.maximum:g}, not {text}"
        )
    return value


def set_properties(element: Gst.Element, settings: Settings) -> None:
    for name, text in settings.items():
        try:
            spec = element.find_property(name)
            if not spec or not spec.flags & GObject.ParamFlags.WRITABLE:
                raise Failure(f'cudaconvfilter has no property "{name}" to set')
            element.set_property(name, parse_value(spec, text))
        except UnicodeError:
            raise Failure(f"the value of {name} is not UTF-8") from None


class Pipeline:
    """Plays within a `with`. Any appsrc is named in, and any appsink out."""

    def __init__(self, description: str, quiet: bool = False) -> None:
        try:
            self.pipeline = Gst.parse_launch_full(
                description, None, Gst.ParseFlags.FATAL_ERRORS
            )
        except GLib.Error as error:
            hint = "The recipes' README.md says what provides it."
            raise Failure(f"GStreamer has {error.message}. {hint}") from None
        self.appsrc = self.pipeline.get_by_name("in")
        self.appsink = self.pipeline.get_by_name("out")
        self.quiet = quiet

    def __enter__(self) -> Self:
        self.pipeline.set_state(Gst.State.PLAYING)
        return self

    def __exit__(self, *_: object) -> None:
        self.pipeline.set_state(Gst.State.NULL)

    def check(self) -> None:
        """Shows the warnings so far, and raises any error."""
        kinds = Gst.MessageType.ERROR | Gst.MessageType.WARNING
        while message := self.pipeline.get_bus().pop_filtered(kinds):
            if message.type == Gst.MessageType.ERROR:
                raise Failure(message.parse_error()[0].message)
            text = message.parse_warning()[0].message
            if not self.quiet and not text.startswith(NO_BOX):
                say(text)

    def push(self, buffer: Gst.Buffer, caps: Gst.Caps) -> None:
        self.appsrc.emit("push-sample", Gst.Sample.new(buffer, caps, None, None))

    def poll(self, wait: int = WAIT) -> Gst.Sample | None:
        sample = self.appsink.emit("try-pull-sample", wait)
        self.check()
        return sample

    def pull(self) -> Gst.Sample | None:
        """Waits for the next sample. None at the end of the stream."""
        while not (sample := self.poll()):
            playing = self.pipeline.get_state(0)[1] == Gst.State.PLAYING
            if playing and self.appsink.props.eos:
                break
        return sample


class Filter(Pipeline):
    """Filters one frame at a time, so that a property applies to the very next one."""

    used_backend = "none"  # by the last filter that has ended

    def __init__(
        self, settings: Settings, before: str = "", quiet: bool = False
    ) -> None:
        super().__init__(
            f"appsrc name=in format=time ! {before} cudaconvfilter name=filter"
            " ! appsink name=out sync=false async=false enable-last-sample=false",
            quiet,
        )
        self.element = self.pipeline.get_by_name("filter")
        set_properties(self.element, settings)

    def __exit__(self, *_: object) -> None:
        Filter.used_backend = self.element.props.active_backend.value_nick
        super().__exit__()

    def apply(self, frame: VideoFrame, faces: Iterable[Box] = ()) -> VideoFrame:
        """The result may take the place of the frame's own pixels."""
        if not self.appsink.props.caps:
            self.appsink.props.caps = buffers.results_for(frame)
        buffer, caps = buffers.pack(frame)
        for box in faces:
            # The fields are unsigned, and the element reads them as signed.
            unsigned = (value & 0xFFFFFFFF for value in box)
            GstVideo.buffer_add_video_region_of_interest_meta(buffer, "face", *unsigned)
        self.push(buffer, caps)
        return buffers.unpack(self.pull(), frame)
