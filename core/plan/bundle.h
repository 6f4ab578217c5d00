/* SPDX-License-Identifier: MIT */

/* Recognizes stores that one pass over the pixels can write together, whatever
 * their format: up to four channels on one grid, each a chain or a constant. */
#pragma once

#include "core/plan/chain.h"

typedef struct {
  ConvStageSet stores;
  ConvGrid grid; /* of the output */
  ConvSize in;
  ConvBorder border;
  gboolean is_pointwise; /* each sample needs only its own pixel of the input */

  /* The computed channels come first, with alpha last among them. The others
   * are constants. */
  gint n_channels, n_computed;
  gint channel_stores[CONV_MAX_CHANNELS];
  ConvChain chains[CONV_MAX_CHANNELS];
  gfloat whites[CONV_MAX_CHANNELS]; /* of the chains' sources */

  /* Components, or CONV_NO_COMPONENT. Without a map, each computed channel is
   * its own input. With one, the fourth input is alpha, and the first three
   * make either one channel, or three: the map's mix, RG and BY. */
  gint inputs[CONV_MAX_CHANNELS];
  ConvMap map;
} ConvBundle;

/* Bundles the first of `stores` with those that go with it. The result points
 * into the plan. It has its `stores` even if they do not have this form. */
gboolean conv_pixel_match (
    const ConvPlan *plan, ConvStageSet stores, ConvBundle *bundle);
