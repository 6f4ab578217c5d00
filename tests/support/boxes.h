/* SPDX-License-Identifier: MIT */

/* Regions as tests hold them, and their weights as the manual defines them.
 * Like exact.h it includes nothing of the product. */
#pragma once

#include "tests/support/signals.h"

typedef struct {
  gint x, y, width, height;
} Box;

typedef struct {
  const gchar *region;
  gdouble padding_ratio;
  gint feather;
  GArray *list; /* of Box */
} Boxes;

Boxes *boxes_new (const gchar *region, gint feather);
void boxes_free (Boxes *boxes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Boxes, boxes_free)

void boxes_add (Boxes *boxes, gint x, gint y, gint width, gint height);

/* With sides from 0 to `side`, in the frame and around it. */
void boxes_scatter (
    Boxes *boxes, GRand *rand, gint count, gint side, const GstVideoInfo *info);

/* As the `rectangles` property, or NULL for no box. */
gchar *boxes_to_text (const Boxes *boxes);

void boxes_add_as_meta (
    const Boxes *boxes, GstBuffer *buffer, const gchar *label);

/* The weight of each pixel, row by row. */
gdouble *weights_new (const Boxes *boxes, const GstVideoInfo *info);

/* The weight of a sample of that field's component. */
gdouble weight_of_sample (const gdouble *weights, Field field,
    const Component *component, gint x, gint y);
