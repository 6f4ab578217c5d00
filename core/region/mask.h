/* SPDX-License-Identifier: MIT */

/* The shapes of one frame, and how they set the filter's weight. A mask must
 * not change once a backend has it. */
#pragma once

#include "core/region/part.h"
#include "core/region/regions.h"

#define CONV_MASK_MAX_SIDE \
  16384 /* of the frame, and of a picture of weights \
         */
#define CONV_MASK_MAX_PIXELS (1 << 26) /* of the latter */

/* Of pixels in a row, on the outlines of all polygons and segmentations. */
#define CONV_MASK_MAX_RUNS (1 << 24)

/* Of a row by an edge, for all polygons together. */
#define CONV_MASK_MAX_CROSSINGS (1 << 27)

typedef struct {
  ConvBox box; /* padded */
  gint shape;
} ConvShapeBounds;

typedef struct {
  ConvWeighting weighting;
  ConvRegionShape box_shape;
  gdouble padding_ratio;
  gint n_shapes;
  /* Of ConvShapeBounds. Most shapes are not listed, since they are one part. */
  GArray *bounds;
  /* Of ConvPart: only those that affect the frame, and shape by shape. */
  GArray *parts;
  GArray *details; /* of ConvPartDetail */
  GBytes *codes;   /* that `bitmap` points to, or NULL without one */
  ConvBitmapView bitmap;
  guint64 n_crossings;
  gboolean has_overflowed; /* one of the limits, so that it lacks some shapes */
} ConvMask;

/* Makes a mask without shapes. The region must be `inside` or `outside`. */
ConvMask *conv_mask_new (const ConvRegions *regions, ConvSize frame);

/* The same for `inside`, with a hard edge and no padding. It serves to name a
 * part of the frame. */
ConvMask *conv_mask_new_plain (const ConvLayout *layout);

/* A mask to which more shapes can be added. */
ConvMask *conv_mask_copy (const ConvMask *mask);

ConvMask *conv_mask_ref (ConvMask *mask);
void conv_mask_unref (ConvMask *mask);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvMask, conv_mask_unref)

static inline const ConvPart *
conv_mask_part (const ConvMask *mask, guint index)
{
  return &g_array_index (mask->parts, ConvPart, index);
}

/* Starts a shape, which the parts that are added next belong to and lie within.
 * `bounds` is NULL if they are the box of its first part. */
static inline void
conv_mask_add_shape (ConvMask *mask, const ConvBox *bounds)
{
  if (bounds)
    g_array_append_vals (
        mask->bounds, &(ConvShapeBounds) { *bounds, mask->n_shapes }, 1);
  mask->n_shapes++;
}

/* The details that are appended next become the part's. */
static inline void
conv_mask_add_part (ConvMask *mask, ConvPartKind kind, ConvBox box)
{
  const ConvPart part = { box, mask->n_shapes - 1, kind, mask->details->len };

  g_array_append_val (mask->parts, part);
}

/* An array with the ConvBox around each shape. */
GArray *conv_mask_list_bounds (const ConvMask *mask);

/* Whether a picture of that size may give weights. */
gboolean conv_mask_check_picture (
    guint64 width, guint64 height, GError **error);

gboolean conv_mask_equal (const ConvMask *a, const ConvMask *b);

/* Whether some weights may lie between 0 and 1. `mask` may be NULL. */
gboolean conv_mask_is_soft (const ConvMask *mask);

/* Whether all weights are 0. That is so for `inside` without a shape, and for
 * `outside` with solid parts that together fill the frame. `mask` may be NULL.
 */
gboolean conv_mask_is_clear (const ConvMask *mask);

/* The blend of a window of pixels, in frames of that layout. */
ConvBlend conv_mask_bind (const ConvMask *mask, const ConvLayout *layout,
    const ConvFrame *in, const ConvFrame *out, ConvRect pixels);
