# SPDX-License-Identifier: MIT
"""The kinds of video file that can be written, and their encoders."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from . import color

Options = dict[str, str]


def join(parameters: dict[str, str | None]) -> str:
    return ":".join(f"{name}={value}" for name, value in parameters.items() if value)


def x265_options(side_data: color.SideData) -> Options:
    parameters = {
        "log-level": "none",
        "master-display": color.mastering_display(side_data, whole_numbers=True),
        "max-cll": color.light_level(side_data),
    }
    return {"x265-params": join(parameters)}


def svtav1_options(side_data: color.SideData) -> Options:
    parameters = {
        "mastering-display": color.mastering_display(side_data, whole_numbers=False),
        "content-light": color.light_level(side_data),
    }
    return {"svtav1-params": join(parameters)}


@dataclass(frozen=True)
class Encoder:
    name: str
    options: Options = field(default_factory=dict)
    hdr_options: Callable[[color.SideData], Options] = lambda _: {}
    format: str | None = None  # otherwise the frames' own kind of YUV, or the nearest
    even: bool = False  # a side must not end within a chroma sample
    holds_aspect: bool = False  # of pixels that are not square
    holds_captions: bool = False
    holds_colors: bool = True  # as tags, where otherwise it is sRGB
    tag: str | None = None


X264_X265 = {"crf": "18", "preset": "veryfast", "a53cc": "1"}
H264 = Encoder("libx264", X264_X265, even=True, holds_aspect=True, holds_captions=True)
HEVC = replace(H264, name="libx265", hdr_options=x265_options)
APPLE_HEVC = replace(HEVC, tag="hvc1")
VP9 = Encoder("libvpx-vp9", {"crf": "22", "b": "0", "cpu-used": "5", "row-mt": "1"})
AV1 = Encoder("libsvtav1", {"crf": "24", "preset": "10"}, svtav1_options, even=True)
PRORES = Encoder(
    "prores_ks", {"profile": "4444"}, format="yuva444p10le", holds_aspect=True
)
FFV1 = Encoder("ffv1", format="bgra")
APNG = Encoder("apng", {"pred": "up"}, format="rgba", holds_colors=False)
WEBP = Encoder("libwebp", {"quality": "92"}, format="bgra", holds_colors=False)
# Only this one clears a frame before the next, but it keeps its whole output in memory.
CLEAR_WEBP = replace(WEBP, name="libwebp_anim")
GIF = Encoder("gif", format="pal8", holds_colors=False)


@dataclass(frozen=True)
class Codecs:
    """For sound, or for subtitles."""

    encoder: str | None = None
    copied: str = ""  # the starts of the codecs' names


@dataclass(frozen=True)
class Kind:
    muxer: str
    video: Encoder
    deep: Encoder | None = None  # for more than 8 bits, and for HDR data
    alpha: Encoder | None = None
    sound: Codecs = Codecs()
    subtitles: Codecs = Codecs()
    options: Options = field(default_factory=dict)
    loop_option: str | None = None


# Or the sound's priming samples, which come before 0, would delay the picture.
IN_PLACE = {"avoid_negative_ts": "disabled"}
MP4 = Kind(
    "mp4",
    H264,
    APPLE_HEVC,
    # FFmpeg would also put PCM and Vorbis there, which few players then play.
    sound=Codecs("aac", "aac ac3 alac dts eac3 flac mp2 mp3 opus"),
    subtitles=Codecs("mov_text", "mov_text dvd_subtitle"),
    options={"movflags": "+faststart"},
)
MOV = replace(
    MP4,
    muxer="mov",
    alpha=PRORES,
    sound=Codecs("aac", "aac ac3 alac eac3 mp2 mp3 pcm_"),
    subtitles=Codecs("mov_text", "mov_text"),
)
MKV = Kind(
    "matroska",
    H264,
    HEVC,
    FFV1,
    Codecs("flac", "aac ac3 alac dts eac3 flac mp2 mp3 opus pcm_ truehd vorbis"),
    Codecs("subrip", "ass subrip webvtt dvb_subtitle dvd_subtitle hdmv_pgs_subtitle"),
    IN_PLACE,
)
WEBM = Kind(
    "webm",
    VP9,
    AV1,
    replace(VP9, format="yuva420p"),
    Codecs("libopus", "opus vorbis"),
    Codecs("webvtt", "webvtt"),
    IN_PLACE,
)
TS = Kind(
    "mpegts",
    H264,
    HEVC,
    sound=Codecs("aac", "aac ac3 dts eac3 mp2 mp3 opus"),
    subtitles=Codecs(None, "dvb_subtitle"),
)
ANIMATED_PNG = Kind("apng", APNG, alpha=APNG, loop_option="plays")

KINDS = {
    ".mp4": MP4,
    ".m4v": MP4,
    ".mov": MOV,
    ".mkv": MKV,
    ".webm": WEBM,
    ".ts": TS,
    ".gif": Kind("gif", GIF, alpha=GIF, loop_option="loop"),
    ".png": ANIMATED_PNG,
    ".apng": ANIMATED_PNG,
    ".webp": Kind("webp", WEBP, alpha=CLEAR_WEBP, loop_option="loop"),
}
