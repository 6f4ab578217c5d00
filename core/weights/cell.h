/* SPDX-License-Identifier: MIT */

/* What a survey of alpha notes of a cell. The CPU and the CUDA kernel compile
 * this same header. */
#pragma once

#include "core/picture/sample.h"

#define CONV_ALPHA_NOT_OPAQUE 1 /* some pixel is not opaque */
#define CONV_ALPHA_NOT_CLEAR 2  /* some pixel is not transparent */
#define CONV_ALPHA_UNEVEN (CONV_ALPHA_NOT_OPAQUE | CONV_ALPHA_NOT_CLEAR)

/* `all` and `any` are the AND and the OR of some words that hold alpha in
 * `bits`. */
CONV_INLINE uint8_t
conv_alpha_notes (uint32_t all, uint32_t any, uint32_t bits)
{
  return ((all & bits) != bits ? CONV_ALPHA_NOT_OPAQUE : 0) |
      ((any & bits) != 0 ? CONV_ALPHA_NOT_CLEAR : 0);
}
