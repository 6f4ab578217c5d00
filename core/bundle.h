/* SPDX-License-Identifier: MIT */

/* Recognizes stores that one pass over the pixels can write together, whatever
 * their format: up to four channels on one grid, each a chain or a constant. */
#pragma once

#include "core/chain.h"

/* A channel goes by its place among the components of its picture. */
typedef struct {
  ConvStageSet stores;
  ConvGrid grid; /* of the output */
  ConvSize in;
  ConvBorder border;
  gboolean is_pointwise; /* each sample needs only its own pixel of the input */

  /* By channel. Without a map, each channel is its own input. With one, the
   * first three inputs make the first channel, and the two opponencies of `map`
   * may follow as the second and the third. */
  gint inputs[CONV_MAX_CHANNELS]; /* components, or CONV_NO_COMPONENT */
  ConvMap map;
  gboolean has_opponencies;

  gint channel_stores[CONV_MAX_CHANNELS]; /* or CONV_NO_STAGE */
  guint computed; /* the channels that are no constant, as bits */
  ConvChain chains[CONV_MAX_CHANNELS];
} ConvBundle;

/* Bundles the first of `stores` with those that go with it. The result points
 * into the plan. It has its `stores` even if they do not have this form. */
gboolean conv_bundle_match (
    const ConvPlan *plan, ConvStageSet stores, ConvBundle *bundle);
