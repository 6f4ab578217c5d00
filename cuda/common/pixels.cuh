/* SPDX-License-Identifier: MIT */

/* Holds pixels in registers, and rounds floats to their codes. */
#pragma once

#include <type_traits>

#include "core/picture/sample.h"

/* Floats from 2^23 on are whole numbers. Adding this to a value rounds it, and
 * leaves the code in the float's lowest bits. */
constexpr float WHOLE = 0x1p23F;

/* Four pixels, as they lie in memory. */
template <int PIXEL_BYTES>
struct alignas (PIXEL_BYTES == 3 ? 4 : 4 * PIXEL_BYTES) Group {
  uint32_t words[PIXEL_BYTES];
};

template <int BYTES>
using Sample = std::conditional_t<BYTES == 1, uint8_t, uint16_t>;

/* Keeps a value in its register, by a shuffle that changes nothing. The
 * compiler would rather compute it anew in each step. */
template <typename T>
__device__ __forceinline__ T
pinned (T value, unsigned lanes = ~0U)
{
  return __shfl_xor_sync (lanes, value, 0);
}

/* __byte_perm, without its masking of the selector. */
__device__ __forceinline__ uint32_t
select_bytes (uint32_t low, uint32_t high, uint32_t selector)
{
  uint32_t word = 0;

  asm ("prmt.b32 %0, %1, %2, %3;"
      : "=r"(word)
      : "r"(low), "r"(high), "r"(selector));
  return word;
}

/* Packs four samples into a group. sample (i) gives the bits of sample i. */
template <int BYTES, typename Bits>
__device__ __forceinline__ Group<BYTES>
join_samples (Bits sample)
{
  Group<BYTES> group = {};

#pragma unroll
  for (int i = 0; i < 4; i++)
    group.words[i * BYTES / 4] |= (uint32_t) sample (i) << i * BYTES % 4 * 8;
  return group;
}

/* A byte's bits read as a float, which is its code times 2^-149. That takes one
 * byte permutation and no conversion. */
__device__ __forceinline__ float
code_as_subnormal (uint32_t word, int byte)
{
  return __uint_as_float (__byte_perm (word, 0, 0x4440 + byte));
}

__device__ __forceinline__ float
reciprocal (float value)
{
  float result = 0;

  asm ("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

/* Clamps two values and rounds them, ties to even, into the result's two low
 * bytes. Its two high bytes are the low ones of `rest`. On sm_90 this is one
 * instruction. */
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

/* The same for the rounding residuals: the bits below a code, which a feathered
 * edge needs. core/picture/sample.h defines them. */
__device__ __forceinline__ uint32_t
residual_in_low_byte (float value, float max)
{
  return __float_as_uint (
      fmaf (fminf (fmaxf (value, 0), max), CONV_RESIDUAL_STEPS, WHOLE));
}

template <typename Value>
__device__ __forceinline__ uint32_t
residuals_to_word (int first, Value value)
{
  auto pair = [&] (int i) {
    return __byte_perm (residual_in_low_byte (value (i), UINT8_MAX),
        residual_in_low_byte (value (i + 1), UINT8_MAX), 0x40);
  };

  return __byte_perm (pair (first), pair (first + 2), 0x5410);
}

/* The same two functions for 16-bit samples, of which two make a word. */
__device__ __forceinline__ uint32_t
round_to_pair (float first, float second, float max)
{
  auto round = [&] (float value) {
    return __float_as_uint (fminf (fmaxf (value, 0), max) + WHOLE);
  };

  return __byte_perm (round (first), round (second), 0x5410);
}

__device__ __forceinline__ uint32_t
residuals_to_pair (float first, float second, float max)
{
  return __byte_perm (residual_in_low_byte (first, max),
      residual_in_low_byte (second, max), 0x400);
}

/* The length of (v, w). It is right to a float's last place or two, and much
 * cheaper than with sqrtf. */
__device__ __forceinline__ float
magnitude (float v, float w)
{
  float root = 0;

  asm ("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(fmaf (v, v, w * w)));
  return root;
}
