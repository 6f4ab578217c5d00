# SPDX-License-Identifier: MIT
"""Convolutions, Gaussian filters and color maps for NumPy, CuPy and PyTorch.

Each function gives the kind of array that it gets, on the same device. Work on a
GPU is queued on the caller's current stream.
"""

from ._color import luminance, opponency, rgby
from ._gaussian import gaussian_filter
from ._matlab import conv2
from ._signal import convolve2d, correlate2d

__all__ = [
    "conv2",
    "convolve2d",
    "correlate2d",
    "gaussian_filter",
    "luminance",
    "opponency",
    "rgby",
]
