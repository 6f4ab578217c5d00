/* SPDX-License-Identifier: MIT */

/* Decides whether a separable filter keeps the accuracy promise when its taps,
 * and the result of its row pass, are rounded to half precision. The row pass
 * is taken to subtract 128 from each code, which halves the rounding error. */
#pragma once

#include "core/separable.h"

/* The nearest IEEE 754 binary16 value, for magnitudes up to 65504. */
gdouble conv_half_round (gdouble value);
guint16 conv_half_bits (gdouble value);

/* The sum of the taps once they are rounded. Dividing the result by it, in
 * float32, keeps dark and bright pictures from drifting. */
gdouble conv_half_sum (const ConvAxis *axis);

gboolean conv_half_suffices (const ConvSeparable *separable);
