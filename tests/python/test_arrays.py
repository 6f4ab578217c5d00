# SPDX-License-Identifier: MIT
"""Layouts, mixed kinds of arrays, and PyTorch's special tensors."""

import cudaconv
import kinds
import numpy as np
import pytest
from samples import assert_same, noise
from scipy import ndimage, signal

VIEWS = {
    "every other column": lambda a: a[:, ::2],
    "every third row": lambda a: a[::3],
    "a crop": lambda a: a[1:-2, 3:-1],
    "unaligned rows": lambda a: a[1:],
    "transposed": lambda a: a.T,
    "one column": lambda a: a[:, 4:5],
}


def check_both(kind, data, image):
    """As the input, and as the kernel."""
    other = noise(np.random.default_rng(1), (40, 50))
    assert_same(
        kind.get(cudaconv.gaussian_filter(data, 1)), ndimage.gaussian_filter(image, 1)
    )
    result = kind.get(cudaconv.correlate2d(kind.put(other), data, "same"))
    assert_same(result, signal.correlate2d(other, image, "same"), image.size)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_strides(kind, view):
    image = noise(np.random.default_rng(0), (30, 41), "float32")
    data = kind.put(image)
    check_both(kind, view(data), view(image))
    assert_same(kind.get(data), image, scale=0)


def test_flipped_and_broadcast_views(kind):
    image = noise(np.random.default_rng(0), (30, 41))
    data = kind.put(image)
    check_both(kind, kind.module.flip(data, (0, 1)), image[::-1, ::-1])
    check_both(
        kind, kind.module.broadcast_to(data[0], (9, 41)), np.tile(image[0], (9, 1))
    )


def test_byte_order_alignment_and_read_only_memory():
    image = noise(np.random.default_rng(0), (30, 41))
    records = np.zeros(image.shape, [("tag", "u1"), ("value", "f8")])
    records["value"] = image
    shifted = np.frombuffer(b"\0" + image.tobytes(), offset=1).reshape(image.shape)
    frozen = np.frombuffer(image.tobytes()).reshape(image.shape)
    for data in [
        image.astype(image.dtype.newbyteorder()),
        records["value"],
        shifted,
        frozen,
    ]:
        check_both(kinds.NUMPY, data, image)
    codes = np.arange(600, dtype=">u2").reshape(20, 30)
    assert_same(
        cudaconv.convolve2d(codes, codes[:2]), signal.convolve2d(codes, codes[:2])
    )


def test_an_input_on_the_host_joins_its_kernel(kind):
    image, kernel = np.arange(20.0).reshape(4, 5).astype(">f8"), np.ones((2, 2))
    result = cudaconv.convolve2d(image, kind.put(kernel))
    assert_same(kind.get(result), signal.convolve2d(image, kernel))
    result = cudaconv.convolve2d(np.flipud(kernel[:1]), kind.put(kernel[:1]))
    assert_same(kind.get(result), np.array([[1.0, 2, 1]]))


def test_another_librarys_array_on_a_gpu_is_not_downloaded():
    class Foreign:
        def __dlpack_device__(self):
            return 2, 0

        def __array__(self, *arguments, **options):
            return np.ones((3, 3))

    with pytest.raises(TypeError, match="Foreign that is not on the CPU"):
        cudaconv.gaussian_filter(Foreign(), 1)


def test_a_tensor_that_needs_a_gradient_is_refused(torch_kind):
    torch, ones = torch_kind.module, np.ones((3, 3))
    plain, learnt = torch_kind.put(ones), torch_kind.put(ones).requires_grad_()
    for call in [
        lambda: cudaconv.gaussian_filter(learnt, 1),
        lambda: cudaconv.gaussian_filter(plain, 1, output=learnt),
        lambda: cudaconv.convolve2d(plain, learnt),
        lambda: cudaconv.conv2(learnt[0], [1], plain),
        lambda: cudaconv.rgby(learnt),
        lambda: cudaconv.gaussian_filter(plain, learnt[0, :2]),
        lambda: cudaconv.gaussian_filter(plain, 1, cval=learnt[0, 0]),
        lambda: cudaconv.convolve2d(plain, plain, fillvalue=learnt[0, 0]),
        lambda: cudaconv.rgby(plain, learnt[0, 0]),
    ]:
        with pytest.raises(RuntimeError, match="needs a gradient"):
            call()
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(RuntimeError, match="needs a gradient"):
        cudaconv.gaussian_filter(forward.make_dual(plain, plain), 1)
    with torch.no_grad():
        assert_same(torch_kind.get(cudaconv.gaussian_filter(learnt, 1)), ones)


def test_a_compiled_function_may_call_each_filter(torch_kind):
    def work(rgb):
        gray = cudaconv.luminance(rgb * 2) + cudaconv.opponency(rgb)[0]
        gray = cudaconv.conv2(cudaconv.gaussian_filter(gray, 1.1), [1, 2], "same")
        gray = cudaconv.correlate2d(cudaconv.convolve2d(gray, [[1, 2]]), [[1], [3]])
        return gray + cudaconv.rgby(rgb)[0, 0, 0]

    rgb = torch_kind.put(noise(np.random.default_rng(0), (20, 30, 3)))
    result = torch_kind.module.compile(work, backend="eager")(rgb)
    assert_same(torch_kind.get(result), torch_kind.get(work(rgb)), scale=0)


def test_tracing_is_refused(torch_kind):
    from torch.fx.experimental.proxy_tensor import make_fx

    def blur(image):
        return cudaconv.gaussian_filter(image, 1)

    image = torch_kind.put(np.ones((3, 3)))
    if hasattr(torch_kind.module.jit, "trace"):  # later releases have dropped it
        with pytest.raises(RuntimeError, match="cannot be traced"):
            torch_kind.module.jit.trace(blur, image)
    with pytest.raises(RuntimeError, match="cannot be traced"):
        make_fx(blur)(image)


def test_lazy_conjugates_and_negatives(torch_kind):
    image = noise(np.random.default_rng(0), (6, 7), "complex128")
    lazy = torch_kind.put(image).conj()
    check_both(torch_kind, lazy, image.conj())
    check_both(torch_kind, lazy.imag[:1, :1], -image.imag[:1, :1])


def test_tensors_that_are_not_supported(torch_kind):
    torch, tensor = torch_kind.module, torch_kind.put(np.ones((3, 3)))
    for odd in [
        tensor.half(),
        tensor.bfloat16(),
        tensor.to_sparse(),
        tensor.to("meta"),
    ]:
        with pytest.raises(TypeError, match="supported"):
            cudaconv.gaussian_filter(odd, 1)
    with pytest.raises(TypeError, match="same kind"):
        cudaconv.gaussian_filter(tensor, 1, output=np.ones((3, 3)))
    assert (
        cudaconv.gaussian_filter(tensor, 1, output=torch.float32).dtype == torch.float32
    )


@pytest.mark.cuda
def test_two_libraries_on_the_gpu_are_refused():
    if not all(kind.is_available() for kind in kinds.ON_GPU):
        pytest.skip("needs both")
    with pytest.raises(TypeError, match="cupy on GPU 0 and torch on GPU 0"):
        cudaconv.convolve2d(*(kind.put(np.ones((3, 3))) for kind in kinds.ON_GPU))
