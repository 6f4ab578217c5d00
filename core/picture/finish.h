/* SPDX-License-Identifier: MIT */

/* What is done to a filtered value before it is rounded to a code. The CPU and
 * the CUDA kernels compile this same header. */
#pragma once

#include "core/picture/sample.h"

/* The values are public: they are those of the `response` property. */
typedef enum {
  CONV_RESPONSE_LINEAR,
  CONV_RESPONSE_ABSOLUTE,
  CONV_RESPONSE_MAGNITUDE,
} ConvResponse;

/* code = the output's zero + bias + gain * response (value) */
typedef struct {
  ConvResponse response;
  float gain, bias;
} ConvFinish;

CONV_INLINE float
conv_magnitude (float value, float cross)
{
  return sqrtf (value * value + cross * cross);
}
