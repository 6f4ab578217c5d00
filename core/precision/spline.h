/* SPDX-License-Identifier: MIT */

/* The quintic B-spline between a line of samples and a downsampled line, whose
 * cells stand for some samples each. The CPU and the CUDA kernels compile this
 * same header.
 *
 * Downsampled value k goes with the samples of the cells k to k + 5, both when
 * it is summed from them and when they are interpolated from it. With cells of
 * one sample, nothing changes. */
#pragma once

#include "core/picture/sample.h"

#define CONV_SPLINE_CELLS 6
#define CONV_SPLINE_OVERLAP (CONV_SPLINE_CELLS - 1)

CONV_CONSTEXPR double
conv_spline_ramp (double x)
{
  return x > 0 ? x * x * x * x * x : 0;
}

/* At a distance from its centre, in cells. */
CONV_CONSTEXPR double
conv_spline (double offset)
{
  const double inside = 3 - (offset < 0 ? -offset : offset);

  return (conv_spline_ramp (inside) - 6 * conv_spline_ramp (inside - 1) +
             15 * conv_spline_ramp (inside - 2)) /
      120;
}

/* The weight of value k - `back` for the sample at `phase` in cell k. A
 * sample's weights sum to 1. */
CONV_CONSTEXPR float
conv_spline_weight (int cell, int phase, int back)
{
  return cell == 1 ? (float) (back == 0)
                   : (float) conv_spline (back + (phase + 0.5) / cell - 3);
}
