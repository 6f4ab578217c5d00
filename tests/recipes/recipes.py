#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs what is in pipelines/, and checks what it writes.

recipes.py PLUGIN EMBED_PROGRAM Recipes|Nvdec
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"
PHOTO = Path(__file__).resolve().parents[1] / "data" / "astronaut.jpg"
SIDE = 256
FRAMES = 8  # at 2 a second
FACE = (92, 36, 40, 40)
SKIPPED = 77


def run(*command, check=True, **options):
    result = subprocess.run(command, capture_output=True, timeout=120, **options)
    assert not check or result.returncode == 0, result.stderr.decode()
    return result


def launch(line, source=PHOTO, quiet=True):
    with open(source, "rb") as file:
        line = line.replace("IN ", f"filesrc location=/dev/fd/{file.fileno()} ")
        words = ["-q" if quiet else "-m", *shlex.split(line)]
        return run("gst-launch-1.0", *words, pass_fds=[file.fileno()]).stdout


def make_clip(path, *audio_encoders, colorimetry="bt709"):
    line = (
        f"IN ! jpegdec ! videoscale ! imagefreeze num-buffers={FRAMES} ! videoconvert"
        f" ! video/x-raw,format=I420,width={SIDE},height={SIDE},framerate=2/1"
        f",colorimetry={colorimetry}"
        " ! x264enc tune=zerolatency pass=quant quantizer=8 ! h264parse"
        f" ! matroskamux name=mux ! filesink location={path.parent}/made"
    )
    for index, encoder in enumerate(audio_encoders):
        line += (
            f" audiotestsrc freq={440 * (index + 1)} num-buffers=40"
            f" samplesperbuffer=4410 ! audioconvert ! {encoder} ! queue ! mux."
        )
    launch(line)
    return (path.parent / "made").rename(path)


def frames(path, through="identity"):
    """As RGB. `through` is applied to what the decoder gives."""
    data = launch(
        f"IN ! decodebin ! video/x-raw ! videoconvert ! {through} ! videoconvert"
        " ! video/x-raw,format=I420 ! videoconvert ! video/x-raw,format=RGB ! fdsink",
        path,
    )
    size = 3 * SIDE * SIDE
    return [data[start : start + size] for start in range(0, len(data), size)]


def difference(a, b, box=(0, 0, SIDE, SIDE)):
    x, y, width, height = box
    rows = [
        slice(3 * (row * SIDE + x), 3 * (row * SIDE + x + width))
        for row in range(y, y + height)
    ]
    total = sum(abs(p - q) for r in rows for p, q in zip(a[r], b[r], strict=True))
    return total / (3 * width * height)


def largest_step(frame):
    """From one pixel to the next."""
    return max(abs(a - b) for a, b in zip(frame, frame[3:], strict=False))


def coded_audio(path):
    return launch("IN ! parsebin ! audio/mpeg ! fdsink", path)


def count_faces(path):
    """At FACE. The detector sees others now and then, where there are none."""
    log = launch(
        "IN ! decodebin ! videoconvert ! facedetect ! fakesink", path, quiet=False
    )
    found = re.findall(r"face, x=\(uint\)(\d+)", log.decode().replace("\\", ""))
    return sum(abs(int(x) - FACE[0]) < FACE[2] for x in found)


def face_detail(height, settings):
    """The fine detail in the middle of the face, in a 16:9 frame of that height."""
    width = height * 16 // 9
    middle = (
        f"videocrop left={width * 38 // 100} right={width * 51 // 100}"
        f" top={height * 30 // 100} bottom={height * 47 // 100}"
    )
    sharp, soft = (
        launch(
            "IN ! jpegdec ! videoconvert ! videocrop bottom=224 ! videoscale"
            f" ! video/x-raw,format=GRAY8,width={width},height={height}"
            f" ! cudaconvfilter {settings} ! cudaconvfilter sigma={sigma}"
            f" ! {middle} ! videoscale ! video/x-raw,width=64,height=64 ! fdsink"
        )
        for sigma in (0, width * 0.19 / 25)
    )
    return [a - b for a, b in zip(sharp, soft, strict=True)]


def make_pattern(path, count, tail="mp4mux name=mux", others=""):
    launch(
        f"videotestsrc num-buffers={count} ! video/x-raw,format=I420,width=64,height=48"
        f" ! x264enc tune=zerolatency ! h264parse ! {tail} ! filesink location={path}"
        f" {others}"
    )
    return path


def find_python():
    script = f". {shlex.quote(str(PIPELINES))}/common.sh; find_python; echo $python"
    return run("bash", "-c", script, check=False).stdout.decode().strip()


class Case(unittest.TestCase):
    needs = ["x264enc", "voaacenc", "mp4mux", "jpegdec", "deinterlace"]

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.work = Path(folder.name)
        cls.clip = make_clip(cls.work / 'it\'s a "clip" ! [1].mkv', "voaacenc")
        cls.plain = frames(cls.clip)[-1]

    def setUp(self):
        self.out = self.work / "the result.mp4"
        self.out.unlink(missing_ok=True)

    def cook(self, recipe, *arguments):
        run(PIPELINES / recipe, self.clip, self.out, *arguments)
        result = frames(self.out)
        self.assertEqual(len(result), FRAMES)
        self.assertGreater(len(coded_audio(self.clip)), 1000)
        self.assertEqual(coded_audio(self.out), coded_audio(self.clip))
        return result

    def assert_like(self, frame, properties):
        """As far as H.264 lets it be, and much more so than like the input."""
        expected = frames(self.clip, f"cudaconvfilter backend=cpu {properties}")[-1]
        error = difference(frame, expected)
        self.assertLess(error, 3)
        self.assertLess(2 * error, difference(frame, self.plain))


class Recipes(Case):
    needs = [*Case.needs, "avenc_aac", "facedetect", "textoverlay"]

    def test_whole_frames(self):
        for recipe, properties in {
            "blur.sh": "sigma=4",
            "sharpen.sh": "sigma=-1.5",
            "edges.sh": "color=luma kernel=sobel-x response=magnitude",
            "luminance.sh": "color=luminance",
            "rgby.sh": "color=rgby",
        }.items():
            with self.subTest(recipe):
                self.assert_like(self.cook(recipe)[-1], properties)

    def test_later_properties_win(self):
        result = self.cook("blur.sh", "sigma=0", "kernel=-1 0 0; 0 0 0; 0 0 2")
        self.assert_like(result[-1], "kernel=[[-1,0,0],[0,0,0],[0,0,2]]")

    def test_kernel_file(self):
        kernel = self.work / 'a "kernel" \\ ! file.txt'
        kernel.write_text((PIPELINES / "motion.txt").read_text())
        rows = ";".join(",".join("01"[x == y] for x in range(9)) for y in range(9))
        self.assert_like(self.cook("kernel.sh", kernel)[-1], f"kernel=[{rows}]/9")

    def test_zones(self):
        result = self.cook("zones.sh", "0 0 25% 100%; 160 160 64 64")[-1]
        self.assertGreater(difference(result, self.plain, (0, 0, 64, SIDE)), 15)
        self.assertGreater(difference(result, self.plain, (160, 160, 64, 64)), 15)
        self.assertLess(difference(result, self.plain, (80, 0, 176, 144)), 3)

    def test_faces(self):
        # The detector takes RGB, and that way softens the chroma.
        plain = frames(self.clip, "video/x-raw,format=RGB")[-1]
        for frame in self.cook("faces.sh"):
            self.assertGreater(difference(frame, plain, FACE), 15)
            self.assertLess(difference(frame, plain, (0, 128, SIDE, 128)), 3)
        self.assertEqual(count_faces(self.clip), FRAMES)
        self.assertEqual(count_faces(self.out), 0)

    def test_fade_in(self):
        result = self.cook("fade-in.sh")
        self.assertLess(difference(result[0], self.plain), 3)
        self.assert_like(result[3], "sigma=8")
        self.assert_like(result[7], "sigma=16")

    def test_gallery(self):
        sheet = self.work / "sheet.jpg"
        run(PIPELINES / "gallery.sh", PHOTO, sheet)
        tiles = [
            frames(
                sheet,
                f"videocrop left={x} right={800 - x} top={y} bottom={240 - y}"
                f" ! videoscale ! video/x-raw,width={SIDE},height={SIDE}",
            )[0]
            for y in (0, 200)
            for x in range(0, 1000, 200)
        ]
        face = (FACE[0], FACE[1] * 5 // 4, FACE[2], FACE[3])
        for tile in tiles[1:7]:
            self.assertGreater(difference(tile, tiles[0], face), 5)
        self.assertLess(difference(tiles[7], tiles[0], face), 5)
        self.assertGreater(difference(tiles[7], tiles[0]), 5)
        # Only alpha-mode=blur gives the white letters a dark outline.
        self.assertGreater(sum(tiles[8]), 1.02 * sum(tiles[9]))

    def test_every_track_of_other_audio_is_kept(self):
        for encoders in [[], ["vorbisenc"], ["voaacenc", "flacenc ! flacparse"]]:
            clip = make_clip(self.work / "tracks.mkv", *encoders)
            run(PIPELINES / "blur.sh", clip, self.out)
            streams = run("gst-discoverer-1.0", self.out).stdout.decode()
            self.assertEqual(len(re.findall(r"audio #\d", streams)), len(encoders))
            self.assertRegex(streams, r"Duration: 0:00:04\.0")

    def test_full_range_keeps_its_brightness(self):
        clip = make_clip(self.work / "full.mkv", colorimetry="1:4:0:0")
        run(PIPELINES / "blur.sh", clip, self.out)
        self.assert_like(frames(self.out)[-1], "sigma=4")

    def test_a_failure_names_its_cause_and_keeps_the_old_output(self):
        self.out.write_text("old")
        for arguments, cause in [
            (["zones.sh", self.clip, self.out, "1 2 3"], b"Bad rectangles: row 1"),
            (["zones.sh", self.clip, self.out, ""], b"no zone"),
            (["kernel.sh", self.clip, self.out, "none.txt"], b"none.txt"),
            (["fade-in.sh", self.clip, self.out, "kernel=x"], b"Bad kernel"),
            (["blur.sh", self.clip, self.out, "sigmas=1"], b"sigmas"),
            (["blur.sh", "none.mp4", self.out], b"cannot read the file none.mp4"),
            (["blur.sh", __file__, self.out], b"finds no video"),
            (["gallery.sh", self.out, self.out], b"is where the result goes"),
            (["blur.sh", self.clip], b"blur.sh INPUT OUTPUT.mp4"),
        ]:
            result = run(PIPELINES / arguments[0], *arguments[1:], check=False)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)
        self.assertEqual(self.out.read_text(), "old")
        self.assertEqual(list(self.work.glob("*.part")), [])

    def test_warnings_are_shown(self):
        clip = make_pattern(self.work / "long.mp4", 100)
        result = run(PIPELINES / "zones.sh", clip, self.out, "900 40 200 80")
        self.assertIn(b"no box in its first 100 frames", result.stderr)
        result = run(PIPELINES / "fade-in.sh", clip, self.out, "shape=full")
        self.assertIn(b"shape=full has no effect", result.stderr)

    def test_a_cover_does_not_get_past_the_privacy_recipes(self):
        picture = b"\xff\xd8\xff\xe0"
        tag = f'tags="image=(sample){picture.hex()}:aW1hZ2UvanBlZwA_:None:None"'
        clip = make_pattern(self.work / "cover.mp4", 2, f"taginject {tag} ! mp4mux")
        for recipe, *zones in [["faces.sh"], ["zones.sh", "0 0 9 9"]]:
            result = run(PIPELINES / recipe, clip, self.out, *zones, check=False)
            self.assertIn(b"has a cover picture", result.stderr)
        self.assertFalse(self.out.exists())

    def test_a_track_without_a_decoder_is_left_out(self):
        sound = "audiotestsrc num-buffers=9 ! alawenc ! queue ! mux. "
        clip = make_pattern(self.work / "odd.mov", 9, "qtmux name=mux", sound * 2)
        clip.write_bytes(b"odd!".join(clip.read_bytes().rsplit(b"alaw", 1)))
        result = run(PIPELINES / "blur.sh", clip, self.out)
        self.assertIn(b"leaving out a track", result.stderr)
        self.assertGreater(len(coded_audio(self.out)), 0)

    def test_ctrl_c_leaves_a_video_that_plays(self):
        clip = make_pattern(self.work / "endless.mp4", 5000)
        for recipe in ["blur.sh", "fade-in.sh"]:
            with subprocess.Popen(
                [PIPELINES / recipe, clip, self.out, "backend=cpu", "kernel=disk:99"],
                stderr=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as child:
                while not any(p.stat().st_size for p in self.work.glob("*.part")):
                    self.assertIsNone(child.poll())
                    time.sleep(0.05)
                os.killpg(child.pid, signal.SIGINT)
                self.assertIn(b"is cut short", child.communicate(timeout=60)[1])
                self.assertEqual(child.returncode, -signal.SIGINT)
            self.assertIn(b"H.264", run("gst-discoverer-1.0", self.out).stdout)

    def test_embedding_in_c(self):
        self.assertEqual(
            run(sys.argv[2]).stdout.decode().splitlines(),
            [
                f"frame {i}: 4096 pixels blurred, from column {16 * i} on"
                for i in range(5)
            ],
        )

    def test_embedding_in_python(self):
        embed = [find_python(), PIPELINES / "embed.py"]
        run(PIPELINES / "fade-in.sh", self.clip, self.out)
        lines = run(*embed, self.out).stdout.splitlines()
        sharpness = [float(line.split()[1]) for line in lines]
        self.assertEqual(len(sharpness), FRAMES)
        self.assertEqual(sharpness[:6], sorted(sharpness[:6], reverse=True))
        self.assertGreater(sharpness[0], 3 * sharpness[6])
        self.assertNotEqual(run(*embed, "none.mp4", check=False).returncode, 0)

    def run_example(self, name, source):
        command = [find_python(), "-B", PIPELINES / name, source, self.out]
        self.out.unlink(missing_ok=True)
        run(*command)
        self.assertIn(b"exists already", run(*command, check=False).stderr)
        return frames(source), frames(self.out)

    def test_boxes_from_a_detector_in_python(self):
        ball = self.out.with_name("ball.mkv")
        launch(
            "videotestsrc pattern=ball num-buffers=5"
            f" ! video/x-raw,format=I420,width={SIDE},height={SIDE}"
            f" ! x264enc ! matroskamux ! filesink location={ball}"
        )
        before, after = self.run_example("own_boxes.py", ball)
        self.assertEqual([largest_step(f) > 100 for f in before], [True] * 5)
        self.assertEqual([10 < largest_step(f) < 60 for f in after], [True] * 5)

    def test_a_mask_from_a_model_in_python(self):
        before, after = self.run_example("own_mask.py", self.clip)
        suit, shuttle = (20, 150, 40, 80), (185, 30, 40, 80)
        self.assertEqual(len(after), FRAMES)
        self.assertLess(difference(before[0], after[0], suit), 5)
        self.assertGreater(difference(before[0], after[0], shuttle), 20)

    def test_obscure_hides_a_face_at_any_size(self):
        face = "region=inside rectangles='34%,23%,19%,37%' region-padding-ratio=0.25"

        def detail_left(height, settings):
            before = face_detail(height, "")
            after = face_detail(height, f"{face} {settings}")
            shared = sum(u * v for u, v in zip(before, after, strict=True))
            return shared / sum(u * u for u in before)

        for height in 360, 2160:
            left = detail_left(height, "region-effect=obscure region-shape=ellipse")
            self.assertLess(abs(left), 0.1)
        # The measure can tell: one sigma does not suit both sizes.
        self.assertLess(detail_left(360, "sigma=20"), 0.1)
        self.assertGreater(detail_left(2160, "sigma=20"), 0.3)


class Nvdec(Case):
    needs = [*Case.needs, "nvh264dec"]

    def test_nvdec(self):
        self.assert_like(self.cook("nvdec.sh")[-1], "sigma=4")


def find_missing(case):
    for element in case.needs:
        if run("gst-inspect-1.0", "--exists", element, check=False).returncode:
            return element
    return "the Python module gi" if case is Recipes and not find_python() else None


if __name__ == "__main__":
    os.environ["GST_PLUGIN_PATH"] = os.pathsep.join(
        [str(Path(sys.argv[1]).resolve().parent), os.environ.get("GST_PLUGIN_PATH", "")]
    )
    if missing := find_missing(globals()[sys.argv[3]]):
        print(f"needs {missing}", file=sys.stderr)
        must_run = missing == "nvh264dec" and os.getenv("CUDACONV_REQUIRE_GPU") == "1"
        sys.exit(1 if must_run else SKIPPED)
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
