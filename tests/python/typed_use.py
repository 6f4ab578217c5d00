# SPDX-License-Identifier: MIT
"""What a type checker makes of the installed package. It is checked, not run."""

from typing import Any, assert_type

import cudaconv
import numpy as np
from numpy.typing import NDArray


class Tensor:
    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0


def use(picture: NDArray[np.uint8], tensor: Tensor) -> None:
    assert_type(cudaconv.convolve2d([[1, 2]], [[3]]), NDArray[Any])
    assert_type(cudaconv.luminance(picture), NDArray[Any])
    assert_type(cudaconv.gaussian_filter(tensor, (1, 2.5), axes=(-2, -1)), Tensor)
    assert_type(cudaconv.conv2([1, 2], [3], tensor, "same"), Tensor)
    assert_type(cudaconv.opponency(tensor), tuple[Tensor, Tensor])
    cudaconv.correlate2d(tensor, picture, "ful")  # type: ignore[arg-type]
