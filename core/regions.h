/* SPDX-License-Identifier: MIT */

/* Where the user wants the filter. docs/regions.md defines each field. */
#pragma once

#include "core/frame.h"

#define CONV_MAX_PADDING_RATIO 4.0
#define CONV_MAX_FEATHER 1024

/* The values are public: they are those of the `region` property. */
typedef enum {
  CONV_REGION_FRAME,
  CONV_REGION_INSIDE,
  CONV_REGION_OUTSIDE,
} ConvRegion;

/* The values are public: they are those of the `region-source` property. */
typedef enum {
  CONV_REGION_SOURCE_ALL,
  CONV_REGION_SOURCE_RECTANGLES,
  CONV_REGION_SOURCE_META,
} ConvRegionSource;

typedef struct {
  ConvRegion region;
  ConvRegionSource source;
  gdouble padding_ratio;
  gint feather;
} ConvRegions;

/* A box in pixels, anywhere within 1e13 of the frame. */
typedef struct {
  gdouble x, y, width, height;
} ConvArea;
