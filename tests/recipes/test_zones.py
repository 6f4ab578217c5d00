# SPDX-License-Identifier: MIT
"""Fixed zones, in a file and in the stream of an RTSP server that the test starts."""

import signal
import threading

import cv2
import gi
import numpy as np
from runner.gst import GLib
from support import (
    CLIP,
    PIPELINES,
    Case,
    detail_left,
    difference,
    frames,
    run,
    sound,
    times,
    wait_for,
)

NEEDS = ["GstRtspServer", "x264enc", "rtph264pay"]
NOISE = np.random.default_rng(0).integers(0, 256, (120, 160, 1)).repeat(3, axis=2)


class Zones(Case):
    def changed(self, *arguments):
        source = self.make_from("in.png", [NOISE], "")
        return (
            frames(self.cook("zones.sh", source, "out.png", *arguments))[0] != NOISE
        ).any(axis=2)

    def test_large_letters_cannot_be_read(self):
        picture = np.full((720, 1280, 3), 255, np.uint8)
        cv2.putText(
            picture, "AB 1234", (200, 400), cv2.FONT_HERSHEY_SIMPLEX, 5.5, (0, 0, 0), 18
        )
        rows, columns = np.nonzero(picture[..., 0] == 0)
        self.assertGreaterEqual(np.ptp(rows), 110)
        box = columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1
        source = self.make_from("in.mp4", [picture])
        zone = " ".join(map(str, box))
        for settings, low, high in ([], 0, 0.1), (["sigma=16"], 0.2, 1):
            out = frames(self.cook("zones.sh", source, "out.mp4", zone, *settings))[0]
            self.assertTrue(low <= detail_left(np.float32(picture), out, box) < high)

    def test_rectangles_and_polygons(self):
        changed = self.changed(
            "0 0 25% 100%;\r\n100,10 150,10 150,60 ; 100, 80, 30, 20;"
        )
        expected = np.zeros_like(changed)
        expected[:, :40] = expected[80:100, 100:130] = True
        expected[10:60, 100:150] = np.triu(np.ones((50, 50), bool))
        self.assertGreater(changed[expected].mean(), 0.98)
        self.assertEqual(changed[~expected].sum(), 0)

    def test_properties_add_zones(self):
        changed = self.changed(
            "0,0 40,0 40,40 0,40", "polygons=80,0 120,0 120,40 80,40"
        )
        self.assertAlmostEqual(changed.sum(), 3200, delta=40)

    def test_the_user_may_name_a_filter_or_an_effect(self):
        step = np.zeros((120, 160, 3))
        step[:, 60:] = 255
        source = self.make_from("in.png", [step], "")
        for settings, width in {
            "sigma=2": (4, 6),
            "region-effect=filter": (38, 44),
            "kernel=box:3": (38, 44),
            "region-effect=pixelate": (40, 40),
            "region-effect=fill": (0, 0),
        }.items():
            row = frames(
                self.cook("zones.sh", source, "out.png", "0 0 100% 100%", settings)
            )[0, 9, :, 0]
            self.assertTrue(
                width[0] <= ((row > 25) & (row < 230)).sum() <= width[1], settings
            )
            self.assertNotIn("no effect", self.said)

    def test_zones_count_in_the_upright_picture(self):
        plain = self.make_from("plain.mp4", [NOISE])
        source = self.make("in.mp4", "-i", plain, "-c copy -metadata:s:v rotate=90")
        out = frames(
            self.cook(
                "zones.sh", source, "out.mp4", "0 130 120 30", "region-effect=fill"
            )
        )
        self.assertLess(out[0, 132:].mean(), 3)
        self.assertGreater(out[0, :128].mean(), 100)

    def test_pixels_count_as_a_player_stretches_them(self):
        source = self.make_from(
            "in.mp4", [NOISE * 0 + 255], "-vf setsar=2 -pix_fmt yuv420p"
        )
        zones = "200 0 100 20; 40,60 80,60 80,80 40,80; 0,100,25%,20"
        out = frames(
            self.cook("zones.sh", source, "out.png", zones, "fill-color=0xff000000")
        )
        for row, columns in (10, (200, 300)), (70, (40, 80)), (110, (0, 80)):
            np.testing.assert_array_equal(
                np.flatnonzero(out[0, row, :, 1] < 128), range(*columns)
            )

    def test_zones_do_not_slide_when_the_picture_turns(self):
        parts = [
            self.make("part.h264", f"-f lavfi -i testsrc2={size}:d=0.4").read_bytes()
            for size in ("160x120", "120x160")
        ]
        (source := self.work / "in.h264").write_bytes(b"".join(parts))
        self.refuse("changes its shape at 0:00.4", "zones.sh", source, "0 0 25% 100%")

    def test_a_zone_that_hides_nothing_is_an_error(self):
        clip = self.make("in.mp4", CLIP)
        for cause, *arguments in [
            ('"900 40 200 80" hides nothing in a frame of 160x120', "900 40 200 80"),
            ('"900 40 200 80" hides nothing', "0 0 50 50; 900 40 200 80"),
            ('"10 10 0 50" hides nothing', "0 0 50 50; 10 10 0 50"),
            ('"100,-99 300,-99 300,99" hides nothing', "100,-99 300,-99 300,99"),
            ("hides nothing", "0 0 50 50", "sigma=0"),
            ("hides nothing", "0 0 50 50", "region-source=meta"),
            ('zone "1 2 3": Bad rectangles', "1 2 3"),
            ("Bad polygons", "1,2 3,4 5,x"),
            ("Bad polygons", "150,30 300,200"),
            ("no zone", " ; "),
        ]:
            with self.subTest(arguments):
                self.refuse(cause, "zones.sh", clip, *arguments)


class Camera(Case):
    STREAM = (
        "( videotestsrc is-live=true pattern=checkers-8"
        " ! video/x-raw,format=I420,width=160"
        ",height=120,framerate=25/1 ! x264enc tune=zerolatency key-int-max=10"
        " ! rtph264pay name=pay0 pt=96 config-interval=1 audiotestsrc is-live=true"
        " ! audio/x-raw,rate=8000,channels=1 ! alawenc ! rtppcmapay name=pay1 pt=8 )"
    )

    def setUp(self):
        super().setUp()
        gi.require_version("GstRtspServer", "1.0")
        from gi.repository import GstRtspServer

        self.server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
        factory = GstRtspServer.RTSPMediaFactory()
        factory.set_launch(self.STREAM)
        self.server.get_mount_points().add_factory("/door", factory)
        self.addCleanup(GLib.source_remove, self.server.attach(None))
        loop = GLib.MainLoop()
        threading.Thread(target=loop.run, daemon=True).start()
        self.addCleanup(loop.quit)
        self.url = f"rtsp://user:Secret@127.0.0.1:{self.server.get_bound_port()}/door"
        self.hang_up = lambda: self.server.client_filter(
            lambda _, client: client.close() or GstRtspServer.RTSPFilterResult.KEEP
        )

    def assert_hidden(self, out):
        pictures = frames(out, layout="gray")
        self.assertGreater(len(pictures), 5)
        self.assertLess(pictures[:, :, :76].std(axis=(1, 2)).max(), 10)
        self.assertGreater(pictures[:, :, 84:].std(axis=(1, 2)).min(), 20)
        self.assertLess(difference(pictures[0], pictures[-1]), 3)

    def record(self, name):
        out = self.work / name
        child = self.start(PIPELINES / "rtsp.sh", self.url, out, "0 0 50% 100%")
        wait_for(lambda: out.exists() and out.stat().st_size > 3000, child)
        return child, out

    def test_for_some_seconds(self):
        out = self.cook(
            "rtsp.sh", self.url, "out.mp4", "0 0 50% 100%", "--seconds", "2"
        )
        self.assert_hidden(out)
        self.assertAlmostEqual(len(times(out)), 50, delta=2)
        self.assertAlmostEqual(len(sound(out)) / 8000, 2, delta=0.5)

    def test_a_signal_ends_the_recording(self):
        child, out = self.record("out.mkv")
        child.terminate()
        self.assertEqual(child.wait(30), 0)
        self.assert_hidden(out)

    def test_a_crash_leaves_a_recording_that_plays(self):
        child, out = self.record("out.mp4")
        child.send_signal(signal.SIGKILL)
        child.wait()
        self.assert_hidden(out)

    def test_a_stream_that_breaks_off_is_kept(self):
        child, out = self.record("out.mkv")
        self.hang_up()
        said = child.communicate(timeout=60)[1]
        self.assertEqual(child.returncode, 1)
        self.assertIn("has broken off", said)
        self.assertNotIn("Secret", said)
        self.assert_hidden(out)

    def test_failures(self):
        self.refuse("exists already", "rtsp.sh", self.url, "0 0 50 50")
        for cause, url, zone in [
            ("hides nothing", self.url, "900 0 50 50"),
            ("404 Not Found", f"{self.url}bell?key=Secret", "0 0 50 50"),
            ("must start with rtsp://", "in.mp4", "0 0 50 50"),
        ]:
            result = run(
                PIPELINES / "rtsp.sh", url, self.work / "new.mkv", zone, check=False
            )
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr.decode())
            self.assertNotIn(b"Secret", result.stderr)
            self.assertFalse((self.work / "new.mkv").exists())
