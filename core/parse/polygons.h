/* SPDX-License-Identifier: MIT */

/* The text of the `polygons` property, as docs/regions.md describes it. */
#pragma once

#include "core/parse/coordinate.h"
#include "core/region/regions.h"

#define CONV_MAX_CORNERS 131072 /* of all polygons together */

/* An array of polygons. Each is a GArray of ConvCoordinate, with x and y in
 * turn. `text` may be anything. An error gives the cause, and the polygon and
 * the corner where there is one. */
GPtrArray *conv_polygons_read (const gchar *text, GError **error);

/* As the user would write it, or its start if it is long. */
gchar *conv_polygon_to_text (const GArray *polygon);

/* Returns an array of ConvVector. */
GArray *conv_polygon_place (const GArray *polygon, ConvSize frame);

/* As conv_coordinates_use_pixels. */
gboolean conv_polygons_use_pixels (const GPtrArray *polygons);
