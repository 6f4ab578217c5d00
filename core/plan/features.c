/* SPDX-License-Identifier: MIT */

#include "core/plan/features.h"

static const struct {
  ConvFeatures feature;
  const gchar *reason;
} reasons[] = {
  { CONV_FEATURE_TWO_FILTERS, "it cannot run a blur and then a kernel" },
  { CONV_FEATURE_WEIGHTS_WITHOUT_MEAN,
      "it cannot premultiply for a filter that does not smooth" },
  { CONV_FEATURE_ALPHA_WEIGHTS, "it cannot weight samples by alpha" },
  { CONV_FEATURE_REGION_WEIGHTS, "it cannot weight samples by region" },
  { CONV_FEATURE_CONVERSION, "it cannot convert these colors or formats" },
  { CONV_FEATURE_CONSTANTS, "it cannot fill a channel with a constant" },
  { CONV_FEATURE_PART_OF_PLANE, "it cannot write packed chroma without luma" },
  { CONV_FEATURE_UNLIKE_CHANNELS,
      "it needs the same filter and response in each channel" },
  { CONV_FEATURE_HUGE_GAIN, "the gain would overflow its sums" },
  { CONV_FEATURE_WORDS, "it takes only 8-bit samples" },
  { CONV_FEATURE_PACKED_422, "it cannot take packed 4:2:2" },
  { CONV_FEATURE_GRAY_MIX, "it cannot mix colors to gray" },
  { CONV_FEATURE_MATRIX, "it takes only separable filters" },
  { CONV_FEATURE_ABSOLUTE, "it cannot compute response=absolute" },
  { CONV_FEATURE_MAGNITUDE, "it cannot compute response=magnitude" },
  { CONV_FEATURE_MOVED_COPY, "it cannot move a channel that is not filtered" },
  { CONV_FEATURE_RESIDUALS,
      "it cannot write the rounding residuals that region-feather needs" },
};

const gchar *
conv_features_explain (ConvFeatures features)
{
  for (gsize i = 0; i < G_N_ELEMENTS (reasons); i++) {
    if (features & reasons[i].feature)
      return reasons[i].reason;
  }
  g_return_val_if_reached ("it lacks a feature");
}
