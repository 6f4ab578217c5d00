# SPDX-License-Identifier: MIT
"""Holding boxes backwards, and the summary, without a model."""

import contextlib
import io
import random
import unittest

from runner.lookahead import MAX_FRAMES, hold_backwards, overlap
from runner.report import Misses


def held(found, hold=0.5, rate=25):
    frames = ((index, index / rate, boxes) for index, boxes in enumerate(found))
    result = list(hold_backwards(frames, hold))
    assert [index for index, _ in result] == list(range(len(found)))
    return [boxes for _, boxes in result]


def contains(outer, inner):
    return all(
        outer[i] <= inner[i] and inner[i] + inner[i + 2] <= outer[i] + outer[i + 2]
        for i in (0, 1)
    )


class Lookahead(unittest.TestCase):
    def test_a_box_starts_half_a_second_early(self):
        box = 10, 20, 30, 40
        self.assertEqual(held([[]] * 20 + [[box]] * 3), [[]] * 8 + [[box]] * 15)
        self.assertEqual(held([[], [box]], hold=0), [[], [box]])

    def test_a_moving_face_is_covered_where_it_was(self):
        path = [(4 * i, 300 - 2 * i, 40, 40) for i in range(30)]
        result = held([[]] * 12 + [[box] for box in path[12:]])
        for box, boxes in zip(path, result, strict=True):
            self.assertTrue(len(boxes) == 1 and contains(boxes[0], box), (box, boxes))

    def test_random_misses_of_still_faces(self):
        draw = random.Random(1)
        faces = [(100 * i, 0, 50, 50) for i in range(5)]
        found = [[f for f in faces if draw.random() < 0.1] for _ in range(300)]
        for index, boxes in enumerate(held(found)):
            self.assertCountEqual(
                boxes, {f for later in found[index : index + 13] for f in later}
            )

    def test_a_neighbour_does_not_stand_in(self):
        old, new = (0, 0, 50, 50), (40, 0, 50, 50)
        self.assertLess(overlap(old, new), 0.3)
        self.assertEqual(held([[old], [old, new]])[0], [old, new])

    def test_frames_do_not_pile_up_if_time_stands_still(self):
        frames = iter([(None, 0.0, [])] * 1000)
        next(hold_backwards(frames, 0.5))
        self.assertEqual(len(list(frames)), 1000 - MAX_FRAMES - 1)


class Summary(unittest.TestCase):
    def test_stretches(self):
        misses = Misses("face")
        for index, found in enumerate([0, 0, 1, 1, 0, 1]):
            misses.add(20 * index, found)
        with contextlib.redirect_stderr(io.StringIO()) as said:
            misses.summarize()
        self.assertEqual(
            said.getvalue().partition(": ")[2].splitlines(),
            [
                "found a face in 3 of 6 frames, and no face in these:",
                "  0:00.00 to 0:20.00 (2 frames)",
                "  1:20.00 to 1:20.00 (1 frame)",
            ],
        )
