# SPDX-License-Identifier: MIT
"""Fits the filtered frames to a video encoder."""

from fractions import Fraction

import av
from av import VideoFormat, VideoFrame, VideoStream
from av.container import OutputContainer

from . import color, graph
from .graph import Frames
from .kinds import Encoder, Kind, Options
from .report import Failure, leave_out, leave_out_bits, say
from .source import Source

STATIC_HDR = {"MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL"}
LOST_SIDE_DATA = {
    "AMBIENT_VIEWING_ENVIRONMENT": "the note on ambient light",
    "DOVI_METADATA": "Dolby Vision's data for each scene",
    "DYNAMIC_HDR_PLUS": "HDR10+'s data for each scene",
    "DYNAMIC_HDR_VIVID": "HDR Vivid's data for each scene",
    "ICC_PROFILE": "the ICC profile",
    "SPHERICAL": "the mark of a 360° video",
    "STEREO3D": "the mark of a 3D video",
}


def choose_encoder(source: Source, kind: Kind) -> Encoder:
    if source.has_alpha and kind.alpha:
        return kind.alpha
    if kind.deep and (source.depth > 8 or STATIC_HDR & source.side_data.keys()):
        return kind.deep
    return kind.video


def yuv_format(frame: VideoFrame, depth: int, encoder: Encoder) -> str:
    """RGB and gray become 4:2:0, which plays everywhere."""
    chroma = "420"
    if color.is_yuv(frame.format) and frame.format.chroma_height(2) == 2:
        chroma = "444" if frame.format.chroma_width(2) == 2 else "422"
    bits = "" if depth <= 8 else "10le" if depth <= 10 else "12le"
    supported = [f.name for f in av.Codec(encoder.name, "w").video_formats or []]
    return name if (name := f"yuv{chroma}p{bits}") in supported else "yuv420p10le"


def square_pixels(aspect: Fraction) -> list[str]:
    return [] if aspect == 1 else [f"scale=round(iw*{aspect}):ih"]


def pad_to_even(frame: VideoFrame) -> list[str]:
    right, bottom = frame.width % 2, frame.height % 2
    if not right and not bottom:
        return []
    say("repeating the last row or column, since the encoder needs an even size")
    # With subsampled chroma, pad would first cut the odd row off.
    whole = "yuv444p16le" if color.is_yuv(frame.format) else "gbrap16le"
    return [
        f"format={whole}",
        f"pad=iw+{right}:ih+{bottom}",
        f"fillborders=right={right}:bottom={bottom}",
    ]


def to_format(frame: VideoFrame, name: str) -> str:
    """YUV keeps its matrix and range, and the rest gets the usual ones."""
    if color.is_yuv(frame.format) or not color.is_yuv(VideoFormat(name)):
        return f"format={name}"
    matrix = "bt2020nc" if frame.color_primaries == color.BT2020 else "bt709"
    return f"format=pix_fmts={name}:color_spaces={matrix}:color_ranges=tv"


def at_gif_rate(frames: Frames) -> Frames:
    """Players show a frame of less than 2 hundredths of a second for 10."""
    due, named = 0, False
    for frame in frames:
        if (time := round(frame.time * 100)) >= due:
            due = time + 2
            frame.pts, frame.duration = (
                time,
                max(round(frame.duration * (frame.time_base or 0) * 100), 2),
            )
            frame.time_base = Fraction(1, 100)
            yield frame
        elif not named:
            leave_out("some frames, since a GIF shows at most 50 a second")
            named = True


def with_palettes(frames: Frames) -> Frames:
    """Each frame gets its own, since one for all would need a second pass."""
    first, frames = graph.peek(frames)
    chain = av.filter.Graph()
    start, split = chain.add("buffer", graph.describe(first)), chain.add("split")
    palette = chain.add("palettegen", "stats_mode=single")
    use = chain.add("paletteuse", "new=1")
    chain.link_nodes(start, split, use, chain.add("buffersink"))
    split.link_to(palette, 1, 0)
    palette.link_to(use, 0, 1)
    yield from graph.feed(chain, frames)


def fit(frames: Frames, source: Source, kind: Kind) -> Frames:
    """In the format, and of a size, that the encoder takes."""
    encoder = choose_encoder(source, kind)
    first, frames = graph.peek(frames)
    name = encoder.format or yuv_format(first, source.depth, encoder)
    name_losses(source, kind, VideoFormat(name))
    filters = [] if encoder.holds_colors else color.to_srgb(first)
    if source.has_alpha and not kind.alpha:
        filters.append("premultiply=inplace=1")
    if not encoder.holds_aspect:
        filters += square_pixels(source.aspect)
    frames = graph.run(frames, lambda _: filters)

    last = to_format(first, "bgra" if name == "pal8" else name)
    frames = graph.run(
        frames, lambda f: [*(pad_to_even(f) if encoder.even else []), last]
    )
    return with_palettes(at_gif_rate(frames)) if name == "pal8" else frames


def name_losses(source: Source, kind: Kind, layout: VideoFormat) -> None:
    encoder = choose_encoder(source, kind)
    leave_out_bits(color.depth(layout), source.depth)
    if source.has_alpha and not kind.alpha:
        leave_out("transparency, which becomes black")
    if "A53_CC" in source.side_data and not encoder.holds_captions:
        leave_out("the closed captions")
    if STATIC_HDR & source.side_data.keys() and encoder is not kind.deep:
        leave_out("the mastering display and the light level")
    for name in sorted(LOST_SIDE_DATA.keys() & source.side_data.keys()):
        leave_out(LOST_SIDE_DATA[name])


def add_stream(
    output: OutputContainer,
    first: VideoFrame,
    source: Source,
    kind: Kind,
    options: Options,
) -> VideoStream:
    encoder = choose_encoder(source, kind)
    options = encoder.options | encoder.hdr_options(source.side_data) | options
    # Or the last frame would last only as long as the others.
    options["flags"] = "+frame_duration"
    stream = output.add_stream(
        encoder.name, source.rate, options, time_base=first.time_base
    )
    assert isinstance(stream, VideoStream)
    context = stream.codec_context
    context.width, context.height, context.pix_fmt = (
        first.width,
        first.height,
        first.format.name,
    )
    context.color_range, context.colorspace = first.color_range, first.colorspace
    context.color_primaries, context.color_trc = first.color_primaries, first.color_trc
    context.thread_type = av.codec.context.ThreadType.FRAME
    if encoder.holds_aspect:
        context.sample_aspect_ratio = source.aspect
    if encoder.tag:
        context.codec_tag = encoder.tag
    try:
        context.open()
    except av.FFmpegError:
        what = f"{first.width}x{first.height} in {first.format.name}"
        raise Failure(f"{encoder.name} cannot encode {what}") from None
    return stream
