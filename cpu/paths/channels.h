/* SPDX-License-Identifier: MIT */

/* All channels of a pixel operation, bound to a job's frames. They are read and
 * written together, in runs that stay in the cache. */
#pragma once

#include "cpu/paths/path.h"

/* In all channels of such a run. */
#define CONV_RUN_SAMPLES 2048

/* What a path can take that works from the channels. */
#define CONV_CHANNEL_FEATURES \
  (CONV_FEATURE_CONVERSION | CONV_FEATURE_CONSTANTS | \
      CONV_FEATURE_PART_OF_PLANE | CONV_FEATURE_UNLIKE_CHANNELS | \
      CONV_FEATURE_WORDS | CONV_FEATURE_PACKED_422 | CONV_FEATURE_ABSOLUTE | \
      CONV_FEATURE_GRAY_MIX | CONV_FEATURE_RESIDUALS)

typedef struct {
  const ConvOperation *op;
  const ConvDsp *dsp;
  ConvLoad loads[CONV_MAX_CHANNELS];
  ConvStore stores[CONV_MAX_CHANNELS];
} ConvChannels;

void conv_channels_bind (ConvChannels *channels, const ConvPlan *plan,
    const ConvOperation *op, const ConvCpuJob *job);

/* The operation's samples in a window of frame pixels. */
ConvRect conv_channels_window (const ConvOperation *op, ConvRect pixels);

/* The length of a run, for that many rows of floats. */
static inline gint
conv_channels_run (gint n_rows)
{
  return CONV_RUN_SAMPLES / (n_rows > 2 ? 4 : MAX (n_rows, 1));
}

/* `values` are by channel. */
void conv_channels_store (const ConvChannels *channels, gint x, gint y,
    gint count, const ConvStoreValues *values);
