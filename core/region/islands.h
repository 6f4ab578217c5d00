/* SPDX-License-Identifier: MIT */

/* Finds the islands of a segmentation: pixels of one id that hang together, by
 * a side or a corner. */
#pragma once

#include <glib.h>

#include "core/region/part.h"

/* Each is held by itself, so this bounds the cost of a mask of noise. */
#define CONV_MAX_ISLANDS 4096

/* Pixels of one id, in one row. */
typedef struct {
  ConvBox box;
  guint16 id, island;
} ConvIdRun;

/* Sets `island` in runs that are in reading order, and returns how many islands
 * there are. Those beyond the limit become part of the last. */
guint conv_islands_number (ConvIdRun *runs, guint count);
