/* SPDX-License-Identifier: MIT */

/* The weights of a region as the manual defines them, pixel by pixel. Like
 * exact.h it includes nothing of the product. */
#pragma once

#include "tests/support/boxes.h"

typedef struct {
  gint width, height;
  gdouble *weights; /* of each pixel, row by row */
  guint *owners;    /* likewise: the shape that gives an effect's value */
  GArray *shapes;   /* of Box: the bounds of each, cut to the frame */
} Coverage;

/* `boxes` is NULL for the whole frame. */
Coverage *coverage_new (const Boxes *boxes, const GstVideoInfo *info);
void coverage_free (Coverage *coverage);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Coverage, coverage_free)

/* The index of the pixel that decides for a sample of that field's component.
 */
gsize coverage_find_pixel (const Coverage *coverage, Field field,
    const Component *component, gint x, gint y);

/* From a point to the polygon as it is written, or 0 inside it. */
gdouble polygon_distance (const GArray *polygon, Corner point);
