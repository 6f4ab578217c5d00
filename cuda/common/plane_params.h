/* SPDX-License-Identifier: MIT */

/* The part of the parameters that the kernels for plane operations share: a
 * plane of interleaved samples, in the input and in the output. */
#pragma once

#include "core/picture/sample.h"

/* Rows are aligned to 4 bytes at least. */
typedef struct {
  const uint8_t *in;
  uint8_t *out;
  int in_stride, out_stride;
  int in_aligned, out_aligned;  /* whether rows are aligned to 16 bytes */
  int left, right, top, bottom; /* the window, in bytes and rows */
} ConvPlaneFrames;

/* The bytes of a row that one warp of a tensor-core kernel writes: whole blocks
 * of 16 pixels. */
CONV_CONSTEXPR int
conv_warp_bytes (int channels)
{
  return channels == 3 ? 48 : 64;
}
