# SPDX-License-Identifier: MIT
"""Marks the person in each frame, with MediaPipe's selfie segmentation."""

import math

import cv2
import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from . import color, models

Plane = NDArray[np.float32]

SIDE = 256  # of the model's input and output
# Where the picture stands still, the mask follows the model this slowly.
SETTLING_SECONDS = 0.5
# A patch that changes by less is noise, and by more is motion. White is 1.
NOISE, MOTION = 0.01, 0.05
PATCH = 9, 9
# The model's scores between these make the soft edge.
BACKGROUND, PERSON = 0.35, 0.75


def ramp(values: Plane, low: float, high: float) -> Plane:
    return ((values - low) / (high - low)).clip(0, 1)


class Segmenter:
    """The model's edge jitters with noise, so it is followed only where things move."""

    def __init__(self) -> None:
        self.net = cv2.dnn.readNet(str(models.find(models.SELFIE)))
        self.last: tuple[float, Plane, Plane] | None = None  # time, picture and scores

    def score(self, picture: Plane) -> Plane:
        self.net.setInput(cv2.dnn.blobFromImage(picture))
        return np.asarray(self.net.forward(), np.float32).reshape(SIDE, SIDE)

    def mask(self, frame: VideoFrame) -> NDArray[np.uint8]:
        """255 on the person."""
        codes = color.to_array(frame, "rgb24", SIDE, SIDE)
        picture: Plane = np.divide(codes, 255, dtype=np.float32)
        scores, time = self.score(picture), frame.time
        if self.last:
            then, seen, believed = self.last
            # Against a lagging picture, so that slow motion adds up and is noticed.
            change = np.abs(cv2.blur(picture - seen, (3, 3))).max(axis=2)
            motion = ramp(np.asarray(cv2.blur(change, PATCH)), NOISE, MOTION)
            share = motion.clip(min=1 - math.exp((then - time) / SETTLING_SECONDS))
            scores = believed + share * (scores - believed)
            picture = seen + share[..., None] * (picture - seen)
        self.last = time, picture, scores
        return (255 * ramp(scores, BACKGROUND, PERSON)).round().astype(np.uint8)
