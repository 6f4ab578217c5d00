# SPDX-License-Identifier: MIT
"""Real clips. Beside each, NAME.faces.json lists the boxes of each frame."""

import json
import os
from pathlib import Path

import numpy as np
from support import Case, detail_left, frames

NEEDS = ["CUDACONV_MODELS", "CUDACONV_MEDIA"]
FEATHER = 4


def labelled_clips():
    labels = sorted(Path(os.environ["CUDACONV_MEDIA"]).glob("*.faces.json"))
    assert labels
    for path in labels:
        [clip] = set(path.parent.glob(path.name.replace("faces.json", "*"))) - {path}
        yield clip, json.loads(path.read_text())


def away_from(boxes, shape):
    """Further from each face than its size and the soft edge."""
    away = np.ones(shape, bool)
    for x, y, width, height in boxes:
        left, top = max(x - width - FEATHER, 0), max(y - height - FEATHER, 0)
        away[top : y + 2 * height + FEATHER, left : x + 2 * width + FEATHER] = False
    return away


class RealClips(Case):
    def test_no_face_is_sharp_in_any_frame(self):
        for clip, labels in labelled_clips():
            out = self.cook("faces.sh", clip, "out.mp4")
            self.assert_same_times(clip, out)
            for old, new, boxes in zip(frames(clip), frames(out), labels, strict=True):
                away = away_from(boxes, old.shape[:2])
                self.assertLess(np.abs(new - old)[away].mean(), 1.5)
                for box in boxes:
                    self.assertLess(detail_left(old, new, box), 0.1)

    def test_without_a_lossy_encoder_the_rest_is_unchanged(self):
        for clip, labels in labelled_clips():
            plain = frames(self.copy(clip, "plain.apng"))
            hidden = frames(self.cook("faces.sh", clip, "hidden.apng"))
            for old, new, boxes in zip(plain, hidden, labels, strict=True):
                self.assertEqual((old != new)[away_from(boxes, old.shape[:2])].sum(), 0)
