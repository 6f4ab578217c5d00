# SPDX-License-Identifier: MIT
"""Fixtures for the kinds of arrays. On a GPU, each test gets a stream of its own."""

import kinds
import pytest


def fixture_for(*chosen):
    params = [
        pytest.param(
            kind, id=kind.name, marks=[pytest.mark.cuda] * (kind in kinds.ON_GPU)
        )
        for kind in chosen
    ]

    @pytest.fixture(params=params)
    def fixture(request):
        if not request.param.is_available():
            pytest.skip(f"no {request.param.name}")
        with request.param.new_stream():
            yield request.param

    return fixture


kind = fixture_for(kinds.NUMPY, kinds.TORCH, *kinds.ON_GPU)
gpu_kind = fixture_for(*kinds.ON_GPU)
torch_kind = fixture_for(kinds.TORCH, kinds.TORCH_CUDA)
