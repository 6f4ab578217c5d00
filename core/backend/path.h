/* SPDX-License-Identifier: MIT */

/* A path is one way to run operations. Each backend has an ordered table of
 * them, and an operation takes the first that accepts it. */
#pragma once

#include "core/plan/plan.h"

typedef enum {
  CONV_HARDWARE_AVX2 = 1 << 0,
} ConvHardware;

/* The first member of a row in a backend's table. */
typedef struct {
  const gchar *name; /* as the log and CUDACONV_PATH spell it */
  ConvHardware needs;
  ConvFeatures handles; /* it is asked about no operation with other features */
  /* The weights that cost it less on a whole frame than a second sweep would.
   */
  ConvWeights weighs_cheaply;
} ConvPath;

/* The last row of each table. It accepts every operation. */
#define CONV_GENERAL_PATH { .name = "general", .handles = ~(ConvFeatures) 0 }

/* For a path that declines an operation. `why` is a static text for the log,
 * about the path: "it takes a radius of up to 4". */
static inline gboolean
conv_decline (const gchar **reason, const gchar *why)
{
  *reason = why;
  return FALSE;
}

/* Hears of each path that was asked about an operation. `reason` is NULL for
 * the one that took it. */
typedef struct {
  void (*func) (gpointer data, const ConvPlan *plan, const ConvOperation *op,
      const ConvPath *path, const gchar *reason); /* or NULL */
  gpointer data;
} ConvPathLog;
