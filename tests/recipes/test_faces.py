# SPDX-License-Identifier: MIT
"""faces.sh and gallery.sh, with the models."""

import cv2
import numpy as np
from PIL import Image
from support import FACE, PATTERN, PHOTO, X265, Case, detail_left, difference, frames
from test_pictures import exif

NEEDS = ["CUDACONV_MODELS"]
ASTRONAUT = np.float32(Image.open(PHOTO))


def place(size, width, centre, degrees=0):
    """A frame with the face at that width, and a box in which the face lies."""
    scale = width / FACE[2]
    photo = (
        cv2.GaussianBlur(ASTRONAUT, (0, 0), 0.35 / scale) if scale < 1 else ASTRONAUT
    )
    middle = np.add(FACE[:2], np.divide(FACE[2:], 2))
    matrix = cv2.getRotationMatrix2D(middle, degrees, scale)
    matrix[:, 2] += centre - middle
    frame = cv2.warpAffine(
        photo, matrix, size, flags=cv2.INTER_CUBIC, borderValue=(90,) * 3
    )
    return frame.clip(0, 255), (
        centre[0] - width // 2,
        centre[1] - width // 2,
        width,
        width,
    )


class Faces(Case):
    def assert_hidden(self, frame, box, most=0.1):
        source = self.make_from("in.png", [frame], "")
        out = frames(self.cook("faces.sh", source, "out.bmp"))[0]
        self.assertRegex(self.said, r"found \d face")
        self.assertLess(detail_left(frame, out, box), most)

    def test_from_ten_pixels_to_the_whole_frame(self):
        # The first three lie across the edges of tiles.
        for width in 10, 100, 300, 900, 1700, 2100:
            with self.subTest(width):
                centre = (2048 if width < 200 else 1950, 1080)
                self.assert_hidden(
                    *place((3840, 2160), width, centre), 0.1 if width > 10 else 0.3
                )

    def test_a_face_that_fills_a_small_picture(self):
        for side in 64, 400, 1000:
            self.assert_hidden(
                *place((side, side), side * 9 // 10, (side // 2, side // 2))
            )

    def test_tilted_and_lying_heads(self):
        for degrees in 45, 90, 135, 180, 270:
            with self.subTest(degrees):
                self.assert_hidden(*place((640, 480), 30, (200, 150), degrees), 0.2)

    def test_a_small_lying_face_in_a_large_photograph(self):
        for degrees in 90, 180, 270:
            self.assert_hidden(*place((1920, 1080), 20, (700, 400), degrees), 0.2)

    def test_a_crowd(self):
        face, box = place((40, 40), 22, (20, 20))
        source = self.make_from("in.png", [np.tile(face, (30, 50, 1))], "")
        out = frames(self.cook("faces.sh", source, "out.bmp"))[0]
        for tile in (
            out.reshape(30, 40, 50, 40, 3).swapaxes(1, 2).reshape(-1, 40, 40, 3)
        ):
            self.assertLess(detail_left(face, tile, box), 0.2)

    def test_what_is_out_of_focus_is_seldom_taken_for_a_face(self):
        source = self.make("in.bmp", "-i", PHOTO, "-vf scale=4000:3000")
        changed = frames(self.cook("faces.sh", source, "out.bmp")) != frames(source)
        # Below the face. YuNet's large finds at full size would cover a third of that.
        self.assertLess(changed[0, 1400:].mean(), 0.05)

    def test_a_face_that_the_edge_cuts(self):
        frame, _ = place((640, 480), 120, (25, 200))
        self.assert_hidden(frame, (0, 150, 80, 100))

    def test_a_photograph_that_is_stored_sideways(self):
        stored = Image.fromarray(np.uint8(np.rot90(ASTRONAUT[:400])))
        stored.save(self.work / "in.jpg", exif=exif(6), quality=95)
        out = self.cook("faces.sh", self.work / "in.jpg", "out.jpg")
        self.assertLess(detail_left(ASTRONAUT, frames(out)[0], FACE), 0.1)
        self.assertLess(difference(frames(out)[0, 240:], ASTRONAUT[240:400]), 3)
        self.assertNotIn(b"Secret", out.read_bytes())

    def test_hdr_interlacing_and_narrow_pixels(self):
        hdr = "format=gbrp,zscale=tin=bt709:pin=bt709:p=bt2020:m=bt2020nc:npl=203:t={}"
        hdr += ",format=yuv420p10le"
        for options, box in {
            f"-vf {hdr.format('smpte2084')} {X265}": FACE,
            f"-vf {hdr.format('arib-std-b67')} {X265}": FACE,
            "-vf setfield=tff -flags +ildct": FACE,
            "-vf scale=170:512": (59, 66, 31, 110),
        }.items():
            source = self.make("in.mkv", "-loop 1 -t 0.1 -i", PHOTO, options)
            for frame in frames(self.cook("faces.sh", source, "out.mkv")):
                self.assertLess(
                    detail_left(frames(source)[0], frame, box), 0.1, options
                )

    def test_boxes_are_held_both_ways_and_gaps_are_named(self):
        face, box = place((320, 240), 60, (160, 100))
        empty = np.full_like(face, 128)
        empty[::4] = 0
        source = self.make_from("in.mp4", [empty] * 20 + [face] * 5 + [empty] * 20)
        before, after = frames(source), frames(self.cook("faces.sh", source, "out.mp4"))
        hidden = [
            detail_left(a, b, box) < 0.1 for a, b in zip(before, after, strict=True)
        ]
        self.assertEqual(hidden, [False] * 8 + [True] * 29 + [False] * 8)
        self.assertIn("a face in 5 of 45 frames", self.said)
        self.assertIn(
            "0:00.00 to 0:00.76 (20 frames)\n  0:01.00 to 0:01.76 (20 frames)",
            self.said,
        )

    def test_the_threshold_and_other_effects(self):
        out = self.cook("faces.sh", PHOTO, "out.png", "--threshold", "0.99")
        self.assertIn("found no face", self.said)
        self.assertEqual(difference(frames(out)[0], ASTRONAUT), 0)
        out = self.cook(
            "faces.sh", PHOTO, "out.png", "region-effect=fill", "--threshold=0.4"
        )
        self.assertEqual(frames(out)[0, 66:176, 178:270].max(), 0)
        out = self.cook("faces.sh", PHOTO, "out.png", "sigma=1")
        self.assertTrue(0.5 < detail_left(ASTRONAUT, frames(out)[0], FACE) < 0.9)

    def test_settings_that_would_hide_nothing(self):
        clip = self.make("in.mp4", PATTERN)
        for setting in "sigma=0", "region-labels=plate", "region-source=rectangles":
            self.refuse("would leave faces as they are", "faces.sh", clip, setting)
        self.refuse("between 0 and 1", "faces.sh", clip, "--threshold=50")


class Gallery(Case):
    def test_the_tiles(self):
        sheet = frames(self.cook("gallery.sh", PHOTO, "sheet.jpg"))[0]
        tiles = [
            sheet[y : y + 170, x : x + 200]
            for y in (0, 200)
            for x in range(0, 1000, 200)
        ]
        face = 72, 28, 32, 38
        for tile in tiles[1:7]:
            self.assertGreater(difference(tile, tiles[0], face), 5)
        self.assertLess(difference(tiles[7], tiles[0], face), 5)
        self.assertGreater(difference(tiles[7], tiles[0]), 5)
        # Only alpha-mode=blur gives the white letters a dark outline.
        self.assertGreater(tiles[8].sum(), 1.02 * tiles[9].sum())
