# SPDX-License-Identifier: MIT
# Arrays are DLPack capsules. A window is (shape, border, anchor_y, anchor_x).

def new_context(device: int, stream: int, /) -> object: ...
def correlate(
    context: object,
    image: object,
    out: object,
    window: tuple[int, int, int, int],
    kernel: object,
    pair_sign: int,
    /,
) -> None: ...
def correlate_separable(
    context: object,
    image: object,
    out: object,
    window: tuple[int, int, int, int],
    column: object,
    row: object,
    /,
) -> None: ...
def luminance(context: object, rgb: object, gray: object, weights: int, /) -> None: ...
def opponency(
    context: object,
    rgb: object,
    rg: object,
    by: object,
    threshold: float,
    lo: float,
    hi: float,
    /,
) -> None: ...
