/* SPDX-License-Identifier: MIT */

/* The blend, for every card. A block takes one tile in all planes. Most tiles
 * have one weight throughout, and are copied or left as they are. */

#include "cuda/kernels/blend_params.h"
#include "cuda/kernels/pieces.cuh"

namespace {

constexpr int THREADS = CONV_BLEND_THREADS;
constexpr int WIDTH = CONV_BLEND_TILE_WIDTH;
constexpr int HEIGHT = CONV_BLEND_TILE_HEIGHT;
constexpr int PITCH = WIDTH + 1;               /* rows do not meet in a bank */
constexpr int ROWS = WIDTH * HEIGHT / THREADS; /* of a thread's column */
constexpr int PIECE = CONV_BLEND_ALIGNMENT;

static_assert (WIDTH % CONV_BLEND_GRID == 0 && HEIGHT % CONV_BLEND_GRID == 0,
    "no sample spans two tiles");

struct Shared {
  int bound; /* no pixel of the tile is farther from a box */
  int n_near;
  ConvBox near[THREADS];
  int distances[HEIGHT * PITCH];
};

__device__ __forceinline__ ConvBox
box_at (const ConvBlendParams &params, int index)
{
  return (params.many_boxes ? params.many_boxes : params.few_boxes)[index];
}

/* Sets the bound. Returns whether any box is within the horizon. */
__device__ __forceinline__ bool
survey_boxes (Shared &shared, const ConvBlendParams &params, ConvBox tile)
{
  const int horizon = conv_blend_horizon (&params.blend.weighting);
  int nearest = horizon;
  int bound = horizon;

  for (int i = threadIdx.x; i < params.n_boxes; i += THREADS) {
    const ConvBox box = box_at (params, i);

    nearest = min (nearest, conv_box_nearest (box, tile));
    bound = min (bound, conv_box_farthest (box, tile));
  }
  if (threadIdx.x == 0)
    shared.bound = horizon;
  if (!__syncthreads_or (nearest < horizon))
    return false;
  if (bound < horizon)
    atomicMin (&shared.bound, bound);
  __syncthreads ();
  return true;
}

/* Among as many boxes as there are threads, from `first` on. */
__device__ __forceinline__ void
find_near (
    Shared &shared, const ConvBlendParams &params, ConvBox tile, int first)
{
  if (threadIdx.x == 0)
    shared.n_near = 0;
  __syncthreads ();
  if (first + (int) threadIdx.x < params.n_boxes) {
    const ConvBox box = box_at (params, first + (int) threadIdx.x);

    if (conv_box_nearest (box, tile) < shared.bound)
      shared.near[atomicAdd (&shared.n_near, 1)] = box;
  }
  __syncthreads ();
}

__device__ __forceinline__ void
measure_distances (Shared &shared, const ConvBlendParams &params, ConvBox tile)
{
  const int column = threadIdx.x % WIDTH;
  const int row = threadIdx.x / WIDTH * ROWS;
  const int x = tile.left + column;
  const int y = tile.top + row;
  int distances[ROWS];

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    distances[i] = shared.bound;
  for (int first = 0; first < params.n_boxes; first += THREADS) {
    find_near (shared, params, tile, first);
#pragma unroll 1
    for (int j = 0; j < shared.n_near; j++) {
      const ConvBox box = shared.near[j];
      const int across = conv_squared_gap (box.left, box.right, x, x);

#pragma unroll
      for (int i = 0; i < ROWS; i++)
        distances[i] = min (distances[i],
            across + conv_squared_gap (box.top, box.bottom, y + i, y + i));
    }
    __syncthreads ();
  }
#pragma unroll
  for (int i = 0; i < ROWS; i++)
    shared.distances[(row + i) * PITCH + column] = distances[i];
  __syncthreads ();
}

/* One of a tile's pieces in a plane. They are numbered row by row. */
class Piece {
public:
  __device__ Piece (const ConvBlendPlane &plane, ConvBox tile, unsigned index)
      : plane (plane)
  {
    const unsigned per_row = count_per_row (plane);

    x = (tile.left >> plane.unit_shift) * plane.unit_bytes +
        (int) (index % per_row) * PIECE;
    y = (tile.top >> plane.y_shift) + (int) (index / per_row);
  }

  static __device__ int count (const ConvBlendPlane &plane)
  {
    return count_per_row (plane) * (HEIGHT >> plane.y_shift);
  }

  __device__ bool is_in_window () const
  {
    return x + PIECE > plane.left && x < plane.right && y >= plane.top &&
        y < plane.bottom;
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
    if (UNLIKELY (x < plane.left || x + PIECE > plane.right))
      write_part (output (), bytes, max (plane.left - x, 0),
          min (plane.right - x, PIECE));
    else
      *reinterpret_cast<uint4 *> (output ()) = bytes;
  }

  const ConvBlendPlane &plane;
  int x, y;

private:
  static __device__ int count_per_row (const ConvBlendPlane &plane)
  {
    return (WIDTH / PIECE >> plane.unit_shift) * plane.unit_bytes;
  }

  __device__ uint8_t *output () const
  {
    uint8_t *bytes = plane.out + y * plane.out_stride + x;

    __builtin_assume (__isGlobal (bytes));
    return bytes;
  }
};

/* Calls visit (piece) for this thread's pieces in the window. */
template <typename Visit>
__device__ __forceinline__ void
each_piece (const ConvBlend &blend, ConvBox tile, Visit visit)
{
  /* A plane starts with the threads that the one before has left over. */
  int index = threadIdx.x;

#pragma unroll 1
  for (int i = 0; i < blend.n_planes; i++) {
    const int count = Piece::count (blend.planes[i]);

#pragma unroll 1
    for (; index < count; index += THREADS) {
      const Piece piece (blend.planes[i], tile, index);

      if (piece.is_in_window ())
        visit (piece);
    }
    index -= count;
  }
}

/* Four bytes of each. */
template <int SAMPLE_BYTES>
__device__ __forceinline__ uint32_t
blend_bytes (const ConvWeighting &weighting, const ConvBlendPlane &plane,
    ConvBlendCursor &at, uint32_t in, uint32_t filtered, uint32_t fractions)
{
  constexpr int BITS = 8 * SAMPLE_BYTES;
  uint32_t result = 0;

#pragma unroll
  for (int bit = 0; bit < 32; bit += BITS) {
    auto sample = [&] (uint32_t bytes) {
      return (int) (bytes >> bit) & ((1 << BITS) - 1);
    };
    const int distance =
        conv_blend_advance (&at, &plane, &weighting, SAMPLE_BYTES);
    const bool is_clear = distance == conv_blend_clear_distance (&weighting);
    uint32_t word = sample (is_clear ? in : filtered);

    if (!is_clear && distance != conv_blend_full_distance (&weighting))
      word = conv_blend_words (&weighting, &plane.coding, distance, sample (in),
          sample (filtered), sample (fractions));
    result |= word << bit;
  }
  return result;
}

template <int SAMPLE_BYTES>
__device__ __forceinline__ void
blend_piece (const Shared &shared, const ConvWeighting &weighting, ConvBox tile,
    const Piece &piece)
{
  const ConvBlendPlane &plane = piece.plane;
  uint4 in = piece.read_input ();
  uint4 out = piece.read_output (0);
  uint4 fractions = piece.read_output (plane.to_fraction);
  ConvBlendCursor at = conv_blend_cursor (
      &plane, tile, shared.distances, PITCH, piece.x, piece.y);

#pragma unroll 1
  for (int i = 0; i < PIECE; i += 4) {
    out = { out.y, out.z, out.w,
      blend_bytes<SAMPLE_BYTES> (
          weighting, plane, at, in.x, out.x, fractions.x) };
    in = { in.y, in.z, in.w, 0 };
    fractions = { fractions.y, fractions.z, fractions.w, 0 };
  }
  piece.write (out);
}

} // namespace

extern "C" __global__ void
__launch_bounds__ (THREADS, 4)
    blend_tiles (const __grid_constant__ ConvBlendParams params)
{
  __shared__ Shared shared;
  const ConvWeighting &weighting = params.blend.weighting;
  const ConvBox tile =
      conv_blend_tile (&weighting, params.left + (int) blockIdx.x * WIDTH,
          params.top + (int) blockIdx.y * HEIGHT, WIDTH, HEIGHT);

  if (!survey_boxes (shared, params, tile) || shared.bound == 0) {
    if (shared.bound == conv_blend_clear_distance (&weighting))
      each_piece (params.blend, tile,
          [] (const Piece &piece) { piece.write (piece.read_input ()); });
    return;
  }
  measure_distances (shared, params, tile);
  each_piece (params.blend, tile, [&] (const Piece &piece) {
    if (piece.plane.coding.type == CONV_SAMPLE_U8)
      blend_piece<1> (shared, weighting, tile, piece);
    else
      blend_piece<2> (shared, weighting, tile, piece);
  });
}
