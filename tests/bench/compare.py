#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs each comparison of docs/equivalents.md on a photograph.

It needs NumPy, SciPy, OpenCV, Octave, FFmpeg and gaussianblur, and finds the
plugin through GST_PLUGIN_PATH.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage, signal

# Lopsided, so that a wrong flip or anchor shows.
EVEN = np.array([[1, -2, 3, 0], [5, 9, -1, 2], [0, 4, 7, 1], [-3, 2, 1, 2]]) / 31
ODD = EVEN[:3, :3]
FFMPEG_TAPS = np.array([[1, -2, 3], [5, 9, -1], [0, 4, 2]])

OPENCV_BORDERS = {
    "mirror": cv2.BORDER_DEFAULT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "zero": cv2.BORDER_CONSTANT,
}
SCIPY_BORDERS = {"zero": "fill", "reflect": "symm", "wrap": "wrap"}
NDIMAGE_BORDERS = {"reflect": "reflect", "mirror": "mirror", "replicate": "nearest"}


@dataclass
class Comparison:
    name: str
    theirs: np.ndarray
    properties: str
    limit: float = 0.99  # in codes
    span: tuple[int, int | None] = (0, None)  # the rows and columns to compare
    kernel: np.ndarray | None = None


def run(*command: str, given: bytes = b"") -> bytes:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, check=True
    ).stdout


def launch(pixels: np.ndarray, form: str, element: list[str]) -> np.ndarray:
    """Returns the bytes that the element makes of one frame."""
    height, width = pixels.shape[:2]
    layout = f"format={form} width={width} height={height}"
    with tempfile.NamedTemporaryFile() as source:
        pixels.tofile(source.name)
        reader = ["filesrc", f"location={source.name}", "!", "rawvideoparse"]
        line = [*reader, *layout.split(), "!", *element, "!", "fdsink"]
        return np.frombuffer(run("gst-launch-1.0", "-q", *line), np.uint8)


def ours(photo: np.ndarray, case: Comparison, backend: str) -> np.ndarray:
    element = ["cudaconvfilter", f"backend={backend}", *case.properties.split()]
    with tempfile.NamedTemporaryFile() as kernel:
        if case.kernel is not None:
            np.savetxt(kernel.name, case.kernel)
            element.append(f"kernel-location={kernel.name}")
        padded_rows = launch(photo, "gray8", element)
    height, width = case.theirs.shape
    return padded_rows.reshape(height, (width + 3) // 4 * 4)[:, :width]


def octave(photo: np.ndarray) -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        a, k, c = (Path(folder, name) for name in "akc")
        np.savetxt(a, photo)
        np.savetxt(k, EVEN)
        for shape in ("full", "same", "valid"):
            call = f"c = conv2(load('{a}'), load('{k}'), '{shape}');"
            run("octave-cli", "-q", "--eval", f"{call} save -ascii {c} c")
            properties = f"border=zero shape={shape}"
            yield Comparison(f"conv2 {shape}", np.loadtxt(c), properties, kernel=EVEN)
        call = f"c = conv2([.2 .1 .7], [.5 .4 .3 -.2], load('{a}'), 'same');"
        run("octave-cli", "-q", "--eval", f"{call} save -ascii {c} c")
        properties = "border=zero kernel-y=.2,.1,.7 kernel-x=.5,.4,.3,-.2"
        yield Comparison("conv2 u, v", np.loadtxt(c), properties)


def scipy(photo: np.ndarray) -> Iterator[Comparison]:
    exact = photo.astype(float)
    row = np.exp(-((np.arange(20) - 9.5) ** 2) / (2 * 3**2))
    gaussian = np.outer(row, row) / row.sum() ** 2
    full = signal.convolve2d(exact, gaussian)
    properties = "shape=full border=zero"
    yield Comparison(
        "convolve2d 20x20, named", full, f"{properties} kernel=gaussian:20:3"
    )
    yield Comparison("convolve2d 20x20, file", full, properties, kernel=gaussian)

    for border, boundary in SCIPY_BORDERS.items():
        for shape in ("full", "same", "valid"):
            anchors = "anchor-x=1 anchor-y=1" if shape == "same" else ""
            yield Comparison(
                f"convolve2d {shape} {boundary}",
                signal.convolve2d(exact, EVEN, shape, boundary),
                f"shape={shape} border={border} {anchors}",
                kernel=EVEN,
            )
    for border, mode in NDIMAGE_BORDERS.items():
        yield Comparison(
            f"gaussian_filter {mode}",
            ndimage.gaussian_filter(exact, 2.3, mode=mode),
            f"sigma=2.3 radius=9 border={border}",
        )


def opencv(photo: np.ndarray) -> Iterator[Comparison]:
    for border, kind in OPENCV_BORDERS.items():
        theirs = cv2.filter2D(photo, -1, EVEN, borderType=kind)
        properties = f"correlate=true border={border}"
        yield Comparison(f"filter2D {border}", theirs, properties, 1, kernel=EVEN)
    yield Comparison(
        "filter2D anchor, delta",
        cv2.filter2D(photo, -1, ODD, anchor=(2, 0), delta=51),
        "correlate=true border=mirror anchor-x=2 anchor-y=0 bias=0.2",
        1,
        kernel=ODD,
    )
    yield Comparison(
        "GaussianBlur 9x9",
        cv2.GaussianBlur(photo, (9, 9), 2, sigmaY=3),
        "sigma=2 sigma-y=3 radius=4 border=mirror",
        1,
    )
    for sigma in (1, 2, 5):
        theirs = cv2.GaussianBlur(photo, (0, 0), sigma)
        properties = f"sigma={sigma} border=mirror"
        yield Comparison(f"GaussianBlur sigma {sigma}", theirs, properties, 1)


def through_ffmpeg(photo: np.ndarray, graph: str) -> np.ndarray:
    raw = ["-f", "rawvideo", "-pix_fmt", "gray"]
    size = ["-s", f"{photo.shape[1]}x{photo.shape[0]}"]
    line = ["-v", "error", *raw, *size, "-i", "-", "-vf", graph, *raw, "-"]
    out = run("ffmpeg", *line, given=photo.tobytes())
    return np.frombuffer(out, np.uint8).reshape(photo.shape)


def ffmpeg(photo: np.ndarray) -> Iterator[Comparison]:
    taps = " ".join(str(tap) for tap in FFMPEG_TAPS.flat)
    theirs = through_ffmpeg(photo, f"convolution=0m='{taps}':0rdiv=0:0bias=51")
    for border, span in (("mirror", (0, -1)), ("reflect", (1, None))):
        properties = f"correlate=true normalize=true bias=0.2 border={border}"
        yield Comparison(
            f"convolution {border}", theirs, properties, 1, span, FFMPEG_TAPS
        )
    for steps, limit in ((1, 30), (6, 6)):
        theirs = through_ffmpeg(photo, f"gblur=sigma=3:steps={steps}")
        yield Comparison(f"gblur steps={steps}", theirs, "sigma=3", limit, (9, -9))


def gaussianblur(photo: np.ndarray) -> Iterator[Comparison]:
    ayuv = np.dstack([photo] * 4)
    for sigma in (1.2, 3, -2):
        radius = math.ceil(2.5 * abs(sigma))
        out = launch(ayuv, "ayuv", ["gaussianblur", f"sigma={sigma}"])
        properties = f"sigma={sigma} radius={radius}"
        if sigma < 0:
            offsets = np.arange(-radius, radius + 1)
            bell = np.exp(-(offsets**2) / (2 * sigma**2))
            taps = ",".join(str(tap) for tap in 2 * (offsets == 0) - bell / bell.sum())
            properties = f"kernel-x={taps} kernel-y={taps}"
        theirs = out.reshape(ayuv.shape)[:, :, 1]
        yield Comparison(
            f"gaussianblur sigma {sigma}", theirs, properties, 1, (radius, -radius)
        )


TOOLS: dict[str, Callable[[np.ndarray], Iterator[Comparison]]] = {
    tool.__name__: tool for tool in (octave, scipy, opencv, ffmpeg, gaussianblur)
}


def report(case: Comparison, result: np.ndarray) -> bool:
    errors = np.abs(np.clip(case.theirs.astype(float), 0, 255) - result)
    inside = errors[slice(*case.span), slice(*case.span)]
    holds = bool(inside.max() <= case.limit)
    print(
        f"{case.name:28} {inside.max():7.2f} {inside.mean():7.3f} {errors.max():9.2f}"
        f"{'' if holds else '  DIFFERS'}"
    )
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph")
    parser.add_argument("--backend", default="cpu", choices=("cpu", "cuda"))
    parser.add_argument("--tools", nargs="+", default=list(TOOLS), choices=TOOLS)
    arguments = parser.parse_args()

    photo = cv2.imread(arguments.photograph, cv2.IMREAD_GRAYSCALE)
    if photo is None:
        parser.error(f"cannot read a picture from {arguments.photograph}")
    # GStreamer pads rows to four bytes.
    photo = np.ascontiguousarray(photo[:, : photo.shape[1] // 4 * 4])

    print(f"{'difference in codes':28} {'worst':>7} {'mean':>7} {'anywhere':>9}")
    results = [
        report(case, ours(photo, case, arguments.backend))
        for tool in arguments.tools
        for case in TOOLS[tool](photo)
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
