# SPDX-License-Identifier: MIT
"""That each recipe without a model applies its filter."""

import sys

from support import (
    CLIP,
    PHOTO,
    PIPELINES,
    X265,
    Case,
    difference,
    frames,
    run,
    sound,
    video,
)

SIDE = 256
FRAMES = 8  # at 2 a second
PLAIN = f"-vf scale={SIDE}:{SIDE} -pix_fmt yuv420p -colorspace bt470bg -crf 8"


class FilterCase(Case):
    def setUp(self):
        super().setUp()
        self.clip = self.make(
            'it\'s a "clip" ! [1] %d:.mp4',
            "-loop 1 -r 2 -t 4 -i",
            PHOTO,
            f"-f lavfi -i sine=d=4 {PLAIN}",
        )
        self.plain = frames(self.clip)[-1]

    def result(self, recipe, *arguments):
        out = self.cook(recipe, self.clip, "the result.mp4", *arguments)
        self.assertEqual(sound(out).tobytes(), sound(self.clip).tobytes())
        self.assertEqual(len(frames(out)), FRAMES)
        return frames(out)

    def assert_like(self, frame, properties):
        """As far as H.264 lets it be, and much more so than like the input."""
        raw = self.make("in.yuv", "-i", self.clip, "-frames:v 1")
        size = f"width={SIDE} height={SIDE}"
        line = (
            f"fdsrc ! rawvideoparse {size} colorimetry=bt601"
            f" ! cudaconvfilter backend=cpu {properties} ! videoconvert"
            " ! video/x-raw,format=I420,colorimetry=bt601 ! fdsink"
        )
        raw.write_bytes(
            run("gst-launch-1.0", "-q", *line.split(), input=raw.read_bytes()).stdout
        )
        error = difference(frame, frames(raw, before=f"-s {SIDE}x{SIDE}")[0])
        self.assertLess(error, 3)
        self.assertLess(2 * error, difference(frame, self.plain))


class Filters(FilterCase):
    def test_whole_frames(self):
        for recipe, properties in {
            "blur.sh": "sigma=4",
            "sharpen.sh": "sigma=-1.5",
            "edges.sh": "color=luma kernel=sobel-x response=magnitude",
            "luminance.sh": "color=luminance",
            "rgby.sh": "color=rgby",
        }.items():
            with self.subTest(recipe):
                self.assert_like(self.result(recipe)[-1], properties)

    def test_later_properties_win(self):
        words = "sigma=0", "kernel=box:9", "kernel-x=1 1", "kernel=-1 0 0; 0 0 0; 0 0 2"
        self.assert_like(
            self.result("blur.sh", *words)[-1], "kernel=[[-1,0,0],[0,0,0],[0,0,2]]"
        )

    def test_kernel_file(self):
        kernel = self.work / 'a "kernel" \\ ! file.txt'
        kernel.write_text((PIPELINES / "motion.txt").read_text())
        rows = ";".join(",".join("01"[x == y] for x in range(9)) for y in range(9))
        self.assert_like(self.result("kernel.sh", kernel)[-1], f"kernel=[{rows}]/9")

    def test_a_kernel_that_changes_the_size(self):
        out = self.cook("blur.sh", self.clip, "out.mp4", "kernel=box:9", "shape=valid")
        self.assertEqual(frames(out).shape, (FRAMES, SIDE - 8, SIDE - 8, 3))

    def test_fade_in(self):
        result = self.result("fade-in.sh")
        self.assertLess(difference(result[0], self.plain), 3)
        self.assert_like(result[3], "sigma=8")
        self.assert_like(result[7], "sigma=16")

    def test_warnings_are_shown(self):
        self.result("fade-in.sh", "shape=full")
        self.assertIn("shape=full has no effect", self.said)

    def test_a_name_may_start_with_a_dash_or_look_like_an_address(self):
        for name in "-hello.mp4", "concat:a.mp4", "\udce9.mp4":
            (self.work / name).write_bytes(self.clip.read_bytes())
            run(PIPELINES / "blur.sh", name, f"{name}.mkv", cwd=self.work)
            self.assertEqual(
                len(frames((self.work / f"{name}.mkv").rename(self.work / "a.mkv"))), 8
            )


class DecoderInThePipeline(FilterCase):
    """nvdec.sh's way of reading, with FFmpeg's decoders in place of NVIDIA's."""

    script = PIPELINES / "nvdec.sh"
    command = [
        sys.executable,
        PIPELINES / "recipe.py",
        script,
        "nvdec",
        "avdec_CODEC",
        "sigma=4",
        "--",
    ]

    def decode(self, source, *properties):
        run(*self.command, source, self.work / "out.mp4", *properties)
        return self.work / "out.mp4"

    def test_the_filter(self):
        self.assert_like(frames(self.decode(self.clip))[-1], "sigma=4")

    def test_the_frames_that_a_player_shows(self):
        whole = self.make("whole.mp4", CLIP.replace("160x120", "320x240"), "-g 250")
        deep = f"{X265} -pix_fmt yuv420p10le -color_trc arib-std-b67"
        for source in [
            self.make(
                "cut.mp4", "-ss 0.4 -i", whole, "-c copy -metadata:s:v rotate=90"
            ),
            self.make("deep.mkv", "-i", whole, deep, "-an"),
            self.make("bare.h264", "-i", whole, "-c copy"),
        ]:
            with self.subTest(source.name):
                out = self.decode(source, "sigma=0")
                self.assert_same_picture(source, out)
                for tag in "pix_fmt", "color_transfer":
                    self.assertEqual(video(out).get(tag), video(source).get(tag))
                if source.suffix != ".h264":
                    self.assert_same_times(source, out)


NEEDS = ["rawvideoparse", "avdec_h264", "h265parse"]
