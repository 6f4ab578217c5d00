# SPDX-License-Identifier: MIT
"""Makes inputs and judges outputs with the ffmpeg program, not the recipes' FFmpeg."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import cv2
import gi
import numpy as np
from runner.gst import Gst

PIPELINES = Path(__file__).resolve().parents[2] / "pipelines"
PHOTO = Path(__file__).resolve().parents[1] / "data" / "astronaut.jpg"
FACE = 178, 66, 92, 110  # in PHOTO
PATTERN = "-f lavfi -i testsrc2=s=160x120:r=25:d=1"
CLIP = f"{PATTERN} -f lavfi -i sine=d=1"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none"


def is_here(need):
    """A variable, a program, an element or a typelib."""
    if need.startswith("CUDACONV_"):
        return bool(os.getenv(need))
    typelib = gi.Repository.get_default().enumerate_versions(need)
    return bool(shutil.which(need) or Gst.ElementFactory.find(need) or typelib)


def run(*command, check=True, **options):
    result = subprocess.run(command, capture_output=True, timeout=200, **options)
    assert not check or result.returncode == 0, result.stderr.decode(errors="replace")
    return result


def ffmpeg(*words, **options):
    """Text is split into words, and a path is one word."""
    words = [[w] if isinstance(w, Path) else shlex.split(w) for w in words]
    return run("ffmpeg", "-v", "error", "-y", *sum(words, []), **options).stdout


def probe(path, *options):
    words = ["-show_streams", "-show_format", "-show_chapters", *options]
    return json.loads(run("ffprobe", "-of", "json", *words, path).stdout)


def streams(path, kind):
    return [s for s in probe(path)["streams"] if s["codec_type"] == kind]


def video(path):
    return streams(path, "video")[0]


def times(path):
    found = probe(path, "-select_streams", "V:0", "-show_frames")["frames"]
    return np.array([float(frame["best_effort_timestamp_time"]) for frame in found])


def frames(path, filters="null", layout="rgb24", before=""):
    """As a player shows them. PAM says the size, which a filter may have changed."""
    data = ffmpeg(
        f"{before} -i",
        path,
        f"-map 0:V:0 -vf {filters} -vsync passthrough -pix_fmt {layout}",
        "-c:v pam -f image2pipe -",
    )
    header = data[: data.index(b"ENDHDR\n") + 7]
    width, height, channels, largest = map(int, header.split()[2:9:2])
    sample = np.dtype(">u2" if largest > 255 else "u1")
    size = len(header) + width * height * channels * sample.itemsize
    rows = np.frombuffer(data, np.uint8).reshape(-1, size)[:, len(header) :].copy()
    return rows.view(sample).reshape(-1, height, width, channels).astype(np.float32)


def sound(path, track=0):
    return np.frombuffer(ffmpeg("-i", path, f"-map 0:a:{track} -f f32le -"), np.float32)


def difference(a, b, box=None):
    assert a.shape == b.shape, (a.shape, b.shape)
    if box:
        x, y, width, height = box
        a, b = (p[..., y : y + height, x : x + width, :] for p in (a, b))
    return np.abs(a - b).mean()


def detail_left(before, after, box):
    """Of the fine detail in the middle of the box, the share that is still there."""
    x, y, width, height = box
    u, v = (
        (gray - cv2.GaussianBlur(gray, (0, 0), width / 25))[
            height // 4 : height - height // 4, width // 4 : width - width // 4
        ]
        for gray in (
            p[y : y + height, x : x + width].mean(axis=2) for p in (before, after)
        )
    )
    return abs((u * v).sum() / (u * u).sum())


def wait_for(condition, child):
    deadline = time.monotonic() + 60
    while not condition():
        assert child.poll() is None, child.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Case(unittest.TestCase):
    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.said = ""

    def make(self, name, *words, **options):
        ffmpeg(*words, self.work / name, **options)
        return self.work / name

    def make_from(self, name, pictures, options="-crf 10 -pix_fmt yuv420p", rate=25):
        height, width, _ = pictures[0].shape
        source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {rate} -i -"
        return self.make(name, source, options, input=np.uint8(pictures).tobytes())

    def cook(self, recipe, source, name, *arguments, **options):
        result = run(
            PIPELINES / recipe, source, self.work / name, *arguments, **options
        )
        self.said = result.stderr.decode(errors="replace")
        self.assertNotIn("Traceback", self.said)
        return self.work / name

    def copy(self, source, name):
        """Through all but the filter."""
        return self.cook("blur.sh", source, name, "sigma=0")

    def refuse(self, cause, recipe, source, *arguments, name="out.mp4", **options):
        """An earlier output stays, and nothing else is left."""
        out = self.work / name
        out.write_text("old")
        before = set(self.work.iterdir())
        result = run(
            PIPELINES / recipe, source, out, *arguments, check=False, **options
        )
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stderr.decode(), cause)
        self.assertNotIn(b"Traceback", result.stderr)
        self.assertEqual(out.read_text(), "old")
        self.assertEqual(set(self.work.iterdir()), before)

    def start(self, *command, **options):
        options = {"stderr": subprocess.PIPE, "text": True, **options}
        child = self.enterContext(subprocess.Popen(command, **options))
        self.addCleanup(child.kill)
        return child

    def assert_same_picture(self, a, b, tolerance=3):
        self.assertLess(difference(frames(a), frames(b)), tolerance)

    def assert_same_times(self, a, b):
        np.testing.assert_allclose(times(b), times(a), atol=0.0011)
