# SPDX-License-Identifier: MIT
"""That a clip's picture comes out as a player shows it."""

import struct

import av
import numpy as np
from support import (
    CLIP,
    PATTERN,
    X265,
    Case,
    difference,
    ffmpeg,
    frames,
    probe,
    times,
    video,
)

TAGS = "color_range", "color_space", "color_transfer", "color_primaries"
BT2020 = (
    "-pix_fmt yuv420p10le -colorspace bt2020nc -color_primaries bt2020 -color_range tv"
)
MASTERING = "G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(10000000,50)"
VIDEOS = "mp4", "mov", "mkv", "webm", "ts"


def hdr_data(path):
    """From the stream or the container, as numbers."""
    found = probe(
        path, "-select_streams", "v", "-show_frames", "-read_intervals", "%+#3"
    )
    fields = {}
    for side_data in found["frames"][0].get("side_data_list", []):
        for name, value in side_data.items():
            if name.endswith(("_x", "_y", "_luminance", "_content", "_average")):
                top, _, bottom = str(value).partition("/")
                fields[name] = round(int(top) / int(bottom or 1), 3)
    return fields


class Times(Case):
    def test_uneven_times_and_a_long_last_frame(self):
        uneven = "-vf 'settb=1/1000,setpts=N*N*3+N*7'"
        uneven += " -vsync passthrough -enc_time_base 1/1000"
        source = self.make("in.mkv", PATTERN, uneven)
        for kind in VIDEOS[:-1]:
            with self.subTest(kind):
                out = self.copy(source, f"out.{kind}")
                self.assert_same_times(source, out)
                self.assert_same_picture(source, out)

    def test_other_containers(self):
        for name, options in {
            "b-frames.avi": "-c:v libx264",
            "mjpeg.avi": "-c:v mjpeg",
            "upside-down.avi": "-c:v rawvideo -pix_fmt bgr24 -flipped_raw_rgb 1",
            "bare.h264": "",
            "bare.mjpeg": "-f mjpeg",
            "late.ts": "-output_ts_offset 9000",
            "late.mkv": "-output_ts_offset 9000",
            "in.mpg": "",
            "in.flv": "",
            "in.wmv": "",
            "in.ogv": "",
        }.items():
            with self.subTest(name):
                source = self.make(name, PATTERN, options)
                out = self.copy(source, "out.mp4")
                self.assert_same_picture(source, out, 6 if "upside" in name else 3)
                np.testing.assert_allclose(np.diff(times(out)), 0.04, atol=0.001)
                self.assertLess(times(out)[0], 0.6)

    def test_transport_streams_that_were_joined(self):
        part = self.make(
            "part.ts", CLIP.replace("d=1", "d=2"), "-c:v libx264"
        ).read_bytes()
        (self.work / "in.ts").write_bytes(part * 2)
        out = self.copy(self.work / "in.ts", "out.mp4")
        self.assertIn("clock jumps at 0:02", self.said)
        self.assertEqual(len(times(out)), 100)
        self.assertTrue(np.all(np.abs(np.diff(times(out)) - 0.1) < 0.061))
        for stream in probe(out)["streams"]:
            self.assertAlmostEqual(float(stream["duration"]), 4, delta=0.2)

    def test_a_clock_that_wraps_round_and_a_long_pause(self):
        source = self.make("in.ts", CLIP, "-c:v libx264 -output_ts_offset 95400")
        shown = times(self.copy(source, "out.mp4"))
        np.testing.assert_allclose(shown - shown[0], np.arange(25) / 25, atol=0.001)
        pause = "-vf 'setpts=PTS+gte(N\\,12)*20/TB' -vsync vfr -c:v libx264"
        source = self.make("in.ts", PATTERN, pause)
        out = self.copy(source, "out.mp4")
        np.testing.assert_allclose(
            np.diff(times(out)), np.diff(times(source)), atol=0.001
        )

    def test_the_length_of_a_clip_with_pauses(self):
        few = "-vf 'select=lt(n\\,10)+eq(n\\,40)+gt(n\\,65)' -vsync vfr"
        source = self.make("in.mp4", PATTERN.replace("d=1", "d=3"), few)
        for kind in "mp4", "mkv":
            length = probe(self.copy(source, f"out.{kind}"))["format"]["duration"]
            self.assertAlmostEqual(float(length), 3, delta=0.05)

    def test_a_gif_of_a_fast_clip_plays_at_its_speed(self):
        out = self.copy(self.make("in.mp4", PATTERN.replace("25", "60")), "out.gif")
        self.assertIn("at most 50 a second", self.said)
        self.assertAlmostEqual(float(probe(out)["format"]["duration"]), 1, delta=0.03)

    def test_a_recording_that_was_stopped_within_a_frame(self):
        source = self.make("in.ts", CLIP, "-c:v libx264 -g 1 -crf 5")
        data = source.read_bytes()
        source.write_bytes(data[: len(data) - 188 * 30])
        self.assertGreater(len(times(self.copy(source, "out.mp4"))), 22)
        self.assertIn("stops within a frame", self.said)
        source.write_bytes(data[: len(data) - 188 * 30 + 7])
        self.refuse("cut short or damaged", "blur.sh", source)

    def test_a_fault_in_the_header_that_players_ignore(self):
        source = self.make("in.mp4", PATTERN)
        data = source.read_bytes()
        at = data.rindex(b"mvhd") + 16  # the time scale
        source.write_bytes(data[:at] + bytes(4) + data[at + 4 :])
        self.assertEqual(len(times(self.copy(source, "out.mp4"))), 25)

    def test_a_recording_that_starts_between_key_frames(self):
        whole = self.make(
            "whole.ts", CLIP.replace("d=1", "d=3"), "-c:v libx264 -g 25"
        ).read_bytes()
        (self.work / "in.ts").write_bytes(whole[len(whole) // 188 // 6 * 188 :])
        self.assertEqual(len(times(self.copy(self.work / "in.ts", "out.mp4"))), 50)


class Colors(Case):
    def assert_same_tags(self, source, out):
        for tag in TAGS:
            self.assertEqual(video(out).get(tag), video(source).get(tag), tag)

    def test_hdr(self):
        for transfer, data in {
            "arib-std-b67": "",
            "smpte2084": f":master-display='{MASTERING}':max-cll=1000,400",
        }.items():
            source = self.make(
                "in.mp4", PATTERN, BT2020, f"-color_trc {transfer} {X265}{data}"
            )
            self.assertEqual(len(hdr_data(source)), 12 if data else 0)
            for kind in VIDEOS:
                with self.subTest(transfer=transfer, kind=kind):
                    out = self.copy(source, f"out.{kind}")
                    self.assertEqual(video(out)["pix_fmt"], "yuv420p10le")
                    self.assert_same_tags(source, out)
                    self.assertEqual(hdr_data(out), hdr_data(source))
                    self.assert_same_picture(source, out)

    def test_hdr_data_that_only_the_container_has(self):
        bare = self.make("in.mp4", PATTERN, BT2020, "-color_trc smpte2084")
        boxes = struct.pack(">I4s2H", 12, b"clli", 700, 300) + struct.pack(
            ">I4s", 8, b"free"
        )
        data = bare.read_bytes()
        at = data.rindex(b"btrt") - 4  # a box of as many bytes
        bare.write_bytes(data[:at] + boxes + data[at + len(boxes) :])
        self.assertEqual(hdr_data(self.copy(bare, "out.mp4"))["max_content"], 700)

    def test_ten_bits_are_filtered_as_ten(self):
        ramp = "-f lavfi -i nullsrc=256x64:d=0.2,format=yuv420p10,geq=400+X/4:512:512"
        source = self.make("in.mkv", ramp, "-c:v ffv1")
        for recipe in "blur.sh", "luminance.sh", "rgby.sh":
            out = self.cook(recipe, source, "out.mp4")
            codes = np.frombuffer(ffmpeg("-i", out, "-frames 1 -f rawvideo -"), "<u2")
            self.assertEqual(set(codes[:256] % 4), {0, 1, 2, 3}, recipe)

    def test_depth_and_chroma(self):
        for layout in "yuv422p", "yuv444p", "yuv422p10le", "yuv420p12le", "yuv444p12le":
            with self.subTest(layout):
                source = self.make(
                    "in.mkv", PATTERN, f"-t 0.2 -pix_fmt {layout} -c:v ffv1"
                )
                out = self.copy(source, "out.mkv")
                self.assertEqual(video(out)["pix_fmt"], layout)
                self.assert_same_picture(source, out)
        self.copy(source, "out.webm")
        self.assertIn("all but 10 of the 12 bits", self.said)

    def test_full_range(self):
        grays = np.array([8, 20, 128, 240, 250])
        picture = np.broadcast_to(np.repeat(grays, 32)[None, :, None], (64, 160, 3))
        tags = (
            "-vf scale=out_range=pc -color_range pc -colorspace bt709 -color_trc bt709"
        )
        for name, options in {
            "h264.mp4": f"{tags} -color_primaries bt709 -pix_fmt yuv420p",
            "ten.mkv": f"{tags} -color_primaries bt709 -pix_fmt yuv420p10le {X265}",
            "mjpeg.avi": "-c:v mjpeg -q:v 1",
            "gray.mkv": "-c:v ffv1 -pix_fmt gray",
            "rgb.mkv": "-c:v ffv1 -pix_fmt bgr0",
        }.items():
            source = self.make_from(name, [picture] * 3, options)
            for kind in "mp4", "webm", "gif":
                with self.subTest(name=name, kind=kind):
                    out = self.cook("blur.sh", source, f"out.{kind}", "sigma=2")
                    np.testing.assert_allclose(
                        frames(out)[1, 32, 16::32, 1], grays, atol=2
                    )
                    if tags in options and kind != "gif":
                        self.assert_same_tags(source, out)

    def test_a_range_and_a_matrix_that_change(self):
        picture = np.full((64, 64, 3), (200, 60, 40))
        parts = []
        for matrix, levels in ("bt709", "tv"), ("bt470bg", "pc"):
            options = f"-vf scale=out_color_matrix={matrix}:out_range={levels}"
            options += f" -colorspace {matrix} -color_range {levels} -pix_fmt yuv420p"
            parts.append(
                self.make_from("part.h264", [picture] * 5, options).read_bytes()
            )
        for order in parts, parts[::-1]:
            (self.work / "in.h264").write_bytes(b"".join(order))
            out = frames(self.copy(self.work / "in.h264", "out.mp4"))
            self.assertLess(np.abs(out - picture).max(), 5)

    def test_the_matrix_reaches_the_filter(self):
        for matrix, height in ("bt709", 64), ("bt470bg", 720), ("bt2020nc", 64):
            name = matrix.removesuffix("nc")
            options = f"-vf scale=out_color_matrix={name} -colorspace {matrix}"
            options += " -pix_fmt yuv420p"
            source = self.make_from(
                "in.mp4", [np.full((height, 64, 3), (200, 40, 90))], options
            )
            out = self.cook("blur.sh", source, "out.mp4", "color=green")
            self.assertAlmostEqual(frames(out).mean(), 40, delta=3)

    def test_alpha(self):
        clear = '-t 0.2 -vf "format=rgba'
        clear += ",geq=r='r(X,Y)':g='g(X,Y)':b='b(X,Y)':a='255*gt(X,80)'\""
        for name, options in {
            "in.mov": "-c:v prores_ks -pix_fmt yuva444p10le",
            "in.webm": "-c:v libvpx-vp9 -pix_fmt yuva420p",
        }.items():
            source = self.make(name, PATTERN, clear, options)
            for kind in "mov", "mkv", "webm", "gif", "apng":
                with self.subTest(name=name, kind=kind):
                    decoder = "-c:v libvpx-vp9" * (kind == "webm")
                    out = frames(
                        self.copy(source, f"out.{kind}"), layout="rgba", before=decoder
                    )
                    self.assertEqual(out[..., :72, 3].max(), 0)
                    self.assertEqual(out[..., 88:, 3].min(), 255)
            self.assertLess(frames(self.copy(source, "out.mp4"))[:, :, :72].max(), 8)
            self.assertIn("leaving out transparency", self.said)


class Geometry(Case):
    def turn(self, source, degrees, mirrored):
        """Older ffmpeg programs cannot write a mirrored matrix."""
        with av.open(source) as old, av.open(self.work / "turned.mov", "w") as new:
            stream = new.add_stream_from_template(old.streams.video[0])
            stream.set_display_rotation(degrees, hflip=mirrored)
            for packet in old.demux(video=0):
                if packet.size:
                    packet.stream = stream
                    new.mux(packet)
        return self.work / "turned.mov"

    def test_all_eight_orientations(self):
        plain = self.make("plain.mp4", PATTERN, "-t 0.2")
        turns = {
            0: "null",
            90: "transpose=cclock",
            180: "hflip,vflip",
            270: "transpose=clock",
        }
        for degrees, turn in turns.items():
            for mirrored in False, True:
                with self.subTest(degrees=degrees, mirrored=mirrored):
                    out = self.copy(self.turn(plain, degrees, mirrored), "out.mp4")
                    shown = frames(plain, turn + ",hflip" * mirrored)
                    self.assertLess(difference(frames(out), shown), 3)
                    self.assertNotIn("side_data_list", video(out))

    def test_pixels_that_are_not_square(self):
        source = self.make("in.mp4", PATTERN, "-vf setsar=4/3 -t 0.2")
        for kind in *VIDEOS, "gif":
            out = video(self.copy(source, f"out.{kind}"))
            top, bottom = map(int, out.get("sample_aspect_ratio", "1:1").split(":"))
            self.assertAlmostEqual(
                out["width"] * (top or 1) / bottom / out["height"], 16 / 9, 2
            )
        out = self.copy(self.turn(source, 90, False), "out.mp4")
        self.assertEqual(video(out)["display_aspect_ratio"], "9:16")

    def test_an_odd_size_loses_no_row(self):
        for layout in "yuv420p", "bgr0":
            source = self.make(
                "in.mkv",
                PATTERN,
                f"-vf scale=101:75,hue=s=0 -pix_fmt {layout} -c:v ffv1",
            )
            out = frames(self.copy(source, "out.mp4"), layout="gray")
            self.assertEqual(out.shape[1:3], (76, 102))
            self.assertLess(
                difference(out[:, :75, :101], frames(source, layout="gray")), 3
            )
            self.assertLess(difference(out[:, 75], out[:, 74]), 3)

    def test_each_field_becomes_a_frame(self):
        for order in "tff", "bff":
            bar = '-f lavfi -i "nullsrc=s=160x120:r=50:d=0.4'
            bar += ",geq='255*lt(abs(X-10-N*6),4)':128:128\""
            source = self.make(
                "in.mkv", bar, f"-vf interlace={order} -flags +ildct -c:v libx264"
            )
            out = self.copy(source, "out.mp4")
            np.testing.assert_allclose(times(out), np.arange(20) / 50, atol=0.001)
            profile = frames(out, layout="gray").mean(axis=(1, 3)) > 200
            places = [np.flatnonzero(row).mean() for row in profile]
            np.testing.assert_allclose(places, 10 + 6 * np.arange(20), atol=1)

    def test_interlacing_that_starts_later(self):
        parts = [
            self.make("part.ts", PATTERN, "-c:v libx264", options).read_bytes()
            for options in ("", "-vf setfield=tff -flags +ildct")
        ]
        (self.work / "in.ts").write_bytes(b"".join(parts))
        self.assertEqual(len(times(self.copy(self.work / "in.ts", "out.mp4"))), 75)

    def test_a_size_that_changes(self):
        parts = [
            self.make("part.h264", f"-f lavfi -i color=white:{size}:d=0.4").read_bytes()
            for size in ("160x120", "120x240")
        ]
        (self.work / "in.h264").write_bytes(b"".join(parts))
        out = frames(self.copy(self.work / "in.h264", "out.mp4"))
        self.assertIn("fitting frames of 120x240 into 160x120", self.said)
        self.assertEqual(
            [(frame[60, :, 0] > 128).sum() for frame in out], [160] * 10 + [60] * 10
        )

    def test_what_a_container_crops_stays_unseen(self):
        source = self.make("in.mov", PATTERN, "-t 0.2 -metadata:s:v title=x")
        data = source.read_bytes()
        clap = struct.pack(">I4s8i", 40, b"clap", 120, 1, 80, 1, 10, 1, 0, 1)
        at = data.rindex(b"pasp") - 4
        for parent in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1":
            start = data.rindex(parent, 0, at) - 4
            size = int.from_bytes(data[start : start + 4]) + len(clap)
            data = data[:start] + size.to_bytes(4) + data[start + 4 :]
        shown = frames(source, "crop=120:80:30:20")
        source.write_bytes(data[:at] + clap + data[at:])
        self.assertLess(difference(frames(self.copy(source, "out.mp4")), shown), 3)
