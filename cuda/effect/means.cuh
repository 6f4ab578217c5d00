/* SPDX-License-Identifier: MIT */

/* The means of an effect's cells. The work is small, and lasts as long as one
 * warp waits for its reads, so a large cell is cut into many slices. */
#pragma once

#include <initializer_list>

#include "cuda/effect/params.h"

constexpr int LANES = 32;

/* Above these bits, a cell's sum counts the slices that have been added. */
constexpr int SUM_BITS = 44;

__device__ __forceinline__ ConvSlicedGrid
find_grid (const ConvMeansParams &params, int slice)
{
  const auto *grids = entries_of<ConvSlicedGrid> (params.effect.grids);
  int low = 0;

#pragma unroll 1
  for (int high = params.n_grids - 1; low < high;) {
    const int middle = (low + high + 1) / 2;

    if (grids[middle].first_slice <= slice)
      low = middle;
    else
      high = middle - 1;
  }
  return grids[low];
}

constexpr int VECTOR_BYTES = sizeof (uint4);

/* Of the samples that start at the bytes whose bits are set. */
template <int SAMPLE_BYTES>
__device__ __forceinline__ uint32_t
add_codes (uint32_t sum, uint4 vector, uint32_t bits, const ConvCoding &coding)
{
#pragma unroll
  for (const uint32_t word : { vector.x, vector.y, vector.z, vector.w }) {
    if constexpr (SAMPLE_BYTES == 1) {
      /* The product spreads four bits over four bytes. */
      sum = __dp4a (word, (bits & 15) * 0x00204081U & 0x01010101U, sum);
    } else {
      sum += (bits & 1) * (word >> coding.shift & coding.max) +
          (bits >> 2 & 1) * (word >> (16 + coding.shift) & coding.max);
    }
    bits >>= 4;
  }
  return sum;
}

/* Which bytes of a row start one channel's samples in a cell. */
class SampleBits {
public:
  __device__ SampleBits (const ConvEffectChannel &channel, ConvRect samples)
      : begin (samples.x * channel.step + channel.offset),
        end (begin + (samples.width - 1) * channel.step + 1),
        step (channel.step)
  {
#pragma unroll
    for (int times = 1; times < VECTOR_BYTES; times *= 2)
      every |= every << min (times * step, VECTOR_BYTES);
  }

  /* For the vector at byte x. */
  __device__ __forceinline__ uint32_t at (int x) const
  {
    const int first =
        x <= begin ? begin - x : step - 1 - (unsigned) (x - begin - 1) % step;

    return every << first & ((1U << min (end - x, VECTOR_BYTES)) - 1);
  }

  const int begin, end;

private:
  const int step;
  uint32_t every = 1; /* a bit for each step */
};

/* A lane's share of the codes in a rectangle of samples. No read has a branch
 * before it, so that their latencies overlap. */
template <int SAMPLE_BYTES>
__device__ __forceinline__ uint32_t
sum_codes (const ConvBlendPlane &plane, const ConvEffectChannel &channel,
    ConvRect samples)
{
  constexpr int IN_FLIGHT = 5;
  const SampleBits bits (channel, samples);
  const int left = bits.begin & -VECTOR_BYTES;
  const unsigned across = (bits.end - left + VECTOR_BYTES - 1) / VECTOR_BYTES;
  const unsigned count = across * samples.height;
  uint32_t sum = 0;

#pragma unroll 1
  for (unsigned first = threadIdx.x % LANES; first < count;
      first += IN_FLIGHT * LANES) {
    uint4 vectors[IN_FLIGHT];
    uint32_t own[IN_FLIGHT];

#pragma unroll
    for (int i = 0; i < IN_FLIGHT; i++) {
      const unsigned index = min (first + i * LANES, count - 1);
      const int x = left + (int) (index % across) * VECTOR_BYTES;

      vectors[i] = __ldg (reinterpret_cast<const uint4 *> (
          plane.in + (samples.y + index / across) * plane.in_stride + x));
      own[i] = first + i * LANES < count ? bits.at (x) : 0;
    }
#pragma unroll
    for (int i = 0; i < IN_FLIGHT; i++)
      sum = add_codes<SAMPLE_BYTES> (sum, vectors[i], own[i], plane.coding);
  }
  return sum;
}

/* Each lane gets the result. A slice is small enough for 32 bits. */
__device__ __forceinline__ uint32_t
sum_slice (const ConvPaint &paint, int index, ConvRect samples)
{
  const ConvEffectChannel &channel = paint.channels[index];
  const ConvBlendPlane &plane = paint.blend.planes[channel.plane];
  uint32_t sum = plane.coding.type == CONV_SAMPLE_U8
      ? sum_codes<1> (plane, channel, samples)
      : sum_codes<2> (plane, channel, samples);

#pragma unroll
  for (int distance = LANES / 2; distance > 0; distance /= 2)
    sum += __shfl_xor_sync (~0U, sum, distance);
  return sum;
}

/* Adds a slice's sum to the cell's. For the last one it returns true, with the
 * whole sum. */
__device__ __forceinline__ bool
join_slices (unsigned long long *shared, int slices, uint64_t &sum)
{
  const uint64_t own = sum + (1ULL << SUM_BITS);
  const uint64_t all = atomicAdd (shared, own) + own;

  if ((int) (all >> SUM_BITS) < slices)
    return false;
  *shared = 0;
  sum = all & ((1ULL << SUM_BITS) - 1);
  return true;
}

__device__ __forceinline__ void
find_mean (const ConvMeansParams &params, int slice, int channel)
{
  const ConvPaint &paint = params.effect.paint;
  const ConvSlicedGrid grid = find_grid (params, slice);
  const int cell = (unsigned) (slice - grid.first_slice) / grid.slices;
  const int row = (unsigned) cell / grid.cells.columns;
  const int column = cell - row * grid.cells.columns;
  const ConvCellAxis across = conv_grid_across (&paint, &grid.cells, channel);
  const ConvCellAxis down =
      conv_grid_down (&paint, &grid.cells, paint.channels[channel].plane);

  if (column >= across.cells || row >= down.cells ||
      conv_box_nearest (grid.cells.box, params.surroundings) > 0)
    return;

  const int left = conv_cell_edge (across, column);
  const int width = conv_cell_edge (across, column + 1) - left;
  const int top = conv_cell_edge (down, row);
  const ConvCellAxis rows = { top, conv_cell_edge (down, row + 1) - top,
    grid.slices };
  const int in_cell = slice - grid.first_slice - cell * grid.slices;
  const int begin = conv_cell_edge (rows, in_cell);
  uint64_t sum = sum_slice (paint, channel,
      { left, begin, width, conv_cell_edge (rows, in_cell + 1) - begin });

  if (threadIdx.x % LANES == 0 &&
      (grid.slices == 1 ||
          join_slices (params.sums +
                  (grid.first_sum + cell) * CONV_MAX_CHANNELS + channel,
              grid.slices, sum)))
    params.effect.means[conv_mean_index (&grid.cells, column, row, channel)] =
        conv_mean (sum, width * rows.length);
}
