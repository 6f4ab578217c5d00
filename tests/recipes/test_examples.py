# SPDX-License-Identifier: MIT
"""The example programs, and the README's plain pipelines."""

import os
import re
import sys

import numpy as np
from support import PHOTO, PIPELINES, Case, detail_left, difference, frames, run
from test_filters import FRAMES, SIDE, FilterCase

NEEDS = ["x264enc", "matroskamux", "avdec_h264", "jpegdec", "facedetect"]


def launch(line, **options):
    return run("gst-launch-1.0", "-q", *line.split(), **options).stdout


def largest_step(frame):
    return np.abs(np.diff(frame, axis=1)).max()


class Examples(FilterCase):
    def test_embedding_in_c(self):
        self.assertEqual(
            run(os.environ["EMBED"]).stdout.decode().splitlines(),
            [
                f"frame {i}: 4096 pixels blurred, from column {16 * i} on"
                for i in range(5)
            ],
        )

    def test_embedding_in_python(self):
        embed = [sys.executable, PIPELINES / "embed.py"]
        lines = run(
            *embed, self.cook("fade-in.sh", self.clip, "out.mp4")
        ).stdout.splitlines()
        sharpness = [float(line.split()[1]) for line in lines]
        self.assertEqual(len(sharpness), FRAMES)
        self.assertEqual(sharpness[:6], sorted(sharpness[:6], reverse=True))
        self.assertGreater(sharpness[0], 3 * sharpness[6])
        self.assertNotEqual(run(*embed, "none.mp4", check=False).returncode, 0)

    def run_example(self, name, source):
        command = [
            sys.executable,
            "-B",
            PIPELINES / name,
            source,
            self.work / "out.mkv",
        ]
        run(*command)
        self.assertIn(b"exists already", run(*command, check=False).stderr)
        return frames(source), frames(self.work / "out.mkv")

    def test_boxes_from_a_detector_in_python(self):
        launch(
            "videotestsrc pattern=ball num-buffers=5"
            f" ! video/x-raw,format=I420,width={SIDE},height={SIDE}"
            " ! x264enc ! matroskamux ! filesink location=ball.mkv",
            cwd=self.work,
        )
        before, after = self.run_example("own_boxes.py", self.work / "ball.mkv")
        self.assertEqual([largest_step(f) > 100 for f in before], [True] * 5)
        self.assertEqual([10 < largest_step(f) < 60 for f in after], [True] * 5)

    def test_a_mask_from_a_model_in_python(self):
        before, after = self.run_example("own_mask.py", self.clip)
        suit, shuttle = (20, 150, 40, 80), (185, 30, 40, 80)
        self.assertEqual(len(after), FRAMES)
        self.assertLess(difference(before[0], after[0], suit), 5)
        self.assertGreater(difference(before[0], after[0], shuttle), 20)

    def test_the_plain_pipelines_on_files(self):
        text = (PIPELINES / "README.md").read_text().replace("\\\n", " ")
        lines = re.findall(
            r"^gst-launch-1.0 filesrc location=in.mp4 .*", text, re.MULTILINE
        )
        self.assertEqual(len(lines), 10)
        self.clip.rename(self.work / "in.mp4")
        (self.work / "motion.txt").write_text((PIPELINES / "motion.txt").read_text())
        self.make(
            "person.png",
            "-f lavfi -i color=black:64x64 -vf drawbox=8:8:32:56:white:fill -frames 1",
        )
        for line in lines:
            if "nvh264dec" not in line:
                with self.subTest(line):
                    run("bash", "-c", line, cwd=self.work)
                    out = frames(self.work / "out.mp4")
                    self.assertEqual(len(out), FRAMES)
                    change = np.abs(out[-1] - self.plain).mean(axis=2)
                    self.assertGreater((change > 20).sum(), 500)


class Obscure(Case):
    def test_it_hides_a_face_at_any_size(self):
        def left(height, settings):
            width = height * 16 // 9
            photo = frames(
                PHOTO, f"crop=512:288:0:0,scale={width}:{height}:flags=bilinear", "gray"
            )[0]
            data = launch(
                f"fdsrc ! rawvideoparse format=gray8 width={width} height={height}"
                " ! cudaconvfilter region=inside rectangles=34%,23%,19%,37%"
                f" region-padding-ratio=0.25 {settings} ! fdsink",
                input=np.uint8(photo).tobytes(),
            )
            after = (
                np.frombuffer(data, np.uint8).reshape(photo.shape).astype(np.float32)
            )
            box = [
                width * 34 // 100,
                height * 23 // 100,
                width * 19 // 100,
                height * 37 // 100,
            ]
            return detail_left(photo, after, box)

        for height in 360, 2160:
            self.assertLess(
                left(height, "region-effect=obscure region-shape=ellipse"), 0.1
            )
        # The measure can tell: one sigma does not suit both sizes.
        self.assertLess(left(360, "sigma=20"), 0.1)
        self.assertGreater(left(2160, "sigma=20"), 0.3)
