# SPDX-License-Identifier: MIT
"""That sound, subtitles and tags are carried over, or named."""

import numpy as np
from support import CLIP, PATTERN, PHOTO, Case, ffmpeg, probe, sound, streams, times

SUBTITLES = (
    "1\n00:00:00,200 --> 00:00:00,500\nGrüß Gott\n\n"
    "2\n00:00:00,600 --> 00:00:00,900\n<i>Adiós</i>\n\n"
)
LAYOUTS = {"mono": 1, "quad": 4, "5.0": 5, "5.1(side)": 6, "6.1": 7, "7.1": 8}
PLACE = "+10.5000+020.2500/"


def tones(samples, channels):
    """The pitch of each channel, in Hz."""
    spectrum = np.abs(np.fft.rfft(samples.reshape(-1, channels)[4800:28800], axis=0))
    return list(2 * spectrum.argmax(axis=0))


def flash_and_beep(path):
    """When each comes, by the file's own clock."""
    gray = ffmpeg(
        "-i", path, "-vf scale=1:1 -vsync passthrough -pix_fmt gray -f rawvideo -"
    )
    flash = times(path)[np.frombuffer(gray, np.uint8).argmax()]
    track = "-map 0:a -af aresample=48000:async=1:min_hard_comp=0.001:first_pts=0 -ac 1"
    samples = np.frombuffer(ffmpeg("-copyts -i", path, track, "-f f32le -"), np.float32)
    return flash, (np.abs(samples) > 0.3).argmax() / 48000


class Sound(Case):
    def test_a_clip_that_was_trimmed_without_encoding(self):
        clip = "-f lavfi -i testsrc2=s=320x240:r=25:d=14"
        clip += " -f lavfi -i 'aevalsrc=sin(t*t*200):d=14'"
        whole = self.make("whole.mp4", clip, "-g 250 -preset veryfast")
        source = self.make("in.mp4", "-ss 7 -i", whole, "-t 5 -c copy")
        for kind in "mp4", "mov", "mkv", "webm":
            with self.subTest(kind):
                out = self.copy(source, f"out.{kind}")
                self.assert_same_picture(source, out)
                rate = int(streams(out, "audio")[0]["sample_rate"])
                self.assertAlmostEqual(
                    len(sound(out)) / rate, len(sound(source)) / 44100, delta=0.05
                )
                self.assert_same_times(source, out)
                if kind in ("mp4", "mov"):
                    self.assertEqual(len(sound(out)), len(sound(source)))
                    self.assertLess(np.abs(sound(out) - sound(source)).mean(), 0.01)

    def test_sound_stays_in_step(self):
        flash = "-f lavfi -i \"nullsrc=s=64x64:d=4,geq='255*eq(N,75)':128:128\""
        beep = "-f lavfi -i \"aevalsrc='between(t,{0},{0}+0.1)*sin(t*3000)'"
        beep += ':d=3.3:s=48000"'
        whole = self.make("whole.mp4", flash, beep.format(3))
        for source in [
            self.make("cut.mp4", "-ss 1.3 -i", whole, "-c copy"),
            self.make(
                "late-sound.mkv",
                flash,
                "-itsoffset 0.7",
                beep.format(2.3),
                "-c:a pcm_s16le",
            ),
            self.make("in.ts", "-i", whole, "-c copy"),
            self.make("in.webm", "-i", whole),
        ]:
            for kind in "mp4", "mkv", "webm", "ts":
                with self.subTest(source=source.name, kind=kind):
                    seen, heard = flash_and_beep(self.copy(source, f"out.{kind}"))
                    self.assertAlmostEqual(seen, heard, delta=0.025)

    def test_sound_is_copied_where_the_container_allows(self):
        for codec, kinds in {
            "aac": "mp4 mov mkv ts",
            "ac3": "mp4 ts",
            "alac": "mov",
            "flac": "mp4 mkv",
            "libmp3lame": "mp4",
            "libopus": "mp4 webm",
            "libvorbis": "mkv webm",
            "pcm_s24le": "mov mkv",
        }.items():
            source = self.make("in.mkv", CLIP, f"-c:a {codec}")
            packets = (
                "-map 0:a -c copy -bsf:a aac_adtstoasc"
                if codec == "aac"
                else "-map 0:a -c copy"
            )
            for kind in kinds.split():
                with self.subTest(codec=codec, kind=kind):
                    out = self.copy(source, f"out.{kind}")
                    old, new = (
                        ffmpeg("-i", p, packets, "-f data -") for p in (source, out)
                    )
                    self.assertEqual(new, old)

    def test_every_channel_stays_in_its_place(self):
        for layout, channels in LAYOUTS.items():
            pitches = [300, 400, 500, 60, 700, 800, 900, 1000][:channels]
            waves = "|".join(f"sin(2*PI*{pitch}*t)/4" for pitch in pitches)
            wave = f"-f lavfi -i 'aevalsrc={waves}:c={layout}:s=48000:d=1'"
            for codec, kind in (
                ("flac", "mp4"),
                ("flac", "mov"),
                ("flac", "webm"),
                ("wavpack", "mkv"),
            ):
                with self.subTest(layout=layout, codec=codec, kind=kind):
                    out = self.copy(
                        self.make("in.mkv", PATTERN, wave, f"-c:a {codec}"),
                        f"out.{kind}",
                    )
                    self.assertEqual(streams(out, "audio")[0]["channels"], channels)
                    self.assertEqual(tones(sound(out), channels), pitches)

    def test_unusual_layouts(self):
        for layout, kind, expected in [
            ("FL", "mp4", [300]),
            ("downmix", "mp4", [300, 400]),
            ("2.1", "webm", [300, 400, 0, 500, 0, 0]),
            ("4.0", "mp4", [300, 400, 500, 60]),
        ]:
            with self.subTest(layout):
                waves = "|".join(f"sin(2*PI*{p}*t)/4" for p in expected if p)
                wave = f"-f lavfi -i 'aevalsrc={waves}:c={layout}:s=48000:d=1'"
                source = self.make("in.mov", PATTERN, wave, "-c:a pcm_s24le")
                samples = sound(self.copy(source, f"out.{kind}"))
                heard = tones(samples, len(expected))
                for channel, pitch in enumerate(expected):
                    if pitch and (layout, channel) != ("2.1", 3):  # a low-pass channel
                        self.assertEqual(heard[channel], pitch)

    def test_channels_in_an_order_of_their_own(self):
        waves = "|".join(
            f"sin(2*PI*{pitch}*t)/4" for pitch in (300, 400, 500, 60, 700, 800, 900)
        )
        wave = f"-f lavfi -i 'aevalsrc={waves}:c=6.1:s=48000:d=1'"
        out = self.copy(self.make("in.mov", PATTERN, wave, "-c:a pcm_s24le"), "out.mp4")
        self.assertCountEqual(tones(sound(out), 7), [300, 400, 500, 60, 700, 800, 900])

    def test_sound_whose_last_frame_has_no_time(self):
        source = self.make("in.wmv", CLIP)
        self.assertAlmostEqual(
            len(sound(self.copy(source, "out.mkv"))), 44100, delta=3000
        )

    def test_what_a_container_would_spoil_is_refused(self):
        parts = [
            self.make("part.ts", CLIP, f"-c:a aac -ac {n}").read_bytes() for n in (2, 6)
        ]
        (source := self.work / "in.ts").write_bytes(b"".join(parts))
        for name in "out.mp4", "out.mkv", "out.webm":
            self.refuse(
                "changes its channels .* A .ts file", "blur.sh", source, name=name
            )
        self.assertAlmostEqual(
            len(sound(self.copy(source, "out.ts"))), len(sound(source)), delta=4096
        )
        gap = "-af 'aselect=not(between(t\\,0.3\\,0.6))' -c:a pcm_s16le"
        source = self.make("in.mkv", CLIP, gap)
        self.refuse("has a gap at 0:00.6", "blur.sh", source, name="out.mov")

    def test_tracks_keep_their_languages_and_their_order(self):
        source = self.make(
            "in.mkv",
            CLIP,
            "-f lavfi -i sine=880:r=8000:d=1 -map 0 -map 1 -map 2",
            "-c:a:0 aac -c:a:1 pcm_u8",
            "-metadata:s:a:0 language=fin -metadata:s:a:1 language=swe",
            "-disposition:a:0 0 -disposition:a:1 default",
        )
        for recipe, *zones in ["blur.sh"], ["zones.sh", "0 0 50 50"]:
            for kind in "mp4", "mkv", "webm":
                tracks = streams(
                    self.cook(recipe, source, f"out.{kind}", *zones), "audio"
                )
                self.assertEqual(
                    [t["tags"]["language"] for t in tracks], ["fin", "swe"]
                )
                self.assertEqual([t["disposition"]["default"] for t in tracks], [0, 1])

    def test_sound_that_outlasts_the_picture(self):
        source = self.make("in.mp4", PATTERN, "-f lavfi -i sine=d=30")
        self.assertEqual(
            sound(self.copy(source, "out.mp4")).tobytes(), sound(source).tobytes()
        )

    def test_sound_without_a_decoder(self):
        def spoiled(maps):
            source = self.make("odd.mov", CLIP, f"-map 0 {maps} -c:a pcm_alaw")
            source.write_bytes(b"odd!".join(source.read_bytes().rsplit(b"alaw", 1)))
            return source

        self.assertEqual(
            len(streams(self.copy(spoiled("-map 1 -map 1"), "a.mp4"), "audio")), 1
        )
        self.assertIn(
            "leaving out the sound track #2, which FFmpeg cannot decode", self.said
        )
        self.refuse("cannot decode the sound", "blur.sh", spoiled("-map 1"))


class Others(Case):
    def test_subtitles(self):
        text = self.work / "text.srt"
        text.write_text(SUBTITLES, encoding="utf-8")
        for name, codec in (
            ("in.mkv", "srt"),
            ("ass.mkv", "ass"),
            ("in.mp4", "mov_text"),
        ):
            source = self.make(
                name, PATTERN, "-i", text, f"-c:s {codec} -metadata:s:s language=spa"
            )
            for kind in "mp4", "mov", "mkv", "webm":
                with self.subTest(name=name, kind=kind):
                    out = self.cook("zones.sh", source, f"out.{kind}", "0 0 50 50")
                    self.assertEqual(
                        streams(out, "subtitle")[0]["tags"]["language"], "spa"
                    )
                    self.assertEqual(ffmpeg("-i", out, "-f srt -").decode(), SUBTITLES)
        self.copy(source, "out.ts")
        self.assertIn("leaving out the subtitle track #1", self.said)

    def test_subtitles_that_overlap(self):
        text = self.work / "text.srt"
        text.write_text(SUBTITLES.replace("00,500", "00,700"), encoding="utf-8")
        out = self.copy(self.make("in.mkv", PATTERN, "-i", text), "out.mp4")
        self.assertEqual(
            ffmpeg("-i", out, "-f srt -").decode().replace("\r", ""),
            "1\n00:00:00,200 --> 00:00:00,600\nGrüß Gott\n\n"
            "2\n00:00:00,600 --> 00:00:00,700\nGrüß Gott\n<i>Adiós</i>\n\n"
            "3\n00:00:00,700 --> 00:00:00,900\n<i>Adiós</i>\n\n",
        )

    def test_hiding_drops_what_the_subtitles_header_tells(self):
        (text := self.work / "text.srt").write_text(SUBTITLES, encoding="utf-8")
        script = self.make("text.ass", "-i", text)
        script.write_bytes(
            script.read_bytes().replace(b"PlayResX", b"Title: Secret\nPlayResX")
        )
        source = self.make("in.mkv", PATTERN, "-i", script, "-c:s copy")
        self.assertIn(b"Secret", self.copy(source, "out.mkv").read_bytes())
        data = self.cook("zones.sh", source, "out.mkv", "0 0 50 50").read_bytes()
        self.assertNotIn(b"Secret", data)
        self.assertIn(b"Style: Default", data)

    def test_what_is_left_out_is_named(self):
        source = self.make("in.mov", CLIP, "-map 0 -map 0 -map 1 -timecode 01:00:00:00")
        self.assertEqual(len(streams(self.copy(source, "out.mp4"), "video")), 1)
        self.assertIn("leaving out the video track #1", self.said)
        self.assertIn("leaving out the data track #3", self.said)
        self.copy(source, "out.gif")
        self.assertIn("leaving out the sound track #2", self.said)
        self.copy(
            self.make("in.mkv", CLIP, "-metadata mood=calm -metadata title=T"),
            "out.mp4",
        )
        self.assertIn("leaving out the tags mood\n", self.said)
        self.copy(self.make("plain.mp4", CLIP), "out.mp4")
        self.assertNotIn("leaving out", self.said)

    def telling_files(self):
        chapters = self.work / "chapters.txt"
        chapters.write_text(
            ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=5\ntitle=Secret\n"
        )
        start = CLIP, "-i", PHOTO, "-i", chapters, "-map 0 -map 1 -map_chapters 3"
        tags = "-metadata title=Secret -metadata creation_time=2020-02-03T04:05:06Z"
        tags += " -metadata:s:a title=Secret -metadata:s:v handler_name=Secret"
        apple = f"-metadata com.apple.quicktime.location.ISO6709={PLACE}"
        cover = "-map 2 -c:v:1 copy -disposition:v:1 attached_pic"
        attached = "-attach", chapters, "-metadata:s:t mimetype=text/plain"
        return [
            self.make("apple.mov", *start, tags, apple, "-movflags use_metadata_tags"),
            self.make(
                "android.mp4", *start, tags, cover, f"-metadata location={PLACE}"
            ),
            self.make("in.mkv", *start, tags, *attached, f"-metadata location={PLACE}"),
        ]

    def test_tags_chapters_covers_and_fonts_are_kept(self):
        for source in self.telling_files():
            with self.subTest(source.name):
                old, new = (
                    probe(source),
                    probe(self.copy(source, f"out{source.suffix}")),
                )
                self.assertIn(PLACE, new["format"]["tags"].values())
                self.assertEqual(new["format"]["tags"]["title"], "Secret")
                self.assertIn("2020-02-03", new["format"]["tags"]["creation_time"])
                self.assertEqual(new["chapters"][0]["tags"]["title"], "Secret")
                self.assertCountEqual(
                    *([s["codec_type"] for s in p["streams"]] for p in (old, new))
                )

    def test_hiding_drops_them(self):
        for source in self.telling_files():
            for kind in "mp4", "mov", "mkv", "webm", "ts":
                with self.subTest(source=source.name, kind=kind):
                    out = self.cook("zones.sh", source, f"out.{kind}", "0 0 50 50")
                    for secret in (
                        b"Secret",
                        b"10.5",
                        b"loci",
                        PHOTO.read_bytes()[2000:2032],
                    ):
                        self.assertNotIn(secret, out.read_bytes())
                    found = probe(out)
                    self.assertNotIn("2020-", str(found))
                    self.assertEqual(
                        [s["codec_type"] for s in found["streams"]], ["video", "audio"]
                    )
                    self.assertRegex(
                        self.said, "leaving out the tags .*location.*title"
                    )
                    self.assertIn("leaving out the chapters", self.said)
