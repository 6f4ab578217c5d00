/* SPDX-License-Identifier: MIT */

/* The general path's three stages, in float32. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/paths/general/params.h"

namespace {

constexpr int WARP = 32;
constexpr int WARPS = CONV_GENERAL_THREADS / WARP;

/* A thread sums this many neighbouring outputs, which share most inputs. */
constexpr int RUN = CONV_TILE_ALONG / WARPS;

/* Taps are taken a chunk at a time, so that any filter fits in shared memory.
 * Each row of a chunk is summed by itself, which keeps long sums precise. */
constexpr int CHUNK_ALONG = 64;
constexpr int CHUNK_ACROSS = 8;
constexpr int MOST_ROWS = CONV_TILE_ALONG + CHUNK_ALONG;

static_assert (MOST_ROWS <= CONV_GENERAL_THREADS, "a row each");
static_assert (CONV_TILE_ACROSS == WARP, "lanes lie across the taps");
static_assert (CONV_COPY_TILE_WIDTH == CONV_GENERAL_THREADS, "a column each");

/* A position or a size, along the taps' longer axis and across it. */
struct Pair {
  int along, across;
};

struct Shared {
  /* The odd pitch avoids bank conflicts along both rows and columns. */
  float samples[CONV_TILE_ACROSS + CHUNK_ACROSS - 1]
               [CONV_TILE_ALONG + CHUNK_ALONG + 1];
  float taps[CHUNK_ACROSS][CHUNK_ALONG];
  int rows[MOST_ROWS]; /* where the samples come from */
};

template <bool WIDE>
struct Axes {
  static __device__ Pair pair (int x, int y)
  {
    return WIDE ? Pair{ x, y } : Pair{ y, x };
  }
  static __device__ int x (Pair pair)
  {
    return WIDE ? pair.along : pair.across;
  }
  static __device__ int y (Pair pair)
  {
    return WIDE ? pair.across : pair.along;
  }
};

/* Visits up to N rows of a column, `stride` apart. All reads come before the
 * first write, so that their latencies overlap. */
template <int N, typename Read, typename Write>
__device__ void
move_column (int first, int stride, int end, Read read, Write write)
{
  float values[N];

#pragma unroll
  for (int i = 0; i < N; i++)
    values[i] = read (min (first + i * stride, end - 1));
#pragma unroll
  for (int i = 0; i < N; i++) {
    if (first + i * stride < end)
      write (first + i * stride, values[i]);
  }
}

/* Copies the `size` samples at (x, y) of the plane. */
template <bool WIDE>
__device__ void
stage_samples (Shared &shared, const ConvWorkPlane &in, const ConvPass &filter,
    int x, int y, Pair size)
{
  using A = Axes<WIDE>;
  constexpr int BATCH = WIDE ? 4 : 10; /* a tile's rows, with few taps */

  if (threadIdx.x < MOST_ROWS)
    shared.rows[threadIdx.x] =
        conv_work_row (&in, filter.border, y + (int) threadIdx.x);
  __syncthreads ();

  for (int i = threadIdx.x % WARP; i < A::x (size); i += WARP) {
    const int column = conv_work_column (&in, filter.border, x + i);
    auto read = [&] (int j) {
      const int row = shared.rows[j];

      return column == CONV_OUTSIDE || row == CONV_OUTSIDE
          ? filter.beyond
          : __ldg (&in.data[row * in.pitch + column]);
    };
    auto write = [&] (int j, float value) {
      shared.samples[A::pair (i, j).across][A::pair (i, j).along] = value;
    };

    for (int j = threadIdx.x / WARP; j < A::y (size); j += BATCH * WARPS)
      move_column<BATCH> (j, WARPS, A::y (size), read, write);
  }
}

template <bool WIDE>
__device__ void
stage_taps (
    Shared &shared, const ConvConvolveParams &params, Pair first, Pair size)
{
  using A = Axes<WIDE>;
  const float *taps = params.taps + params.pass.first_tap;

  for (int i = threadIdx.x; i < size.across * CHUNK_ALONG; i += blockDim.x) {
    const Pair at = { i % CHUNK_ALONG, i / CHUNK_ALONG };
    const Pair tap = { first.along + at.along, first.across + at.across };

    if (at.along < size.along) {
      shared.taps[at.across][at.along] =
          taps[A::y (tap) * params.pass.columns + A::x (tap)];
    }
  }
}

/* Slides a window of registers over `samples`: one load feeds RUN products. */
__device__ void
add_tap_row (
    float (&totals)[RUN], const float *samples, const float *taps, int n_taps)
{
  float sums[RUN] = {};
  float window[RUN];

#pragma unroll
  for (int i = 0; i < RUN - 1; i++)
    window[i] = samples[i];
  for (int first = 0; first < n_taps; first += RUN) {
#pragma unroll
    for (int k = 0; k < RUN; k++) {
      if (first + k >= n_taps)
        break;
      window[(k + RUN - 1) % RUN] = samples[first + k + RUN - 1];
#pragma unroll
      for (int i = 0; i < RUN; i++)
        sums[i] = fmaf (taps[first + k], window[(k + i) % RUN], sums[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < RUN; i++)
    totals[i] += sums[i];
}

/* Passes the sums through shared memory, so that a warp writes along a row. */
template <bool WIDE>
__device__ void
write_tile (Shared &shared, const ConvConvolveParams &params,
    const float (&totals)[RUN], int column, int row, Pair size)
{
  using A = Axes<WIDE>;
  const int lane = threadIdx.x % WARP;
  const int warp = threadIdx.x / WARP;

#pragma unroll
  for (int i = 0; i < RUN; i++)
    shared.samples[lane][warp * RUN + i] = totals[i];
  __syncthreads ();

  const ConvWorkPlane &out = params.out;

  for (int i = lane; i < A::x (size); i += WARP) {
    auto read = [&] (int j) {
      const Pair at = A::pair (i, j);

      return conv_pass_finish (&params.pass,
          shared.samples[at.across][at.along], &params.addend,
          out.window.x + column + i, out.window.y + row + j);
    };
    auto write = [&] (int j, float value) {
      out.data[(row + j) * out.pitch + column + i] = value;
    };

    move_column<(WIDE ? CONV_TILE_ACROSS : CONV_TILE_ALONG) / WARPS> (
        warp, WARPS, A::y (size), read, write);
  }
}

template <bool WIDE>
__device__ void
convolve_tile (const ConvConvolveParams &params)
{
  using A = Axes<WIDE>;
  __shared__ Shared shared;
  const ConvPass &filter = params.pass;
  const ConvRect &window = params.out.window;
  const Pair tile = { CONV_TILE_ALONG, CONV_TILE_ACROSS };
  const int column = blockIdx.x * A::x (tile);
  const int row = blockIdx.y * A::y (tile);
  const Pair size = A::pair (min (A::x (tile), window.width - column),
      min (A::y (tile), window.height - row));
  const Pair taps = A::pair (filter.columns, filter.rows);
  const int lane = threadIdx.x % WARP;
  const int warp = threadIdx.x / WARP;
  float totals[RUN] = {};

  for (int across = 0; across < taps.across; across += CHUNK_ACROSS) {
    for (int along = 0; along < taps.along; along += CHUNK_ALONG) {
      const Pair first = { along, across };
      const Pair chunk = { min (CHUNK_ALONG, taps.along - along),
        min (CHUNK_ACROSS, taps.across - across) };

      stage_taps<WIDE> (shared, params, first, chunk);
      stage_samples<WIDE> (shared, params.in, filter,
          window.x + column + filter.left + A::x (first),
          window.y + row + filter.top + A::y (first),
          { size.along + chunk.along - 1, size.across + chunk.across - 1 });
      __syncthreads ();
      for (int i = 0; i < chunk.across; i++) {
        add_tap_row (totals, &shared.samples[lane + i][warp * RUN],
            shared.taps[i], chunk.along);
      }
      __syncthreads ();
    }
  }
  write_tile<WIDE> (shared, params, totals, column, row, size);
}

/* Moves this thread's part of a window, by calling read (column, row) and
 * write (column, row, value). */
template <typename Read, typename Write>
__device__ void
move_window (const ConvRect &window, Read read, Write write)
{
  const int column = blockIdx.x * CONV_COPY_TILE_WIDTH + threadIdx.x;

  if (column >= window.width)
    return;
  move_column<CONV_COPY_TILE_HEIGHT> (
      blockIdx.y * CONV_COPY_TILE_HEIGHT, 1, window.height,
      [&] (int row) { return read (column, row); },
      [&] (int row, float value) { write (column, row, value); });
}

} // namespace

extern "C" __global__ void
general_load (const __grid_constant__ ConvLoadParams params)
{
  wait_for_prior_kernel ();

  const ConvWorkPlane &out = params.out;
  auto read = [&] (int column, int row) {
    return conv_load_value (
        &params.load, out.window.x + column, out.window.y + row);
  };
  auto write = [&] (int column, int row, float value) {
    out.data[row * out.pitch + column] = value;
  };

  move_window (out.window, read, write);
}

extern "C" __global__ void
general_convolve_wide (const __grid_constant__ ConvConvolveParams params)
{
  wait_for_prior_kernel ();
  convolve_tile<true> (params);
}

extern "C" __global__ void
general_convolve_tall (const __grid_constant__ ConvConvolveParams params)
{
  wait_for_prior_kernel ();
  convolve_tile<false> (params);
}

extern "C" __global__ void
general_store (const __grid_constant__ ConvStoreParams params)
{
  wait_for_prior_kernel ();

  const ConvRect &window = params.window;
  auto read = [&] (int column, int row) {
    return conv_store_value (&params.store, window.x + column, window.y + row);
  };
  auto write = [&] (int column, int row, float value) {
    conv_store_write (&params.store, window.x + column, window.y + row, value);
  };

  move_window (window, read, write);
}
