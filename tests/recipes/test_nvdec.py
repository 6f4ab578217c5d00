# SPDX-License-Identifier: MIT
"""nvdec.sh itself, on a GPU."""

import test_filters
from support import PIPELINES

NEEDS = ["nvh264dec", "rawvideoparse"]


class Nvdec(test_filters.DecoderInThePipeline):
    command = [PIPELINES / "nvdec.sh"]
