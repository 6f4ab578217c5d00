# SPDX-License-Identifier: MIT
"""Photographs and animations, in and out."""

import io

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageSequence, PngImagePlugin
from support import PATTERN, PHOTO, X265, Case, difference, frames, times, video

pillow_heif.register_heif_opener()

STILLS = "jpg", "png", "webp", "avif", "heic", "tif", "bmp"
# By EXIF orientation, what turns the upright picture into the stored one.
STORED = {
    1: lambda p: p,
    2: np.fliplr,
    3: lambda p: np.rot90(p, 2),
    4: np.flipud,
    5: lambda p: p.swapaxes(0, 1),
    6: np.rot90,
    7: lambda p: np.rot90(p, 2).swapaxes(0, 1),
    8: lambda p: np.rot90(p, 3),
}
UPRIGHT = np.asarray(Image.open(PHOTO).crop((100, 20, 361, 221)))
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def pixels(path, mode="RGB"):
    with Image.open(path) as image:
        return np.asarray(image.convert(mode), np.float32)


def exif(orientation=1):
    data = Image.Exif()
    data[ExifTags.Base.Orientation] = orientation
    data[ExifTags.Base.Artist] = "Secret"
    data.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "Secret place"
    return data.tobytes()


class Stills(Case):
    def save(self, name, picture=UPRIGHT, **options):
        Image.fromarray(picture).save(self.work / name, **options)
        return self.work / name

    def test_each_kind_in_and_out(self):
        for kind in STILLS:
            with self.subTest(kind):
                source = self.save(f"in.{kind}")
                out = self.copy(source, f"out.{kind.upper()}")
                with Image.open(source) as old, Image.open(out) as new:
                    self.assertEqual(new.format, old.format)
                lossless = kind in ("png", "tif", "bmp")
                self.assertLessEqual(
                    difference(pixels(out), pixels(source)), 0 if lossless else 2
                )

    def test_orientations(self):
        cases = [("jpg", o) for o in STORED] + [(kind, 6) for kind in STILLS[1:-1]]
        for kind, orientation in cases:
            with self.subTest(kind=kind, orientation=orientation):
                stored = STORED[orientation](UPRIGHT)
                source = self.save(f"in.{kind}", stored, exif=exif(orientation))
                out = self.copy(source, "out.jpg")
                self.assertLess(difference(pixels(out), UPRIGHT), 5)
                with Image.open(out) as image:
                    self.assertNotIn(ExifTags.Base.Orientation, image.getexif())

    def test_a_phones_picture_in_tiles(self):
        source = self.save("in.heic", tile_size=128, quality=90)
        self.assertIn(b"grid", source.read_bytes())
        self.assertLess(difference(pixels(self.copy(source, "out.png")), UPRIGHT), 4)

    def test_the_profile_stays_and_only_hiding_drops_exif(self):
        for kind in STILLS[:-1]:
            with self.subTest(kind):
                source = self.save(f"in.{kind}", exif=exif(), icc_profile=PROFILE)
                kept = self.copy(source, f"kept.{kind}")
                hidden = self.cook("zones.sh", source, f"hidden.{kind}", "0 0 50 50")
                self.assertIn("leaving out the EXIF data", self.said)
                self.assertIn(b"Secret place", kept.read_bytes())
                self.assertNotIn(b"Secret", hidden.read_bytes())
                for out in kept, hidden:
                    with Image.open(out) as image:
                        self.assertEqual(image.info["icc_profile"], PROFILE)

    def test_no_sharp_preview_comes_along(self):
        source = self.work / "in.jpg"
        image = Image.fromarray(UPRIGHT)
        image.save(
            source,
            "MPO",
            save_all=True,
            append_images=[image],
            comment="Secret",
            xmp=b"Secret",
        )
        source.write_bytes(source.read_bytes() + b"Secret motion photo")
        data = self.cook("zones.sh", source, "out.jpg", "0 0 50 50").read_bytes()
        self.assertEqual(data.count(b"\xff\xd8\xff"), 1)
        self.assertNotIn(b"Secret", data)
        for what in "comment", "XMP", "further pictures":
            self.assertIn(f"leaving out the {what}", self.said)

    def test_a_motion_photos_video_and_a_pngs_text_are_named(self):
        source = self.save("in.jpg")
        source.write_bytes(
            source.read_bytes() + self.make("in.mp4", PATTERN).read_bytes()
        )
        self.copy(source, "out.jpg")
        self.assertIn("a motion photo's video", self.said)
        text = PngImagePlugin.PngInfo()
        text.add_text("Author", "Secret")
        self.copy(self.save("in.png", pnginfo=text), "out.png")
        self.assertIn("leaving out the tags author", self.said)

    def test_pages_of_different_sizes(self):
        pages = [Image.new("RGB", size, "white") for size in ((80, 60), (40, 60))]
        pages[0].save(
            source := self.work / "in.tif", save_all=True, append_images=pages[1:]
        )
        out = frames(self.copy(source, "out.gif"))
        self.assertEqual([(page[30, :, 0] > 128).sum() for page in out], [80, 40])

    def test_hdr_in_an_avif_of_eight_bits(self):
        source = self.save("in.avif", icc_profile=b"")
        data = source.read_bytes()
        at = data.index(b"colrnclx") + 8
        source.write_bytes(data[:at] + bytes([0, 9, 0, 16]) + data[at + 4 :])
        self.copy(source, "out.jpg")
        self.assertIn("mapping HDR", self.said)

    def test_other_modes(self):
        for mode, kind in (
            ("L", "jpg"),
            ("CMYK", "jpg"),
            ("P", "png"),
            ("1", "png"),
            ("LA", "png"),
        ):
            with self.subTest(mode):
                Image.fromarray(UPRIGHT).convert(mode).save(
                    source := self.work / f"in.{kind}"
                )
                self.assertEqual(
                    difference(pixels(self.copy(source, "out.png")), pixels(source)), 0
                )

    def test_a_blurred_logo(self):
        logo = np.zeros((64, 64, 4), np.uint8)
        logo[24:40, 24:40] = 255
        source = self.save("logo.png", logo)
        out = pixels(self.cook("blur.sh", source, "out.png"), "RGBA")
        self.assertTrue(50 < out[32, 23, 3] < 200)
        self.assertEqual(out[out[..., 3] > 20][:, :3].min(), 255)
        self.assertGreater(pixels(self.cook("blur.sh", source, "out.jpg")).min(), 250)
        self.assertIn("transparency, which becomes white", self.said)

    def test_sixteen_bits(self):
        for channels in 1, 3, 4:
            deep = np.random.default_rng(1).integers(
                0, 65536, (40, 60, channels), np.uint16
            )
            for kind in "png", "tif":
                with self.subTest(channels=channels, kind=kind):
                    cv2.imwrite(source := self.work / f"in.{kind}", deep)
                    out = cv2.imread(
                        self.copy(source, f"out.{kind}"), cv2.IMREAD_UNCHANGED
                    )
                    np.testing.assert_array_equal(np.atleast_3d(out), deep)
        self.copy(source, "out.webp")
        self.assertIn("all but 8 of the 16 bits", self.said)

    def test_sixteen_bits_with_an_orientation_and_a_profile(self):
        blocks = [np.frombuffer(data, np.uint8) for data in (exif(6)[6:], PROFILE)]
        kinds = [cv2.IMAGE_METADATA_EXIF, cv2.IMAGE_METADATA_ICCP]
        stored = np.rot90(UPRIGHT)[..., ::-1] * np.uint16(257)
        cv2.imwriteWithMetadata(source := self.work / "in.png", stored, kinds, blocks)
        out = self.cook("zones.sh", source, "out.png", "0 0 20 20")
        self.assertEqual(difference(pixels(out)[20:], UPRIGHT[20:]), 0)
        self.assertNotIn(b"Secret", out.read_bytes())
        with Image.open(out) as image:
            self.assertEqual(image.info["icc_profile"], PROFILE)

    def test_ten_bits_in_heic(self):
        ramp = np.broadcast_to(
            np.arange(20000, 24096, 16, dtype=np.uint16)[:, None], (64, 256, 3)
        )
        pillow_heif.from_bytes("RGB;16", (256, 64), ramp.tobytes()).save(
            source := self.work / "in.heic", quality=95
        )
        out = pillow_heif.open_heif(
            self.copy(source, "out.heic"), convert_hdr_to_8bit=False
        )
        self.assertEqual(out.info["bit_depth"], 10)
        self.assertLess(difference(np.float32(out), ramp), 100)
        self.assertGreater(len(np.unique(np.asarray(out))), 40)

    def test_hdr_is_mapped_for_a_file_without_tags(self):
        to_pq = "zscale=tin=bt709:pin=bt709:t=smpte2084:p=bt2020:m=bt2020nc:npl=203"
        to_pq += ",format=yuv420p10le"
        plain = self.make("plain.png", "-i", PHOTO)
        source = self.make("in.mp4", "-i", plain, f"-vf format=gbrp,{to_pq}", X265)

        def saturation(picture):
            suit = picture[260:300, 60:100].mean(axis=(0, 1))
            return np.ptp(suit) / suit.max()

        self.assertLess(saturation(frames(source)[0]), 0.6 * saturation(pixels(plain)))
        for kind in "jpg", "gif":
            mapped = pixels(self.copy(source, f"out.{kind}"))
            self.assertAlmostEqual(
                saturation(mapped), saturation(pixels(plain)), delta=0.1
            )

    def test_failures(self):
        for kind in STILLS:
            with self.subTest(kind):
                data = self.save(f"in.{kind}").read_bytes()
                (source := self.work / f"in.{kind}").write_bytes(data[: len(data) // 2])
                self.refuse(f"in.{kind}", "blur.sh", source, name="out.png")
        clip = self.make("in.mp4", PATTERN)
        self.refuse(
            "has several frames, and a .jpg file holds one",
            "blur.sh",
            clip,
            name="out.jpg",
        )
        wide = self.save("wide.png", np.zeros((2, 16385), np.uint8))
        self.refuse(
            "16385x2 pixels, and the limit is 16384", "blur.sh", wide, name="out.png"
        )


class Animations(Case):
    DURATIONS = [50, 200, 30, 700]

    def save(self, name, **options):
        pages = [
            Image.fromarray(np.roll(UPRIGHT[:100, :120], 20 * i, 1)) for i in range(4)
        ]
        pages[0].save(
            self.work / name,
            save_all=True,
            append_images=pages[1:],
            duration=self.DURATIONS,
            **options,
        )
        return self.work / name

    def read(self, path):
        with Image.open(io.BytesIO(path.read_bytes())) as image:
            pages = [
                (np.float32(page.convert("RGB")), page.info["duration"])
                for page in ImageSequence.Iterator(image)
            ]
            return (
                np.array([p for p, _ in pages]),
                [d for _, d in pages],
                image.info.get("loop"),
            )

    def test_each_kind_to_each(self):
        for old in "gif", "png", "webp":
            source = self.save(f"in.{old}", loop=0)
            for new in "gif", "png", "webp":
                with self.subTest(old=old, new=new):
                    pages, durations, loop = self.read(self.copy(source, f"out.{new}"))
                    self.assertLess(difference(pages, self.read(source)[0]), 4)
                    self.assertEqual((durations, loop), (self.DURATIONS, 0))

    def test_how_often_it_plays(self):
        for options, gif, others in ({}, None, 1), ({"loop": 2}, 2, 3):
            source = self.save("in.gif", **options)
            for kind, loop in ("gif", gif), ("png", others), ("webp", others):
                self.assertEqual(
                    self.read(self.copy(source, f"out.{kind}"))[2], loop, kind
                )

    def test_to_a_video_and_back(self):
        source = self.save("in.gif")
        out = self.copy(source, "out.mp4")
        self.assertEqual(video(out)["pix_fmt"], "yuv420p")
        self.assertNotIn("transparency", self.said)
        np.testing.assert_allclose(times(out), [0, 0.05, 0.25, 0.28])
        self.assertLess(difference(frames(out), self.read(source)[0]), 5)
        self.assertEqual(self.read(self.copy(out, "back.gif"))[1], self.DURATIONS)
