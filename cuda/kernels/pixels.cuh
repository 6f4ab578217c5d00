/* SPDX-License-Identifier: MIT */

/* Pixels in registers, and rounding to them. */
#pragma once

#include <stdint.h>

/* Four pixels, as they lie in memory. */
template <int CHANNELS>
struct alignas (CHANNELS == 3 ? 4 : 4 * CHANNELS) Group {
  uint32_t words[CHANNELS];
};

/* Clamps two values and rounds them, ties to even, into the two low bytes. The
 * high ones are the low ones of `rest`. On sm_90 this is one instruction. */
__device__ __forceinline__ uint32_t
push_codes (float first, float second, uint32_t rest)
{
  uint32_t word = 0;

  asm ("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;"
      : "=r"(word)
      : "r"(__float2int_rn (second)), "r"(__float2int_rn (first)), "r"(rest));
  return word;
}

/* value (byte) gives the unrounded code for the bytes first..first+3. */
template <typename Value>
__device__ __forceinline__ uint32_t
round_to_word (int first, Value value)
{
  return push_codes (value (first), value (first + 1),
      push_codes (value (first + 2), value (first + 3), 0));
}

/* Within a float's last place or two, at a fraction of sqrtf's cost. */
__device__ __forceinline__ float
magnitude (float v, float w)
{
  float root = 0;

  asm ("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(fmaf (v, v, w * w)));
  return root;
}
