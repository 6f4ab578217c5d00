/* SPDX-License-Identifier: MIT */

/* The effects. One kernel finds the cells' means. Another writes
 * the frame in the blend's tiles, and copies most of them. It starts while the
 * first still runs, and a block waits only when it needs the means. */

#include "cuda/blend/tile.cuh"
#include "cuda/common/dependent_launch.cuh"
#include "cuda/effect/claimed.cuh"
#include "cuda/effect/means.cuh"
#include "cuda/effect/single.cuh"

namespace {

/* With more, each thread has too few registers to paint. */
constexpr int RESIDENT_BLOCKS = 4;

/* Of the pixels that are weighed at a time. */
constexpr int LINES = HEIGHT / CONV_PAINT_SHARERS;

template <ConvEffectKind KIND>
struct Shared {
  NearParts near;
  RowTable<KIND> rows;
  union {
    float weights[LINES * PITCH];
    ConvClaim claims[LINES * PITCH];
  };
};

/* In these two a barrier follows the copy of the tile, which they paint over.
 */
template <ConvEffectKind KIND, typename Word, bool IS_EVEN>
__device__ __forceinline__ void
paint_single (const ConvPaintParams &params, Shared<KIND> &shared, ConvBox tile)
{
  const int shape = max (shared.near.highest, 0);

  shared.rows.fill (params.effect, tile, shape);
  if constexpr (IS_EVEN)
    __syncthreads ();
  else
    shared.near.template measure<PlainEntries, LINES> (
        params.parts, tile, shared.weights);
  wait_for_prior_kernel ();
  each_column (params.effect.paint, tile, [&] (const SampleColumn &column) {
    shared.rows.template paint<Word, IS_EVEN> (
        params.effect, column, tile, shape, shared.weights);
  });
}

template <ConvEffectKind KIND, typename Word>
__device__ __forceinline__ void
paint_claimed (
    const ConvPaintParams &params, Shared<KIND> &shared, ConvBox rows)
{
  shared.near.template measure<OwnedEntries, LINES> (
      params.parts, rows, shared.claims);
  wait_for_prior_kernel ();
  each_column (params.effect.paint, rows, [&] (const SampleColumn &column) {
    if (params.effect.paint.channels[column.channel].x_shift)
      paint_claimed_column<KIND, Word, true> (
          params.effect, column, shared.claims, rows);
    else
      paint_claimed_column<KIND, Word, false> (
          params.effect, column, shared.claims, rows);
  });
}

template <ConvEffectKind KIND, typename Word>
__device__ __forceinline__ void
paint_share (const ConvPaintParams &params, Shared<KIND> &shared, ConvBox share,
    bool is_even)
{
  const bool has_one_shape =
      KIND == CONV_EFFECT_FILL || shared.near.has_one_shape ();

  if (is_even && has_one_shape) {
    paint_single<KIND, Word, true> (params, shared, share);
    return;
  }
#pragma unroll 1
  for (int top = share.top; top <= share.bottom; top += LINES) {
    const ConvBox rows = conv_blend_tile (
        &params.parts.weighting, share.left, top, WIDTH, LINES);

    if (has_one_shape)
      paint_single<KIND, Word, false> (params, shared, rows);
    else
      paint_claimed<KIND, Word> (params, shared, rows);
    __syncthreads ();
  }
}

template <ConvEffectKind KIND, typename Word>
__device__ __forceinline__ void
paint_tile (const ConvPaintParams &params)
{
  __shared__ Shared<KIND> shared;
  const ConvBlend &blend = params.effect.paint.blend;
  const OrderedTile<CONV_PAINT_SHARERS> tile (params.order, blend.weighting);

  if (!tile.exists)
    return;

  const bool is_even = shared.near.template survey<KIND != CONV_EFFECT_FILL> (
      params.parts, tile.box);
  const bool is_clear =
      is_even && (shared.near.bound == 0) == (bool) blend.weighting.is_outside;

  if (!(is_even ? tile.takes_even : tile.takes_uneven))
    return;
  if (is_clear || !is_even)
    copy_tile (blend, tile.share, tile.lines);
  if (!is_clear)
    paint_share<KIND, Word> (params, shared, tile.share, is_even);
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (CONV_MEANS_THREADS, RESIDENT_BLOCKS)
    find_means (const __grid_constant__ ConvMeansParams params)
{
  wait_for_prior_kernel ();
  release_next_kernel ();

  /* A pixel's channels go to the same block, and so share what it reads. */
  const unsigned channels = params.effect.paint.n_channels;
  const unsigned warp = blockIdx.x * CONV_MEANS_WARPS + threadIdx.x / LANES;

  if ((int) (warp / channels) < params.n_slices)
    find_mean (params, (int) (warp / channels), (int) (warp % channels));
}

/* The last row of blocks always waits, so that the launch ends after that of
 * the means. */
#define PAINT_KERNEL(name, kind, Word) \
  extern "C" __global__ void __launch_bounds__ (THREADS, RESIDENT_BLOCKS) \
      name (const __grid_constant__ ConvPaintParams params) \
  { \
    if (!params.follows_means || blockIdx.y == gridDim.y - 1) \
      wait_for_prior_kernel (); \
    paint_tile<kind, Word> (params); \
  }

PAINT_KERNEL (obscure_1, CONV_EFFECT_OBSCURE, uint8_t)
PAINT_KERNEL (obscure_2, CONV_EFFECT_OBSCURE, uint16_t)
PAINT_KERNEL (pixelate_1, CONV_EFFECT_PIXELATE, uint8_t)
PAINT_KERNEL (pixelate_2, CONV_EFFECT_PIXELATE, uint16_t)
PAINT_KERNEL (fill_1, CONV_EFFECT_FILL, uint8_t)
PAINT_KERNEL (fill_2, CONV_EFFECT_FILL, uint16_t)
