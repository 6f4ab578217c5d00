/* SPDX-License-Identifier: MIT */

#include "core/parse/rectangles.h"

#include <string.h>

#include "core/parse/clean.h"
#include "core/parse/fault.h"

#define N_VALUES 4
#define FIRST_SIZE 2

static const gchar *
find_fault (const gchar *cell, gint column, ConvRectangle *rectangle)
{
  ConvCoordinate *coordinate = &rectangle->values[column];
  const gchar *fault = conv_coordinate_read (cell, coordinate);

  return !fault && column >= FIRST_SIZE && coordinate->value < 0
      ? "is a negative size"
      : fault;
}

/* Commas separate either all values of a row or none, so that a decimal comma
 * is never taken for a separator. */
static gboolean
read_row (gchar *text, guint row, ConvRectangle *rectangle, GError **error)
{
  const gboolean has_commas = strchr (text, ',') != NULL;
  gint count = 0;

  for (gchar *cell;
      (cell = conv_text_cut_token (&text, has_commas ? "," : " \t"));) {
    if (!*cell && has_commas)
      return conv_text_fail (
          error, "row %u, column %d: the cell is empty", row, count + 1);

    const gchar *fault =
        *cell && count < N_VALUES ? find_fault (cell, count, rectangle) : NULL;

    count += *cell != '\0';
    if (fault) {
      g_autofree gchar *shown = conv_text_excerpt (cell, strlen (cell));

      return conv_text_fail (
          error, "row %u, column %d: \"%s\" %s", row, count, shown, fault);
    }
  }
  return count == N_VALUES ||
      conv_text_fail (error,
          "row %u has %d value(s), and a box has 4: x y width height", row,
          count);
}

static gboolean
check_units (ConvRectangle meant, guint row, GError **error)
{
  if (!conv_coordinates_guess_shares (meant.values, N_VALUES))
    return TRUE;

  g_autofree gchar *spelling = conv_rectangle_to_text (&meant);

  return conv_text_fail (error,
      "row %u has fractions and no value above 1, so it is hardly in pixels. As shares of the frame it is \"%s\"",
      row, spelling);
}

GArray *
conv_rectangles_read (const gchar *text, GError **error)
{
  g_autofree gchar *decoded = conv_text_decode (text, strlen (text), error);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (ConvRectangle));
  gchar *rest = decoded;

  if (!decoded)
    return NULL;
  for (gchar *row; (row = conv_text_cut_token (&rest, ";\n"));) {
    ConvRectangle rectangle = { 0 };

    if (!*row)
      continue;
    if (!read_row (row, boxes->len + 1, &rectangle, error) ||
        !check_units (rectangle, boxes->len + 1, error))
      return NULL;
    g_array_append_val (boxes, rectangle);
  }
  if (boxes->len > 0)
    return g_steal_pointer (&boxes);
  conv_text_fail (error, "the text is empty: it holds no box");
  return NULL;
}

gchar *
conv_rectangle_to_text (const ConvRectangle *rectangle)
{
  GString *text = g_string_new (NULL);

  for (gint column = 0; column < N_VALUES; column++)
    conv_coordinate_append (g_string_append (text, column > 0 ? " " : ""),
        rectangle->values[column]);
  return g_string_free (text, FALSE);
}

ConvArea
conv_rectangle_place (const ConvRectangle *rectangle, ConvSize frame)
{
  const ConvCoordinate *values = rectangle->values;

  return (ConvArea) { conv_coordinate_place (values[0], frame.width),
    conv_coordinate_place (values[1], frame.height),
    conv_coordinate_place (values[2], frame.width),
    conv_coordinate_place (values[3], frame.height) };
}

gboolean
conv_rectangles_use_pixels (const GArray *rectangles)
{
  for (guint i = 0; i < rectangles->len; i++) {
    if (conv_coordinates_use_pixels (
            g_array_index (rectangles, ConvRectangle, i).values, N_VALUES))
      return TRUE;
  }
  return FALSE;
}
