/* SPDX-License-Identifier: MIT */

/* Regions as tests hold them. Like exact.h it includes nothing of the product.
 */
#pragma once

#include "tests/support/signals.h"

typedef struct {
  gint x, y, width, height;
} Box;

typedef struct {
  gdouble x, y;
} Corner;

/* The `mask` property. */
typedef struct {
  guint8 *codes; /* without padding; NULL if there is none */
  gint width, height;
} Matte;

typedef struct {
  const gchar *region;
  gboolean are_ellipses;
  gdouble padding_ratio;
  gint feather;
  GArray *list;        /* of Box */
  GPtrArray *polygons; /* each a GArray of Corner */
  Matte matte;
} Boxes;

Boxes *boxes_new (const gchar *region, gint feather);
void boxes_free (Boxes *boxes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Boxes, boxes_free)

void boxes_add (Boxes *boxes, gint x, gint y, gint width, gint height);

/* With sides from 0 to `side`, in the frame and around it. */
void boxes_scatter (
    Boxes *boxes, GRand *rand, gint count, gint side, const GstVideoInfo *info);

/* Returns the new polygon, to append corners to. */
GArray *boxes_add_polygon (Boxes *boxes);

/* A head and shoulders with a soft edge, on a third of the frame. */
void boxes_set_figure (Boxes *boxes, gint side);

/* A few of each kind of shape, with any feather and padding. */
Boxes *boxes_new_random (GRand *rand, const GstVideoInfo *info);

/* As the properties `rectangles`, `polygons` and `mask`, or NULL for none. */
gchar *boxes_to_text (const Boxes *boxes);
gchar *boxes_polygons_to_text (const Boxes *boxes);
GstSample *matte_to_sample (const Matte *matte);

void boxes_add_as_meta (
    const Boxes *boxes, GstBuffer *buffer, const gchar *label);
