/* SPDX-License-Identifier: MIT */

/* Memory that one thread reuses from tile to tile. Start it zeroed. */
#pragma once

#include <glib.h>

#define CONV_CACHE_LINE 64

typedef struct {
  guint8 *data;
  gsize size;
} ConvScratch;

/* Returns at least `size` bytes, aligned to a cache line. Growing loses the
 * contents. */
gpointer conv_scratch_reserve (
    ConvScratch *scratch, gsize size, GError **error);

void conv_scratch_clear (ConvScratch *scratch);
