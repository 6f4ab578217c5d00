# SPDX-License-Identifier: MIT
"""Bad input, signals, and the care for an earlier output."""

import contextlib
import os
import pty
import resource
import signal
import subprocess
import sys
import termios
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import (
    CLIP,
    PATTERN,
    PHOTO,
    PIPELINES,
    X265,
    Case,
    frames,
    run,
    times,
    wait_for,
)

LONGER = "-f lavfi -i testsrc2=s=320x240:r=25:d=4 -f lavfi -i sine=d=4"
DAMAGE = {
    "half": lambda data, at: data[:at],
    "zeros": lambda data, at: data[:at] + bytes(20000) + data[at + 20000 :],
    "gap": lambda data, at: data[:at] + data[at + 20000 :],
}


class BadInput(Case):
    def test_a_cut_or_a_hole(self):
        for name, options in {
            "in.mp4": "-movflags faststart",
            "hevc.mp4": f"{X265} -movflags faststart",
            "fragments.mp4": "-movflags frag_keyframe+empty_moov -g 25",
            "in.mkv": "-g 25",
            "in.webm": "-deadline realtime",
            "in.avi": "-c:v mjpeg -c:a pcm_s16le",
            "in.ts": "",
        }.items():
            source = self.make(name, LONGER, options)
            data = source.read_bytes()
            for kind, damage in DAMAGE.items():
                # A transport stream does not say how long it is.
                if (name, kind) != ("in.ts", "half"):
                    with self.subTest(name=name, kind=kind):
                        source.write_bytes(damage(data, len(data) // 2))
                        cause = (
                            r"cut short or damaged .* \d+ frames were read, up to 0:0\d"
                        )
                        self.refuse(cause, "blur.sh", source)

    def test_a_cut_that_takes_the_index(self):
        source = self.make("in.mp4", CLIP)
        source.write_bytes(source.read_bytes()[:9000])
        self.refuse(
            "no frame can be read from .*in.mp4: .*moov atom not found",
            "blur.sh",
            source,
        )

    def test_damage_in_the_last_frames_or_only_in_the_sound(self):
        for stream, number in ("v", -2), ("a", 20):
            source = self.make("in.mp4", CLIP)
            words = (
                "-select_streams",
                stream,
                "-show_entries",
                "packet=pos,size",
                "-of",
                "csv=p=0",
            )
            packets = run("ffprobe", *words, source).stdout.decode().split()
            size, at = map(int, packets[number].split(",")[:2])
            data = source.read_bytes()
            source.write_bytes(data[:at] + bytes(size) + data[at + size :])
            self.refuse("cut short or damaged", "blur.sh", source)

    def test_each_cause_is_named(self):
        clip = self.make("in.mp4", CLIP)
        (text := self.work / "notes.txt").write_text("Some words.\n" * 999)
        (empty := self.work / "empty.mp4").touch()
        for cause, *command in [
            ("none.txt", "kernel.sh", clip, "none.txt"),
            ("Bad kernel", "fade-in.sh", clip, "kernel=x"),
            ('no property "sigmas"', "blur.sh", clip, "sigmas=1"),
            ('sigma cannot be "1,5"', "blur.sh", clip, "sigma=1,5"),
            (
                'border cannot be "none". It is one of: replicate, zero',
                "blur.sh",
                clip,
                "border=none",
            ),
            ("sigma must be -1024 to 1024, not 5000", "blur.sh", clip, "sigma=5000"),
            ("sigma must be", "blur.sh", clip, "sigma=nan"),
            ("not of the form PROPERTY=VALUE", "blur.sh", clip, "8"),
            ("no option --treshold", "faces.sh", clip, "--treshold=1"),
            ("cannot read the file none.mp4", "blur.sh", "none.mp4"),
            ("cannot read the file", "blur.sh", self.work),
            ("has no video", "blur.sh", text),
            ("has no video", "blur.sh", self.make("in.wav", CLIP)),
            ("no frame can be read", "blur.sh", empty),
            ("is where the result goes", "blur.sh", self.work / "out.mp4"),
        ]:
            with self.subTest(cause):
                self.refuse(cause, *command)
        self.refuse("must end in one of .* .mp4 ", "blur.sh", clip, name="out.xyz")

    def test_usage(self):
        for script in PIPELINES.glob("*.sh"):
            result = run(script, "--help", check=False)
            self.assertEqual(result.returncode, 2)
            self.assertIn(f" {script.name} ", result.stderr.decode())
        self.assertEqual(
            run(PIPELINES / "blur.sh", "in.mp4", check=False).returncode, 2
        )


class Output(Case):
    def test_a_failure_ends_although_the_decoder_is_still_at_work(self):
        """That is a race, which a busy machine loses in one run of twenty."""
        clip = self.make("in.mp4", PATTERN)

        def fail(index):
            out = self.work / f"{index}.jpg"
            return run(PIPELINES / "blur.sh", clip, out, check=False).returncode

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(set(pool.map(fail, range(32))), {1})

    def test_modes_and_links(self):
        clip, out = self.make("in.mp4", CLIP), self.work / "out.mp4"
        self.cook("blur.sh", clip, "out.mp4", umask=0o027)
        self.assertEqual(out.stat().st_mode & 0o777, 0o640)
        out.write_text("old")
        out.chmod(0o600)
        (self.work / "link.mp4").symlink_to(out)
        self.assertTrue(self.cook("blur.sh", clip, "link.mp4").is_symlink())
        self.assertEqual(out.stat().st_mode & 0o777, 0o600)
        self.assertEqual(len(frames(out)), 25)

    def test_a_disk_that_is_full(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        clip = self.make("in.mp4", CLIP)
        for name in "out.mp4", "out.mkv", "out.gif":
            self.refuse("File too large", "blur.sh", clip, name=name, preexec_fn=limit)

    def interrupt(self, number):
        clip = self.make(
            "in.mp4", "-f lavfi -i testsrc2=s=64x48:d=900 -preset ultrafast"
        )
        child = self.start(
            *(
                PIPELINES / "blur.sh",
                clip,
                self.work / "out.mp4",
                "backend=cpu",
                "kernel=disk:30",
            ),
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        )
        wait_for(lambda: any(p.stat().st_size for p in self.work.glob("*.part")), child)
        child.send_signal(number)
        self.said = child.communicate(timeout=30)[1]
        self.assertEqual(child.returncode, -number)
        self.assertEqual(list(self.work.glob("*.part")), [])

    def test_a_signal_keeps_an_earlier_output(self):
        (self.work / "out.mp4").write_text("old")
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.interrupt(number)
            self.assertEqual((self.work / "out.mp4").read_text(), "old")

    def lose_signal(self, number, frame, job, source, out, *preset):
        """Gives the number of frames that were filtered."""
        result = run(
            *(sys.executable, "-B", Path(__file__).with_name("lose_signal.py")),
            *(str(number), str(frame), "recipe", job, *preset, "--", source, out),
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            check=False,
        )
        self.assertEqual(result.returncode, -number, result.stderr)
        self.assertEqual(list(self.work.glob("*.part")), [])
        return len(result.stdout.split())

    def test_a_signal_counts_although_a_library_drops_its_exception(self):
        clip = self.make("in.mp4", PATTERN)
        for number, frame, job, source, name in [
            (signal.SIGINT, 5, "filter", clip, "out.mp4"),
            (signal.SIGHUP, 5, "filter", clip, "out.mp4"),
            (signal.SIGTERM, 25, "filter", clip, "out.mp4"),
            (signal.SIGTERM, 1, "gallery", PHOTO, "out.png"),
        ]:
            with self.subTest(number=number, frame=frame, job=job):
                (out := self.work / name).write_bytes(b"old")
                preset = "blur: sigma=1" if job == "gallery" else "sigma=1"
                done = self.lose_signal(number, frame, job, source, out, preset)
                self.assertEqual(done, frame)
                self.assertEqual(out.read_bytes(), b"old")

    def test_otherwise_ctrl_c_leaves_a_video_that_plays(self):
        self.interrupt(signal.SIGTERM)
        self.assertFalse((self.work / "out.mp4").exists())
        self.interrupt(signal.SIGINT)
        self.assertIn("is cut short", self.said)
        self.assertGreater(len(times(self.work / "out.mp4")), 1)

    def test_a_progress_bar_only_on_a_terminal(self):
        clip = self.make("in.mp4", PATTERN)
        self.cook("blur.sh", clip, "out.mp4", "backend=cpu")
        self.assertEqual(self.said, "")
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 100))
        every_frame = {**os.environ, "TQDM_MININTERVAL": "0"}
        self.start(
            PIPELINES / "blur.sh",
            clip,
            self.work / "out.mp4",
            stderr=theirs,
            env=every_frame,
        )
        os.close(theirs)
        shown = b""
        with open(ours, "rb", 0) as terminal, contextlib.suppress(OSError):
            while data := terminal.read(4096):
                shown += data
        self.assertRegex(shown, rb"\d+/25 \[\d\d:\d\d<\d\d:\d\d, *[\d.]+ frames/s")

    def test_memory_does_not_grow_with_the_length(self):
        def peak(seconds):
            inputs = CLIP.replace("160x120", "320x240").replace("d=1", f"d={seconds}")
            clip = self.make("in.mkv", inputs, "-preset ultrafast -c:a pcm_s32le -ac 8")
            command = [PIPELINES / "blur.sh", clip, self.work / "out.mkv"]
            child = self.start(*command, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            self.assertEqual(status, 0)
            return usage.ru_maxrss / 1024

        # The longer clip has 170 MiB of frames and 80 of sound.
        self.assertLess(peak(60) - peak(6), 15)
