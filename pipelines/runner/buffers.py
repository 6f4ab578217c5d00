# SPDX-License-Identifier: MIT
"""FFmpeg's frames as GStreamer's buffers, and back."""

from collections.abc import Iterable, Iterator

import numpy as np
from av import VideoFormat, VideoFrame
from numpy.typing import NDArray

from . import color
from .gst import Gst, GstVideo

Bytes = NDArray[np.uint8]

# The formats that FFmpeg and the element share. Any other becomes the nearest of them.
FORMATS = {
    "yuv420p": "I420",
    "yuv422p": "Y42B",
    "yuv444p": "Y444",
    "nv12": "NV12",
    "gray": "GRAY8",
    "rgb24": "RGB",
    "gbrp": "GBR",
    "rgba": "RGBA",
    "yuv420p10le": "I420_10LE",
    "yuv422p10le": "I422_10LE",
    "yuv444p10le": "Y444_10LE",
    "yuv444p16le": "Y444_16LE",
    "p010le": "P010_10LE",
    "p016le": "P016_LE",
    "gray16le": "GRAY16_LE",
    "rgba64le": "RGBA64_LE",
}
FFMPEG_NAMES = {ours: theirs for theirs, ours in FORMATS.items()}


def caps_with(formats: Iterable[str]) -> Gst.Caps:
    return Gst.Caps.from_string(f"video/x-raw,format={{{','.join(formats)}}}")


def results_for(frame: VideoFrame) -> Gst.Caps:
    """The formats that the filter may give, so that color maps keep the depth."""
    deep = color.depth(frame.format) > 8
    return caps_with(
        ours
        for name, ours in FORMATS.items()
        if (color.depth(VideoFormat(name)) > 8) == deep
    )


def caps_of(frame: VideoFrame) -> Gst.Caps:
    """The element needs only the range and the matrix of the color tags."""
    levels = GstVideo.VideoColorRange(1 if color.is_full_range(frame) else 2)
    matrix = GstVideo.video_color_matrix_from_iso(color.matrix(frame))
    return Gst.Caps.from_string(
        f"video/x-raw,format={FORMATS[frame.format.name]},width={frame.width}"
        f",height={frame.height},framerate=0/1"
        f",colorimetry={int(levels)}:{int(matrix)}:0:0"
    )


def pair_rows(
    frame: VideoFrame, data: Bytes, info: GstVideo.VideoInfo
) -> Iterator[tuple[Bytes, Bytes]]:
    """Views of each plane in the frame and in the buffer, whose strides differ."""
    for plane, offset, stride in zip(
        frame.planes, info.offset, info.stride, strict=False
    ):
        theirs = np.asarray(memoryview(plane)).reshape(plane.height, -1)
        ours = data[offset : offset + plane.height * stride].reshape(plane.height, -1)
        length = min(stride, plane.line_size)
        yield theirs[:, :length], ours[:, :length]


def nanoseconds(frame: VideoFrame) -> int:
    return round((frame.pts or 0) * (frame.time_base or 0) * 10**9)


def pack(frame: VideoFrame) -> tuple[Gst.Buffer, Gst.Caps]:
    caps = caps_of(frame)
    info = GstVideo.VideoInfo.new_from_caps(caps)
    data = np.zeros(info.size, np.uint8)
    for theirs, ours in pair_rows(frame, data, info):
        ours[...] = theirs
    buffer = Gst.Buffer.new_wrapped(data.tobytes())
    buffer.pts = nanoseconds(frame)
    return buffer, caps


def blank_frame(info: GstVideo.VideoInfo) -> VideoFrame:
    frame = VideoFrame(info.width, info.height, FFMPEG_NAMES[info.finfo.name])
    frame.colorspace = GstVideo.video_color_matrix_to_iso(info.colorimetry.matrix)
    frame.color_range = (
        color.FULL if int(info.colorimetry.range) == 1 else color.LIMITED
    )
    return frame


def unpack(sample: Gst.Sample, original: VideoFrame | None = None) -> VideoFrame:
    """Into the original if it fits, which keeps side data such as closed captions."""
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    layout = info.width, info.height, FFMPEG_NAMES[info.finfo.name]
    if original and layout == (original.width, original.height, original.format.name):
        frame = original
        frame.make_writable()
    else:
        frame = blank_frame(info)
        if original:
            inherit(frame, original)
    data = np.frombuffer(sample.get_buffer().extract_dup(0, info.size), np.uint8)
    for theirs, ours in pair_rows(frame, data, info):
        theirs[...] = ours
    return frame


def inherit(frame: VideoFrame, original: VideoFrame) -> None:
    """Takes over the time and the color tags."""
    frame.pts, frame.duration = original.pts, original.duration
    frame.time_base = original.time_base
    frame.color_primaries, frame.color_trc = (
        original.color_primaries,
        original.color_trc,
    )
    if frame.format.is_rgb == original.format.is_rgb:
        frame.colorspace, frame.color_range = original.colorspace, original.color_range
