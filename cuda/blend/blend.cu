/* SPDX-License-Identifier: MIT */

/* Blends the filtered frame with the input, by the regions' weights, on every
 * card. A block takes one tile in all planes. Most tiles have one weight
 * throughout, and are copied or left as they are. The launch ends with the
 * slowest of the other tiles, so the code for their samples has no branch. */

#include "cuda/blend/planes.cuh"
#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/vectors.cuh"

namespace {

constexpr int VECTOR = CONV_BLEND_ALIGNMENT;
constexpr int PER_ROW = THREADS / HEIGHT; /* threads */

/* Copying needs many reads in flight. Turing cards have room for fewer. */
#if __CUDA_ARCH__ >= 800
constexpr int RESIDENT_BLOCKS = 6;
#else
constexpr int RESIDENT_BLOCKS = 4;
#endif

/* A thread's 16-byte vector of a row. If the tile's rows have more vectors than
 * threads, the threads go along them in several steps. */
class Vector {
public:
  __device__ Vector (const ConvBlendPlane &plane, ConvBox tile, int step)
      : plane (plane)
  {
    const int row = threadIdx.x / PER_ROW;
    const int byte = (step * PER_ROW + (int) threadIdx.x % PER_ROW) * VECTOR;

    x = (tile.left >> plane.unit.shift) * plane.unit.bytes + byte;
    y = (tile.top >> plane.y_shift) + row;
    exists = byte < row_bytes (plane) && row < HEIGHT >> plane.y_shift &&
        x + VECTOR > plane.left && x < plane.right && y >= plane.top &&
        y < plane.bottom;
  }

  static __device__ bool has_step (const ConvBlendPlane &plane, int step)
  {
    return step * PER_ROW * VECTOR < row_bytes (plane);
  }

  __device__ uint4 read_input () const
  {
    return __ldg (
        reinterpret_cast<const uint4 *> (plane.in + y * plane.in_stride + x));
  }

  __device__ uint4 read_output (int64_t offset) const
  {
    return *reinterpret_cast<const uint4 *> (output () + offset);
  }

  __device__ void write (uint4 bytes) const
  {
    if (UNLIKELY (x < plane.left || x + VECTOR > plane.right))
      write_part (output (), bytes, max (plane.left - x, 0),
          min (plane.right - x, VECTOR));
    else
      *reinterpret_cast<uint4 *> (output ()) = bytes;
  }

  const ConvBlendPlane &plane;
  int x, y;
  bool exists; /* in the tile and in the window */

private:
  static __device__ int row_bytes (const ConvBlendPlane &plane)
  {
    return (WIDTH >> plane.unit.shift) * plane.unit.bytes;
  }

  __device__ uint8_t *output () const
  {
    uint8_t *bytes = plane.out + y * plane.out_stride + x;

    __builtin_assume (__isGlobal (bytes));
    return bytes;
  }
};

/* Copies STEPS vectors of each plane, from step `first` on. All reads come
 * first, so that their latencies overlap. */
template <int PLANES, int STEPS>
__device__ __forceinline__ void
copy_vectors (const ConvBlend &blend, ConvBox tile, int first)
{
  auto vector = [&] (int i) {
    return Vector (blend.planes[i / STEPS], tile, first + i % STEPS);
  };
  uint4 bytes[PLANES * STEPS] = {};

#pragma unroll
  for (int i = 0; i < PLANES * STEPS; i++) {
    if (vector (i).exists)
      bytes[i] = vector (i).read_input ();
  }
#pragma unroll
  for (int i = 0; i < PLANES * STEPS; i++) {
    if (vector (i).exists)
      vector (i).write (bytes[i]);
  }
}

/* No plane has longer rows than the first. */
template <int PLANES, int STEPS>
__device__ __forceinline__ void
copy_planes (const ConvBlend &blend, ConvBox tile)
{
#pragma unroll 1
  for (int step = 0; Vector::has_step (blend.planes[0], step); step += STEPS)
    copy_vectors<PLANES, STEPS> (blend, tile, step);
}

__device__ __forceinline__ void
copy_tile (const ConvBlend &blend, ConvBox tile)
{
  if (blend.n_planes == 1)
    copy_planes<1, 4> (blend, tile);
  else if (blend.n_planes == 2)
    copy_planes<2, 1> (blend, tile);
  else
    copy_planes<3, 1> (blend, tile);
}

/* Blends four bytes of the input with the same four of the filtered frame and
 * of its rounding residuals. IS_SOFT says that the edge is feathered. */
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

__device__ __forceinline__ ConvBox
find_tile (const ConvBlendParams &params, int column, int row)
{
  return conv_blend_tile (&params.blend.weighting, params.left + column * WIDTH,
      params.top + row * HEIGHT, WIDTH, HEIGHT);
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (THREADS, RESIDENT_BLOCKS)
    blend_tiles (const __grid_constant__ ConvBlendParams params)
{
  wait_for_prior_kernel ();

  __shared__ Weights weights;
  const ConvBlend &blend = params.blend;
  const bool is_listed = (int) blockIdx.y < params.listed_rows;
  const int index = (int) (blockIdx.y * gridDim.x + blockIdx.x);

  if (is_listed && index >= params.n_listed)
    return;

  const ConvBox tile = is_listed
      ? find_tile (
            params, params.listed[index].column, params.listed[index].row)
      : find_tile (
            params, (int) blockIdx.x, (int) blockIdx.y - params.listed_rows);

  if (weights.survey (params.boxes, tile)) {
    if (!is_listed && (weights.bound == 0) == (bool) blend.weighting.is_outside)
      copy_tile (blend, tile);
    return;
  }
  if (!is_listed && params.n_listed > 0)
    return;
  weights.measure (params.boxes, tile);
#pragma unroll 1
  for (int i = 0; i < blend.n_planes; i++) {
    if (blend.weighting.feather > 0)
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
