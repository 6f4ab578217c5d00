# SPDX-License-Identifier: MIT
"""luminance, opponency and rgby against their formulas."""

import cudaconv
import numpy as np
import pytest
from samples import assert_same, noise


def reference(rgb, threshold=0.1, lo=0, hi=1):
    """The mean, RG and BY on the last axis."""
    total = rgb.astype(float).sum(-1)
    r, g, b = (rgb[..., i] / total * (hi - lo) for i in range(3))
    red, green, blue, yellow = np.clip(
        [
            r - (g + b) / 2,
            g - (r + b) / 2,
            b - (r + g) / 2,
            r + g - 2 * b - 2 * abs(r - g),
        ],
        lo,
        hi,
    )
    rg, by = np.where(total < 3 * threshold, lo, [red - green, blue - yellow])
    return np.stack([total / 3, rg, by], -1).astype(np.float32)


@pytest.mark.parametrize("shape", [(3,), (7, 3), (37, 531, 3), (2, 4, 9, 3), (0, 5, 3)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_noise(kind, shape, dtype):
    rgb = np.abs(noise(np.random.default_rng(0), shape, dtype))
    data = kind.put(rgb)
    ntsc = np.asarray(rgb @ [0.298936, 0.587043, 0.114021], np.float32)
    assert_same(kind.get(cudaconv.rgby(data)), reference(rgb))
    assert_same(kind.get(cudaconv.luminance(data)), reference(rgb)[..., 0])
    assert_same(kind.get(cudaconv.luminance(data, "ntsc")), ntsc)
    maps = [kind.get(array) for array in cudaconv.opponency(data, 0.25, lo=0.5, hi=4)]
    assert_same(np.stack(maps, -1), reference(rgb, 0.25, 0.5, 4)[..., 1:], 4)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_codes_are_scaled(kind, dtype):
    white = np.iinfo(dtype).max
    codes = np.array(
        [[white, 0, 0], [white, white, 0], [white // 5, 0, 0], [0, 0, 0]], dtype
    )
    expected = [[1 / 3, 1, 0], [2 / 3, 0, -1], [1 / 15, 0, 0], [0, 0, 0]]
    assert_same(
        kind.get(cudaconv.rgby(kind.put(codes))), np.array(expected, np.float32)
    )


def test_channels_first(kind):
    rgb = np.abs(noise(np.random.default_rng(0), (2, 5, 6, 3), "float32"))
    result = cudaconv.rgby(kind.put(np.moveaxis(rgb, -1, 1)), 0.4, channel_axis=1)
    assert_same(kind.get(result), np.moveaxis(reference(rgb, 0.4), -1, 1))


def test_refusals_name_their_cause():
    with pytest.raises(ValueError, match="leave out alpha"):
        cudaconv.luminance(np.ones((5, 5, 4)))
    with pytest.raises(TypeError, match="int32 is not supported"):
        cudaconv.rgby(np.ones((5, 3), np.int32))
    with pytest.raises(ValueError, match="hi is 0"):
        cudaconv.opponency(np.ones((5, 3)), lo=1, hi=0)
    with pytest.raises(ValueError, match="weights is 'luma'"):
        cudaconv.luminance(np.ones((5, 3)), "luma")
