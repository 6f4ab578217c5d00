/* SPDX-License-Identifier: MIT */

/* Matrices of up to 9x9 with taps in half precision, on the tensor cores.
 *
 * Applying one column of taps is a product with a banded (Toeplitz) matrix,
 * which turns 16 rows of input into 8 of output. The product's other axis may
 * hold any samples, so each lane keeps its own 16-byte vector from two rows.
 * For the next column of taps it only passes other registers. No data moves
 * between lanes, and channels stay interleaved. */

#include "cuda/common/dependent_launch.cuh"
#include "cuda/common/halves.cuh"
#include "cuda/common/tiled_square.cuh"
#include "cuda/paths/conv2d_mma_f16/params.h"

namespace {

constexpr int STEP = 8;         /* rows of output in one product */
constexpr int APART = STEP / 2; /* between the two rows of a lane */

/* A vector, and HALO bytes to either side, from two rows. Each register holds
 * the same byte of both rows, in half precision. */
template <int HALO>
struct TwoRows {
  uint32_t of[16 + 2 * HALO];

  __device__ __forceinline__ void read (
      const uint8_t *upper, const uint8_t *lower)
  {
    Group<4> vectors[2][3];

#pragma unroll
    for (int i = 0; i < 3; i++) {
      vectors[0][i] = reinterpret_cast<const Group<4> *> (upper)[i - 1];
      vectors[1][i] = reinterpret_cast<const Group<4> *> (lower)[i - 1];
    }
#pragma unroll
    for (int i = 0; i < 16 + 2 * HALO; i++) {
      const int byte = 16 - HALO + i;
      /* Two bytes share this shuffle. */
      const uint32_t two =
          __byte_perm (vectors[0][byte / 16].words[byte / 4 % 4],
              vectors[1][byte / 16].words[byte / 4 % 4],
              byte % 4 < 2 ? 0x5140 : 0x7362);

      of[i] = bytes_to_halves (two, byte % 2 * 2, byte % 2 * 2 + 1);
    }
  }
};

template <int CHANNELS, int RADIUS>
class Filter {
public:
  __device__ explicit Filter (const ConvTiledPlane &plane)
      : plane (plane), x (16 * (int) (threadIdx.x / 4)), lane (threadIdx.x % 4)
  {
#pragma unroll
    for (int i = 0; i < SIDE; i++) {
      const uint2 pairs = static_cast<const uint2 *> (
          plane.fragments)[32 * i + threadIdx.x % 32];

      taps[i] = Halves{ { pairs.x, pairs.y } };
    }
  }

  __device__ __forceinline__ void operator() (
      const uint8_t *corner, int left, int top) const
  {
    Input input;

    read_rows (input, corner, 0);
#pragma unroll
    for (int first = 0; first < ROWS; first += STEP) {
      Sums sums[PRODUCTS];

      start (sums);
      add_rows (sums, input, 0);
      read_rows (input, corner, first + STEP);
      add_rows (sums, input, 1);
#pragma unroll
      for (int i = 0; i < 2; i++) {
        const int row = first + i * APART + lane;

        finish_vector<CHANNELS> (plane, left + x, top + row,
            corner + ((row + RADIUS) * PITCH + x), [&] (int byte) {
              return sums[product_of (byte)][byte / PARTNER % 2 * 2 + i];
            });
      }
    }
  }

private:
  static constexpr int SIDE = 2 * RADIUS + 1;
  static constexpr int ROWS = CONV_MMA_F16_TILE_ROWS;

  /* A product takes two bytes of the vector that lie this far apart. That way
   * most operands are used again for other taps. */
  static constexpr int PARTNER = CHANNELS % 2 == 0 ? 1 : 8;
  static constexpr int PRODUCTS = 8;

  using Input = TwoRows<RADIUS * CHANNELS>;

  static constexpr __device__ int first_byte (int product)
  {
    return PARTNER == 1 ? 2 * product : product;
  }

  static constexpr __device__ int product_of (int byte)
  {
    return PARTNER == 1 ? byte / 2 : byte % 8;
  }

  /* Rows past the tile's last are only multiplied by zeros, so any row will do
   * for them. */
  __device__ __forceinline__ void read_rows (
      Input &input, const uint8_t *corner, int first) const
  {
    auto row = [&] (int offset) {
      const int last = ROWS + 2 * RADIUS - 1;
      const int index = offset + APART - 1 <= last ? offset + lane
                                                   : min (offset + lane, last);

      return corner + (index * PITCH + x);
    };

    input.read (row (first), row (first + APART));
  }

  __device__ __forceinline__ void start (Sums (&sums)[PRODUCTS]) const
  {
#pragma unroll
    for (int i = 0; i < 4 * PRODUCTS; i++)
      sums[i / 4][i % 4] =
          plane.start[(first_byte (i / 4) + i % 4 / 2 * PARTNER) % 4];
  }

  /* `half` is 0 for the upper eight rows of a step's input, and 1 for the rest.
   */
  __device__ __forceinline__ void add_rows (
      Sums (&sums)[PRODUCTS], const Input &input, int half) const
  {
#pragma unroll
    for (int i = 0; i < SIDE * PRODUCTS; i++) {
      const int byte = first_byte (i % PRODUCTS) + i / PRODUCTS * CHANNELS;

      multiply_add (sums[i % PRODUCTS],
          Halves{ { input.of[byte], input.of[byte + PARTNER] } },
          taps[i / PRODUCTS].pairs[half]);
    }
  }

  const ConvTiledPlane &plane;
  const int x, lane; /* the vector in the tile, the lane in its quad */
  Halves taps[SIDE];
};

} // namespace

#define INSTANCE(name, channels, radius) \
  extern "C" __global__ void __launch_bounds__ (THREADS) \
      name (const __grid_constant__ ConvTiledPlane plane) \
  { \
    wait_for_prior_kernel (); \
    walk_strip<channels, radius, CONV_MMA_F16_TILE_ROWS> ( \
        plane, Filter<channels, radius> (plane)); \
  }

INSTANCE (mma_f16_channels1_radius1, 1, 1)
INSTANCE (mma_f16_channels2_radius1, 2, 1)
INSTANCE (mma_f16_channels3_radius1, 3, 1)
INSTANCE (mma_f16_channels4_radius1, 4, 1)
INSTANCE (mma_f16_channels1_radius2, 1, 2)
INSTANCE (mma_f16_channels2_radius2, 2, 2)
INSTANCE (mma_f16_channels3_radius2, 3, 2)
INSTANCE (mma_f16_channels4_radius2, 4, 2)
INSTANCE (mma_f16_channels1_radius3, 1, 3)
INSTANCE (mma_f16_channels2_radius3, 2, 3)
INSTANCE (mma_f16_channels3_radius3, 3, 3)
INSTANCE (mma_f16_channels4_radius3, 4, 3)
INSTANCE (mma_f16_channels1_radius4, 1, 4)
INSTANCE (mma_f16_channels2_radius4, 2, 4)
INSTANCE (mma_f16_channels3_radius4, 3, 4)
INSTANCE (mma_f16_channels4_radius4, 4, 4)
