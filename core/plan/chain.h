/* SPDX-License-Identifier: MIT */

/* Recognizes what tuned paths can compute: a store whose value is one sum of
 * taps over a load, or the magnitude of two. */
#pragma once

#include "core/filter/filter.h"
#include "core/plan/plan.h"

typedef struct {
  gint load; /* the stage */
  ConvBorder border;
  ConvSum sum;
  ConvSum cross; /* the same as `sum`, except in a magnitude */
} ConvChain;

/* The result points into the plan. */
gboolean conv_chain_trace (const ConvPlan *plan, gint store, ConvChain *chain);
