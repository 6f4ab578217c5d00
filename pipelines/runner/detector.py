# SPDX-License-Identifier: MIT
"""Finds faces with YuNet, at any size and lying any way."""

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

import cv2
import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from . import color, models
from .element import Box

Pixels = NDArray[np.uint8]
Found = NDArray[np.float32]  # YuNet's rows, best first: a box, landmarks and a score
Corners = NDArray[np.float64]  # a row of left, top, right and bottom for each face

# YuNet finds faces of about 10 to 400 pixels, so larger ones need a smaller picture.
LARGEST_FACE = 400
REDUCTION = 3
# It sees large faces in anything out of focus, so those are left to the next reduction.
LARGE_FACE = 200
# Tiles bound the memory. A face that no overlap holds is whole in the next reduction.
TILE = 2048
OVERLAP = 128
# It misses many faces that lie on their side, so the picture is also searched turned.
# In a video there is time for that only with a copy of this size.
TURNED_SIDE = 640
# Below this width patterns score like faces, so doubtful finds get a second look.
SMALL_FACE = 20
MAX_SECOND_LOOKS = 24  # in a tile, which bounds the time
CROP = 96
MAX_CANDIDATES = 100_000  # a face gives several, and a crowd exceeds OpenCV's default


def shrink(pixels: Pixels, factor: float) -> Pixels:
    size = [max(round(side / factor), 1) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def tile_starts(length: int) -> range:
    return range(0, max(length - OVERLAP, 1), TILE - OVERLAP)


def in_tiles(pixels: Pixels, detect: Callable[[Pixels], Found]) -> Iterator[Corners]:
    """In shares of the picture's width and height."""
    height, width = pixels.shape[:2]
    for y, x in itertools.product(tile_starts(height), tile_starts(width)):
        found = detect(np.ascontiguousarray(pixels[y : y + TILE, x : x + TILE]))
        start = found[:, :2] + (x, y)
        yield np.hstack([start, start + found[:, 2:4]]) / ([width, height] * 2)


def at_all_sizes(
    pixels: Pixels, detect: Callable[[Pixels], Found]
) -> Iterator[Corners]:
    while max(pixels.shape[:2]) > LARGEST_FACE:
        for faces in in_tiles(pixels, detect):
            yield faces[(faces[:, 2] - faces[:, 0]) * pixels.shape[1] < LARGE_FACE]
        pixels = shrink(pixels, REDUCTION)
    yield from in_tiles(pixels, detect)


def without_repeats(faces: Corners) -> Iterator[Corners]:
    """Several finds of a face become one box around them all, so none of it shows."""
    areas = (faces[:, 2:] - faces[:, :2]).prod(axis=1)
    order = np.argsort(-areas)
    while order.size:
        largest, rest = faces[order[0]], faces[order]
        sides = np.minimum(largest[2:], rest[:, 2:]) - np.maximum(
            largest[:2], rest[:, :2]
        )
        same = sides.clip(0).prod(axis=1) >= areas[order] / 2
        same[0] = True
        yield np.hstack([rest[same, :2].min(axis=0), rest[same, 2:].max(axis=0)])
        order = order[~same]


class Detector:
    def __init__(
        self, threshold: float, hold: float = 0, is_still: bool = False
    ) -> None:
        """Boxes are held for `hold` seconds, so turned searches can skip frames."""
        self.net = cv2.FaceDetectorYN.create(
            str(models.find(models.YUNET)), "", (TILE, TILE)
        )
        self.net.setTopK(MAX_CANDIDATES)
        self.is_still = is_still
        self.threshold = threshold
        self.turn_interval = min(hold / 4, 0.125)
        self.next_turn = 0.0  # the time from which frames are searched turned
        self.doubtful, self.sure = threshold**2, threshold**0.5

    def find(self, frame: VideoFrame, aspect: Fraction = Fraction(1)) -> list[Box]:
        """`aspect` is that of a pixel, since the model needs square ones."""
        width = max(round(frame.width * aspect), frame.width)
        height = max(round(frame.height / aspect), frame.height)
        pixels = color.to_array(frame, "bgr24", width, height)
        faces = list(at_all_sizes(pixels, self.likely_faces))
        if (time := frame.time or 0) >= self.next_turn:
            turned = np.concatenate(list(self.search_turned(pixels)))
            self.next_turn = time if turned.size else time + self.turn_interval
            faces.append(turned)
        boxes = []
        for face in without_repeats(
            np.concatenate(faces) * ([frame.width, frame.height] * 2)
        ):
            (left, top), (right, bottom) = np.floor(face[:2]), np.ceil(face[2:])
            boxes.append((int(left), int(top), int(right - left), int(bottom - top)))
        return boxes

    def search_turned(self, pixels: Pixels) -> Iterator[Corners]:
        # Such faces are rare, so it takes a higher score to believe in one.
        sure_faces = partial(self.detect, threshold=self.sure)
        if not self.is_still:
            pixels = shrink(pixels, max(max(pixels.shape[:2]) / TURNED_SIDE, 1))
        for turns in 1, 2, 3:
            for faces in at_all_sizes(np.rot90(pixels, turns), sure_faces):
                for _ in range(turns):
                    left, top, right, bottom = faces.T
                    faces = np.stack([1 - bottom, left, 1 - top, right], axis=1)
                yield faces

    def likely_faces(self, pixels: Pixels) -> Found:
        found = self.detect(pixels, self.doubtful)
        keep = found[:, -1] >= self.threshold
        unsure = np.flatnonzero((found[:, 2] < SMALL_FACE) & (found[:, -1] < self.sure))
        for index in unsure[:MAX_SECOND_LOOKS]:
            face = found[index]
            scores = (
                self.look_again(pixels, face, -24),
                self.look_again(pixels, face, 40),
            )
            keep[index] = np.mean(scores) >= self.sure
        return found[keep]

    def look_again(self, pixels: Pixels, face: Found, width: int) -> float:
        """The face's score when enlarged to that width. A negative one mirrors it."""
        scale = np.array([width, abs(width)]) / max(face[2], 1)
        shift = CROP / 2 - scale * (face[:2] + face[2:4] / 2)
        matrix = np.column_stack([np.diag(scale), shift])
        crop = cv2.warpAffine(pixels, matrix, (CROP, CROP), flags=cv2.INTER_CUBIC)
        found = self.detect(np.asarray(crop), self.doubtful)
        distances = abs(found[:, :2] + found[:, 2:4] / 2 - CROP / 2).max(axis=1)
        return float(found[distances < abs(width) / 2, -1].max(initial=0))

    def detect(self, pixels: Pixels, threshold: float) -> Found:
        self.net.setScoreThreshold(threshold)
        self.net.setInputSize(pixels.shape[1::-1])
        found = self.net.detect(pixels)[1]
        return np.empty((0, 15), np.float32) if found is None else np.asarray(found)
