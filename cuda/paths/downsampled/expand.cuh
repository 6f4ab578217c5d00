/* SPDX-License-Identifier: MIT */

/* Interpolates the downsampled grids back to a plane. A thread walks down a
 * column of four samples, and interpolates along each row of a grid only
 * once. */
#pragma once

#include "cuda/common/vectors.cuh"
#include "cuda/paths/downsampled/samples.cuh"

/* Holds the three latest rows of a grid, interpolated at one column of the
 * output, with that channel's gain and bias applied. */
class Interpolator {
public:
  Interpolator () = default;

  /* It starts at row `top` of the grid. */
  __device__ Interpolator (
      const ConvDownsampledChannel &channel, int sample, int top)
  {
    const ConvDownsampledGrid &grid = channel.filtered;
    const int cell = 1 << channel.shift;
    const int x = divide_down (sample, channel.step);
    const ConvSplineWeights spline =
        conv_spline_weights ((float) (x & (cell - 1)), (float) cell);
    /* Left and right of the window any value will do. */
    const int column =
        min (max ((x >> channel.shift) - grid.cells.x, CONV_SPLINE_CELLS - 1),
            grid.cells.width - 1);

    next = grid.data + ((top - grid.cells.y) * grid.pitch + column);
    pitch = grid.pitch;
    bias = channel.bias;
#pragma unroll
    for (int i = 0; i < CONV_SPLINE_CELLS; i++)
      weights[i] = channel.gain * spline.of[i];
  }

  __device__ __forceinline__ void advance ()
  {
    rows[2] = rows[1];
    rows[1] = rows[0];
    rows[0] = bias;
#pragma unroll
    for (int i = 0; i < CONV_SPLINE_CELLS; i++)
      rows[0] = fmaf (weights[i], next[-i], rows[0]);
    next += pitch;
  }

  __device__ __forceinline__ float value (const ConvSplineWeights &down) const
  {
    return fmaf (
        down.of[0], rows[0], fmaf (down.of[1], rows[1], down.of[2] * rows[2]));
  }

private:
  const float *next;
  int pitch;
  float bias, weights[CONV_SPLINE_CELLS];
  float rows[CONV_SPLINE_CELLS] = {}; /* newest first */
};

/* Writes a thread's four samples of each row, as far as they lie in the
 * window. */
template <int BYTES>
class Target {
public:
  __device__ Target (const ConvDownsampledPlane &plane, int first)
      : plane (plane), first (first),
        begin (max (plane.frames.left / BYTES - first, 0)),
        end (min (plane.frames.right / BYTES - first, 4))
  {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      source_gains[i] = find_channel (plane, first + i).source_gain;
      has_source |= source_gains[i] != 0;
    }
  }

  __device__ bool is_empty () const
  {
    return begin >= end;
  }

  __device__ __forceinline__ void write (int y, float (&values)[4]) const
  {
    uint8_t *to = plane.frames.out + first * BYTES +
        (int64_t) y * plane.frames.out_stride;

    if (has_source)
      add_source (y, values);
    store (to, pack<false> (values));
    if (UNLIKELY (plane.to_residual))
      store (to + plane.to_residual, pack<true> (values));
  }

private:
  __device__ bool holds (int i) const
  {
    return i >= begin && i < end;
  }

  __device__ __forceinline__ void add_source (int y, float (&values)[4]) const
  {
    const auto *from = reinterpret_cast<const Sample<BYTES> *> (
        plane.frames.in + first * BYTES + (int64_t) y * plane.frames.in_stride);
    const Group<BYTES> source = end - begin == 4
        ? *reinterpret_cast<const Group<BYTES> *> (from)
        : join_samples<BYTES> ([&] (int i) { return holds (i) ? from[i] : 0; });

#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float code =
          tiny_code (plane.coding, source, i) * FACTOR_SCALE * PRODUCT_UNSCALE;

      values[i] = fmaf (source_gains[i], code, values[i]);
    }
  }

  template <bool RESIDUALS>
  __device__ __forceinline__ Group<BYTES> pack (const float (&values)[4]) const
  {
    const auto max = (float) plane.coding.max;
    auto value = [&] (int i) { return values[i]; };
    auto pair = [&] (int i) {
      return RESIDUALS
          ? residuals_to_pair (values[i], values[i + 1], max)
          : round_to_pair (values[i], values[i + 1], max) << plane.coding.shift;
    };

    if constexpr (BYTES == 1)
      return { RESIDUALS ? residuals_to_word (0, value)
                         : round_to_word (0, value) };
    else
      return { pair (0), pair (2) };
  }

  __device__ __forceinline__ void store (
      uint8_t *to, const Group<BYTES> &group) const
  {
    __builtin_assume (__isGlobal (to));
    if (UNLIKELY (end - begin < 4))
      write_part (to, { group.words[0], group.words[BYTES - 1] }, begin * BYTES,
          end * BYTES);
    else
      *reinterpret_cast<Group<BYTES> *> (to) = group;
  }

  const ConvDownsampledPlane &plane;
  const int first, begin, end;
  float source_gains[4];
  bool has_source = false;
};

template <int BYTES>
__device__ __forceinline__ void
expand_tile (const ConvDownsampledPlane &plane)
{
  const int first = (plane.frames.left / BYTES & -CONV_EXPAND_SAMPLES) +
      (int) blockIdx.x * CONV_EXPAND_SAMPLES + 4 * (int) threadIdx.x;
  const int top = plane.frames.top + (int) blockIdx.y * CONV_EXPAND_ROWS;
  const int bottom = min (top + CONV_EXPAND_ROWS, plane.frames.bottom);
  const int cell = 1 << plane.row_shift;
  const Target<BYTES> target (plane, first);
  Interpolator samples[4];

  if (target.is_empty () || top >= bottom)
    return;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    samples[i] = Interpolator (find_channel (plane, first + i), first + i,
        (top >> plane.row_shift) - (CONV_SPLINE_CELLS - 1));
    samples[i].advance ();
    samples[i].advance ();
  }
#pragma unroll 1
  for (int y = top; y < bottom;) {
    const int end = min ((y | (cell - 1)) + 1, bottom);
    auto phase = (float) (y & (cell - 1));

#pragma unroll
    for (Interpolator &sample : samples)
      sample.advance ();
#pragma unroll 1
    for (; y < end; y++, phase++) {
      const ConvSplineWeights down = conv_spline_weights (phase, (float) cell);
      float values[4] = { samples[0].value (down), samples[1].value (down),
        samples[2].value (down), samples[3].value (down) };

      target.write (y, values);
    }
  }
}
