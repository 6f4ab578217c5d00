/* SPDX-License-Identifier: MIT */

/* Fills the gray chroma that goes with a block's luma. */
#pragma once

#include "cuda/strip/patch.cuh"

/* `part` is in bytes and rows, and aligned to a Unit. Sixteen lanes take a row.
 */
template <typename Unit>
__device__ __forceinline__ void
fill_rows (uint8_t *rows, int stride, ConvRect part, Unit unit)
{
#pragma unroll 1
  for (int x = threadIdx.x % 16 * sizeof unit; x < part.width;
      x += 16 * sizeof unit) {
#pragma unroll 2
    for (int y = threadIdx.x / 16; y < part.height; y += blockDim.x / 16)
      *reinterpret_cast<Unit *> (
          step_over (rows + part.x + x, part.y + y, stride)) = unit;
  }
}

/* The luma's left and top are even. */
__device__ __forceinline__ void
fill_chroma (const ConvStripFill &fill, ConvRect luma)
{
  const ConvRect &window = fill.window;
  const int left = max (luma.x >> fill.x_shift, window.x);
  const int top = max (luma.y >> fill.y_shift, window.y);
  const ConvRect part = { left * fill.step, top,
    (min ((luma.x + luma.width) >> fill.x_shift, window.x + window.width) -
        left) *
        fill.step,
    min ((luma.y + luma.height) >> fill.y_shift, window.y + window.height) -
        top };

#pragma unroll 1
  for (int i = 0; i < fill.n_planes << (fill.planes[0].to_residual != 0); i++) {
    const bool is_residual = i >= fill.n_planes;
    const ConvStripTargetPlane &plane =
        fill.planes[is_residual ? i - fill.n_planes : i];
    uint8_t *rows = plane.rows + (is_residual ? plane.to_residual : 0);
    const uint32_t word = fill.words[is_residual];

    if ((part.x | part.width | plane.stride | (uintptr_t) rows) % 16 == 0)
      fill_rows (rows, plane.stride, part, uint4{ word, word, word, word });
    else if ((part.x | part.width) % 4 == 0)
      fill_rows (rows, plane.stride, part, word);
    else if (fill.step > 1)
      fill_rows (rows, plane.stride, part, (uint16_t) word);
    else
      fill_rows (rows, plane.stride, part, (uint8_t) word);
  }
}
