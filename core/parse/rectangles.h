/* SPDX-License-Identifier: MIT */

/* The text of the `rectangles` property, as docs/regions.md describes it. */
#pragma once

#include "core/parse/coordinate.h"
#include "core/region/regions.h"

typedef struct {
  ConvCoordinate values[4]; /* x, y, width and height */
} ConvRectangle;

/* An array of ConvRectangle. `text` may be anything. An error gives the cause,
 * and the row and the column where there is one. */
GArray *conv_rectangles_read (const gchar *text, GError **error);

/* As the user would write it. */
gchar *conv_rectangle_to_text (const ConvRectangle *rectangle);

ConvArea conv_rectangle_place (const ConvRectangle *rectangle, ConvSize frame);

/* As conv_coordinates_use_pixels. */
gboolean conv_rectangles_use_pixels (const GArray *rectangles);
