/* SPDX-License-Identifier: MIT */

/* The effects, on every card. One kernel finds the cells' means. Another writes
 * the frame in the blend's tiles, and copies most of them. */

#include "cuda/blend/tile.cuh"
#include "cuda/common/dependent_launch.cuh"
#include "cuda/effect/means.cuh"
#include "cuda/effect/paint.cuh"

namespace {

/* A whole tile of claims would leave room for too few blocks that copy. */
constexpr int CLAIMED_ROWS = HEIGHT / 2;

using Claims = TileWeights<OwnedEntries, CLAIMED_ROWS>;

template <ConvEffectKind KIND>
__device__ __forceinline__ void
paint_claimed (const ConvPaintParams &params, Claims &claims, ConvBox tile)
{
#pragma unroll 1
  for (int top = tile.top; top <= tile.bottom; top += CLAIMED_ROWS) {
    const ConvBox rows = conv_blend_tile (
        &params.parts.weighting, tile.left, top, WIDTH, CLAIMED_ROWS);

    claims.measure (params.parts, rows);
    each_column (params.effect.paint, rows, [&] (const SampleColumn &column) {
      blend_column<KIND> (params.effect, column, claims.of_pixels, rows);
    });
    __syncthreads ();
  }
}

/* Copying a tile that is then painted needs a barrier between the two, which
 * measuring has. */
template <ConvEffectKind KIND>
__device__ __forceinline__ void
paint_tile (const ConvPaintParams &params)
{
  __shared__ Claims claims;
  const ConvBlend &blend = params.effect.paint.blend;
  const OrderedTile tile (params.order, blend.weighting);

  if (!tile.exists)
    return;

  const bool is_even = claims.survey (params.parts, tile.box);
  const bool is_clear =
      is_even && (claims.bound == 0) == (bool) blend.weighting.is_outside;

  if (!(is_even ? tile.takes_even : tile.takes_uneven))
    return;
  if (is_clear || !is_even)
    copy_tile (blend, tile.box);
  if (is_clear)
    return;
  if (is_even && claims.owner == claims.highest)
    each_column (
        params.effect.paint, tile.box, [&] (const SampleColumn &column) {
          cover_column<KIND> (params.effect, column, max (claims.owner, 0));
        });
  else
    paint_claimed<KIND> (params, claims, tile.box);
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (CONV_MEANS_THREADS)
    find_means (const __grid_constant__ ConvMeansParams params)
{
  wait_for_prior_kernel ();

  /* A pixel's channels go to the same block, and so share what it reads. */
  const unsigned channels = params.effect.paint.n_channels;
  const unsigned warp = blockIdx.x * CONV_MEANS_WARPS + threadIdx.x / LANES;

  if ((int) (warp / channels) < params.n_slices)
    find_mean (params, (int) (warp / channels), (int) (warp % channels));
}

#define PAINT_KERNEL(name, kind) \
  extern "C" __global__ void __launch_bounds__ (THREADS, RESIDENT_BLOCKS) \
      name (const __grid_constant__ ConvPaintParams params) \
  { \
    wait_for_prior_kernel (); \
    paint_tile<kind> (params); \
  }

PAINT_KERNEL (obscure_tiles, CONV_EFFECT_OBSCURE)
PAINT_KERNEL (pixelate_tiles, CONV_EFFECT_PIXELATE)
PAINT_KERNEL (fill_tiles, CONV_EFFECT_FILL)
