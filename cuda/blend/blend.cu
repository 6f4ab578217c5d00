/* SPDX-License-Identifier: MIT */

/* Blends the filtered frame with the input, by the regions' weights, on every
 * card. A block takes one tile in all planes. Most tiles have one weight
 * throughout, and are copied or left as they are. The launch ends with the
 * slowest of the other tiles, so the code for their samples has no branch. */

#include "cuda/blend/planes.cuh"
#include "cuda/blend/tile.cuh"
#include "cuda/common/dependent_launch.cuh"

namespace {

/* Copying needs many reads in flight, but with more blocks registers spill.
 * Turing cards have room for fewer. */
#if __CUDA_ARCH__ >= 800
constexpr int RESIDENT_BLOCKS = 5;
#else
constexpr int RESIDENT_BLOCKS = 4;
#endif

/* Blends four bytes of the input with the same four of the filtered frame and
 * of its rounding residuals. IS_SOFT says that some weights lie between 0
 * and 1. */
template <int SAMPLE_BYTES, bool IS_SOFT>
__device__ __forceinline__ uint32_t
blend_bytes (const ConvCoding &coding, ConvBlendCursor &at, uint32_t in,
    uint32_t filtered, uint32_t residuals)
{
  constexpr int BITS = 8 * SAMPLE_BYTES;
  uint32_t result = 0;

#pragma unroll
  for (int bit = 0; bit < 32; bit += BITS) {
    auto sample = [&] (uint32_t bytes) {
      return (int) (bytes >> bit) & ((1 << BITS) - 1);
    };
    const float weight = conv_blend_advance (&at, SAMPLE_BYTES);
    const int between = conv_blend_words (
        &coding, weight, sample (in), sample (filtered), sample (residuals));
    const int touched = IS_SOFT && weight < 1 ? between : sample (filtered);

    result |= (uint32_t) (weight == 0 ? sample (in) : touched) << bit;
  }
  return result;
}

template <int SAMPLE_BYTES, bool IS_SOFT>
__device__ __forceinline__ void
blend_vector (const Weights &weights, ConvBox tile, const Vector &vector)
{
  const ConvCoding coding = vector.plane.coding;
  uint4 in = vector.read_input ();
  uint4 out = vector.read_output (0);
  uint4 residuals =
      IS_SOFT ? vector.read_output (vector.plane.to_residual) : out;
  ConvBlendCursor at = conv_blend_cursor (
      &vector.plane, tile, weights.of_pixels, PITCH, vector.x, vector.y);

#pragma unroll 1
  for (int i = 0; i < VECTOR; i += 4) {
    out = { out.y, out.z, out.w,
      blend_bytes<SAMPLE_BYTES, IS_SOFT> (
          coding, at, in.x, out.x, residuals.x) };
    in = { in.y, in.z, in.w, 0 };
    residuals = { residuals.y, residuals.z, residuals.w, 0 };
  }
  vector.write (out);
}

template <bool IS_SOFT>
__device__ __forceinline__ void
blend_plane (const Weights &weights, const ConvBlendPlane &plane, ConvBox tile)
{
#pragma unroll 1
  for (int step = 0; Vector::has_step (plane, step); step++) {
    const Vector vector (plane, tile, step);

    if (vector.exists && plane.coding.type == CONV_SAMPLE_U8)
      blend_vector<1, IS_SOFT> (weights, tile, vector);
    else if (vector.exists)
      blend_vector<2, IS_SOFT> (weights, tile, vector);
  }
}

} // namespace

/* No kernel writes the parts, so the weights need not wait for the filter. */
extern "C" __global__ void
__launch_bounds__ (THREADS, RESIDENT_BLOCKS)
    blend_tiles (const __grid_constant__ ConvBlendParams params)
{
  __shared__ Weights weights;
  const ConvBlend &blend = params.blend;
  const OrderedTile<1> own (params.order, blend.weighting);
  const ConvBox tile = own.box;

  if (!own.exists)
    return;
  if (weights.survey (params.parts, tile)) {
    wait_for_prior_kernel ();
    if (own.takes_even &&
        (weights.bound == 0) == (bool) blend.weighting.is_outside)
      copy_tile (blend, tile);
    return;
  }
  if (!own.takes_uneven)
    return;
  weights.weigh (params.parts, tile);
  wait_for_prior_kernel ();
#pragma unroll 1
  for (int i = 0; i < blend.n_planes; i++) {
    if (blend.planes[i].to_residual)
      blend_plane<true> (weights, blend.planes[i], tile);
    else
      blend_plane<false> (weights, blend.planes[i], tile);
  }
}

extern "C" __global__ void
__launch_bounds__ (THREADS, RESIDENT_BLOCKS)
    weigh_tiles (const __grid_constant__ ConvWeighParams params)
{
  wait_for_prior_kernel ();
  weigh_tile (params);
}
