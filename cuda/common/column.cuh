/* SPDX-License-Identifier: MIT */

/* Reads the same four samples of many rows into registers, with the border
 * filled in. */
#pragma once

#include "cuda/common/pixels.cuh"
#include "cuda/common/plane_params.h"

/* IS_PIXEL says that the four samples are one pixel, so they lie either all
 * inside the frame or all in the zero border. */
template <int BYTES, bool IS_PIXEL = false>
class Column {
public:
  /* place (i) gives the index of sample i in the row, or CONV_OUTSIDE. */
  template <typename Place>
  __device__ Column (
      const ConvPlaneFrames &frames, Group<BYTES> zero, Place place)
      : frames (frames), zero (zero)
  {
#pragma unroll
    for (int i = 0; i < 4; i++)
      places[i] = place (i);
  }

  /* Rows may be CONV_OUTSIDE. */
  template <int ROWS>
  __device__ __forceinline__ void read (
      const int *rows, Group<BYTES> (&groups)[ROWS]) const
  {
    if (is_one_load ()) {
#pragma unroll
      for (int i = 0; i < ROWS; i++) {
        groups[i] = zero;
        if (rows[i] != CONV_OUTSIDE)
          groups[i] = *reinterpret_cast<const Group<BYTES> *> (
              find (rows[i], places[0]));
      }
    } else {
#pragma unroll
      for (int i = 0; i < ROWS; i++)
        groups[i] = IS_PIXEL ? zero : gather (rows[i]);
    }
  }

private:
  __device__ bool is_one_load () const
  {
    return (places[0] & 3) == 0 && places[1] == places[0] + 1 &&
        places[2] == places[0] + 2 && places[3] == places[0] + 3;
  }

  __device__ __forceinline__ const Sample<BYTES> *find (
      int row, int place) const
  {
    return reinterpret_cast<const Sample<BYTES> *> (
        frames.in + place * BYTES + (int64_t) row * frames.in_stride);
  }

  /* A sample of the zero border is loaded too, from inside the frame, and then
   * masked. With a branch before each load, the loads would wait for each
   * other. */
  __device__ __forceinline__ Group<BYTES> gather (int row) const
  {
    return join_samples<BYTES> ([&] (int i) {
      const uint32_t sample = __ldg (find (max (row, 0), max (places[i], 0)));
      const uint32_t outside = (row | places[i]) >> 31;

      return (sample & ~outside) | (pick_sample (zero, i) & outside);
    });
  }

  const ConvPlaneFrames &frames;
  const Group<BYTES> zero;
  int places[4];
};
