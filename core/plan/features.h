/* SPDX-License-Identifier: MIT */

/* What an operation may ask of a path, beyond one separable, linear filter over
 * a plane of bytes. A path lists the features that it handles, so every path
 * but the general one declines a new feature until it is taught to run it. */
#pragma once

#include <glib.h>

typedef enum {
  /* With any of these, the operation is no plane operation. A path that
   * lists one must work from the channels, and not from `plane`. */
  CONV_FEATURE_TWO_FILTERS = 1 << 0,
  CONV_FEATURE_WEIGHTS_WITHOUT_MEAN = 1 << 1,
  CONV_FEATURE_CONVERSION = 1 << 2,
  CONV_FEATURE_CONSTANTS = 1 << 3,
  CONV_FEATURE_PART_OF_PLANE = 1 << 4,
  CONV_FEATURE_UNLIKE_CHANNELS = 1 << 5,
  CONV_FEATURE_HUGE_GAIN = 1 << 6,

  /* Any operation may have these. */
  CONV_FEATURE_WORDS = 1 << 7,
  CONV_FEATURE_PACKED_422 = 1 << 8,
  CONV_FEATURE_MATRIX = 1 << 9,
  CONV_FEATURE_ABSOLUTE = 1 << 10,
  CONV_FEATURE_MAGNITUDE = 1 << 11,
  CONV_FEATURE_ALPHA_WEIGHTS = 1 << 12,
  CONV_FEATURE_REGION_WEIGHTS = 1 << 13,

  /* These two describe a plane operation. Without that form, the same work is a
   * conversion, or has unlike channels. */
  CONV_FEATURE_GRAY_MIX = 1 << 14,
  CONV_FEATURE_MOVED_COPY = 1 << 15,

  /* This comes from the backend's mask. */
  CONV_FEATURE_RESIDUALS = 1 << 16,
} ConvFeatures;

/* Says why a path declines an operation that has the first of these features.
 */
const gchar *conv_features_explain (ConvFeatures features);
