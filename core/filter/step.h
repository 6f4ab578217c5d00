/* SPDX-License-Identifier: MIT */

/* The settings' blur and kernel as filters in frame pixels: normalized, flipped
 * and anchored. Each function adds the taps that it makes to `owner`, an array
 * that frees its elements with g_free. */
#pragma once

#include "core/filter/filter.h"
#include "core/filter/settings.h"

/* The plain Gaussian, without `amount`. */
ConvFilter conv_filter_for_blur (
    const ConvSettings *settings, GPtrArray *owner);

/* `codes` is the most that an error of 1 in the taps makes in the output, apart
 * from the settings' gains. Without a kernel, it changes nothing. */
ConvFilter conv_filter_for_kernel (
    const ConvSettings *settings, gdouble codes, GPtrArray *owner);

/* Moves a channel that the kernel leaves alone to where its pixels go. */
ConvFilter conv_filter_for_copy (
    const ConvSettings *settings, GPtrArray *owner);

ConvFilter conv_filter_transposed (const ConvFilter *filter, GPtrArray *owner);

/* The same filter for samples on that grid, with taps rounded to float32. */
ConvFilter conv_filter_on_grid (
    const ConvFilter *filter, const ConvGrid *grid, GPtrArray *owner);
