/* SPDX-License-Identifier: MIT */

/* What the texts of `rectangles` and `polygons` share. */
#pragma once

#include <glib.h>

typedef struct {
  gdouble value;
  gboolean is_percent; /* of the frame; else it is in pixels */
} ConvCoordinate;

/* Returns NULL, or what is wrong with the text, as the end of a sentence. */
const gchar *conv_coordinate_read (
    const gchar *text, ConvCoordinate *coordinate);

/* As the user would write it. */
void conv_coordinate_append (GString *text, ConvCoordinate coordinate);

static inline gdouble
conv_coordinate_place (ConvCoordinate coordinate, gint length)
{
  return coordinate.is_percent ? coordinate.value * length / 100
                               : coordinate.value;
}

/* Whether one depends on the frame's size being what the user expects. */
gboolean conv_coordinates_use_pixels (
    const ConvCoordinate *coordinates, gsize count);

/* Many detectors give coordinates from 0 to 1. As pixels they would cover one
 * corner, and leave the face sharp. If a shape's coordinates look like that,
 * this turns them into the percentages that were meant, and returns TRUE. */
gboolean conv_coordinates_guess_shares (
    ConvCoordinate *coordinates, gsize count);

/* Cuts the next token off `rest`, without outer spaces. Returns NULL after the
 * last. */
gchar *conv_text_cut_token (gchar **rest, const gchar *separators);
