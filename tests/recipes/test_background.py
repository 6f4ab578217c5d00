# SPDX-License-Identifier: MIT
"""background.sh, and webcam.sh on a virtual screen."""

import os
import subprocess
from fractions import Fraction

import av
import numpy as np
from runner.segmenter import Segmenter
from support import FACE, PHOTO, PIPELINES, Case, detail_left, frames, run, wait_for
from test_faces import ASTRONAUT

NEEDS = ["CUDACONV_MODELS", "Xvfb", "ximagesink"]
FLAG = 0, 20, 90, 130  # behind the astronaut


def masks(pictures, steady):
    segmenter = Segmenter()
    for index, picture in enumerate(pictures):
        frame = av.VideoFrame.from_ndarray(np.uint8(picture.clip(0, 255)), "rgb24")
        frame.pts, frame.time_base = index, Fraction(1, 30)
        segmenter.last = segmenter.last if steady else None
        yield np.float32(segmenter.mask(frame))


class Background(Case):
    def test_the_person_stays_sharp_at_any_size(self):
        for scale in 1, 4:
            source = self.make(
                "in.png", "-i", PHOTO, f"-vf scale=iw*{scale}:-1 -metadata title=Secret"
            )
            before, after = (
                frames(source)[0],
                frames(self.cook("background.sh", source, "out.png"))[0],
            )
            self.assertGreater(
                detail_left(before, after, np.multiply(FACE, scale)), 0.99
            )
            self.assertLess(detail_left(before, after, np.multiply(FLAG, scale)), 0.2)

    def test_without_a_person_all_is_blurred_and_tags_are_dropped(self):
        source = self.make(
            "in.mp4",
            "-f lavfi -i smptebars,drawgrid=w=9:h=9 -frames 1 -metadata title=Secret",
        )
        out = self.cook("background.sh", source, "out.mp4", "sigma=8")
        self.assertIn("found no person", self.said)
        self.assertLess(
            detail_left(frames(source)[0], frames(out)[0], (0, 0, 90, 130)), 0.2
        )
        self.assertNotIn(b"Secret", out.read_bytes())
        self.refuse(
            "would leave the background as it is", "background.sh", source, "sigma=0%"
        )

    def test_noise_does_not_make_the_mask_flicker(self):
        noise = np.random.default_rng(0).normal(0, 8, (20, *ASTRONAUT.shape))
        raw, steady = (
            np.abs(np.diff(list(masks(ASTRONAUT + noise, s)), axis=0))
            for s in (False, True)
        )
        self.assertLess(steady.mean(), raw.mean() / 5)
        self.assertLess(steady.max(), 32)

    def test_the_mask_keeps_up_with_motion_and_cuts(self):
        moving = [np.roll(ASTRONAUT, 6 * i, axis=1) for i in range(10)] + [
            ASTRONAUT[:, ::-1]
        ]
        for raw, steady in zip(masks(moving, False), masks(moving, True), strict=True):
            # Further down is the helmet, about which the model changes its mind.
            self.assertLess((np.abs(raw - steady)[:160] > 128).mean(), 0.002)


class Webcam(Case):
    def test_the_window(self):
        screen = self.start(
            "Xvfb",
            "-noreset",
            "-displayfd",
            "1",
            "-screen",
            "0",
            "512x512x24",
            stdout=subprocess.PIPE,
        )
        self.addCleanup(screen.wait)
        self.addCleanup(screen.terminate)
        display = f":{screen.stdout.readline().strip()}"
        clip = self.make(
            "in.mkv",
            "-loop 1 -r 5 -t 90 -i",
            PHOTO,
            "-preset ultrafast -pix_fmt yuv420p",
        )
        variables = {"DEVICE": str(clip), "DISPLAY": display, "WAYLAND_DISPLAY": ""}
        variables["GST_PLUGIN_FEATURE_RANK"] = "ximagesink:MAX"
        child = self.start(PIPELINES / "webcam.sh", env=os.environ | variables)

        def shown():
            return frames(
                self.make(
                    "screen.png", f"-f x11grab -draw_mouse 0 -i {display} -frames 1"
                )
            )[0]

        wait_for(lambda: detail_left(ASTRONAUT, shown(), FACE) > 0.8, child)
        self.assertLess(detail_left(ASTRONAUT, shown(), FLAG), 0.2)
        child.terminate()
        self.assertEqual(child.wait(30), 0)

    def test_a_missing_or_false_camera(self):
        for device, cause in (
            ("/dev/none", b"no camera at /dev/none"),
            ("/dev/null", b"/dev/null"),
        ):
            result = run(
                PIPELINES / "webcam.sh",
                env=os.environ | {"DEVICE": device},
                check=False,
            )
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)
