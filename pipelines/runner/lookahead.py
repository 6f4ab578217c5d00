# SPDX-License-Identifier: MIT
"""Holds boxes backwards: a face is there for a while before the detector is sure of it.

The element holds them forwards by itself.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from .element import Box

T = TypeVar("T")

SAME_FACE = 0.3  # of intersection over union, as in the element
MOTION_SECONDS = 0.2  # over which a new face's speed is taken
MAX_FRAMES = 240  # whatever their times say


@dataclass
class Sighting:
    box: Box
    time: float
    is_new: bool  # the frame before has no box for this face
    next: "Sighting | None" = None


@dataclass
class Waiting(Generic[T]):
    frame: T
    time: float
    sightings: list[Sighting]


def overlap(a: Box, b: Box) -> float:
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared) if shared else 0


def same_face(box: Box, sightings: list[Sighting]) -> Sighting | None:
    best = max(sightings, key=lambda other: overlap(box, other.box), default=None)
    return best if best and overlap(box, best.box) >= SAME_FACE else None


def traced_back(first: Sighting, time: float) -> Box:
    """The box, stretched to where it was at that time, by up to twice its size."""
    last = first
    while last.next and last.next.time <= first.time + MOTION_SECONDS:
        last = last.next
    if last.time <= first.time:
        return first.box
    start, size = np.array(first.box[:2]), np.array(first.box[2:])
    moved = np.array(last.box[:2]) + np.array(last.box[2:]) / 2 - (start + size / 2)
    shift = (moved * (time - first.time) / (last.time - first.time)).clip(
        -2 * size, 2 * size
    )
    x, y, width, height = np.hstack(
        [start + shift.clip(max=0), size + abs(shift)]
    ).round()
    return int(x), int(y), int(width), int(height)


def release(queue: deque[Waiting[T]], hold: float) -> tuple[T, list[Box]]:
    oldest = queue.popleft()
    boxes = [sighting.box for sighting in oldest.sightings]
    known = list(oldest.sightings)
    for later in queue:
        if later.time > oldest.time + hold:
            break
        new = [s for s in later.sightings if s.is_new and not same_face(s.box, known)]
        boxes += [traced_back(sighting, oldest.time) for sighting in new]
        known += new
    return oldest.frame, boxes


def hold_backwards(
    found: Iterable[tuple[T, float, list[Box]]], hold: float
) -> Iterator[tuple[T, list[Box]]]:
    """Takes frames with their times and boxes, and adds the boxes that come soon."""
    queue: deque[Waiting[T]] = deque()
    before: list[Sighting] = []
    for frame, time, boxes in found:
        sightings = []
        for box in boxes:
            earlier = same_face(box, before)
            sightings.append(Sighting(box, time, is_new=not earlier))
            if earlier:
                earlier.next = sightings[-1]
        before = sightings
        queue.append(Waiting(frame, time, sightings))
        while time - queue[0].time > hold + MOTION_SECONDS or len(queue) > MAX_FRAMES:
            yield release(queue, hold)
    while queue:
        yield release(queue, hold)
