/* SPDX-License-Identifier: MIT */

/* The blur and the kernel as taps to lay on the picture: normalized, flipped
 * and anchored, in frame pixels. */
#pragma once

#include "core/filter/settings.h"

/* Two passes. `first` is a row, and may be the single tap 1. `second` is a
 * column, or the whole matrix if that has no factors. */
typedef struct {
  ConvTaps *first, *second;
} ConvStep;

/* The plain Gaussian, without `amount`. */
ConvStep conv_step_for_blur (const ConvSettings *settings);

/* The settings have a kernel. `max` is the output's largest code. */
ConvStep conv_step_for_kernel (const ConvSettings *settings, gint max);

ConvStep conv_step_for_shift (ConvPoint shift);
ConvStep conv_step_transposed (const ConvStep *step);

void conv_step_clear (ConvStep *step);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ConvStep, conv_step_clear)
