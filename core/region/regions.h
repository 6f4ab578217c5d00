/* SPDX-License-Identifier: MIT */

/* Where the user wants the filter. docs/regions.md defines each field. */
#pragma once

#include "core/picture/frame.h"

#define CONV_MAX_PADDING_RATIO 4.0
#define CONV_MAX_FEATHER 1024
#define CONV_DEFAULT_HOLD G_GUINT64_CONSTANT (500000000)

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

/* The values are public: they are those of the `region-shape` property. */
typedef enum {
  CONV_REGION_SHAPE_BOX,
  CONV_REGION_SHAPE_ELLIPSE,
  CONV_REGION_SHAPE_MASK,
} ConvRegionShape;

typedef struct {
  ConvRegion region;
  ConvRegionSource source;
  ConvRegionShape shape;
  gdouble padding_ratio;
  gint feather;
  guint64 hold; /* in nanoseconds */
} ConvRegions;

static inline gboolean
conv_regions_equal (const ConvRegions *a, const ConvRegions *b)
{
  return a->region == b->region && a->source == b->source &&
      a->shape == b->shape && a->padding_ratio == b->padding_ratio &&
      a->feather == b->feather && a->hold == b->hold;
}

/* A box in pixels, anywhere within 1e13 of the frame. */
typedef struct {
  gdouble x, y, width, height;
} ConvArea;

static inline gboolean
conv_area_is_empty (ConvArea area)
{
  return area.width <= 0 || area.height <= 0;
}

static inline gboolean
conv_area_meets_frame (ConvArea area, ConvSize frame)
{
  return area.x < frame.width && area.x + area.width > 0 &&
      area.y < frame.height && area.y + area.height > 0;
}

/* A position or a movement, in pixels. */
typedef struct {
  gdouble x, y;
} ConvVector;

typedef struct ConvSegmentation ConvSegmentation;

/* A box that came with a frame. */
typedef struct {
  ConvArea area;
  ConvSegmentation *segmentation; /* what it covers of the area, or NULL */
  guint island;                   /* of the segmentation */
  guint label;                    /* a hash of the label's text */
  gboolean has_tracking_id;
  guint64 tracking_id;
} ConvDetection;
