/* SPDX-License-Identifier: MIT */

#include "core/parse/rectangles.h"

#include <string.h>

#include "core/parse/clean.h"
#include "core/parse/fault.h"
#include "core/parse/number.h"

#define N_VALUES 4
#define FIRST_SIZE 2
#define MAX_VALUE 1e10

static gboolean
is_percent (const ConvRectangle *rectangle, gint column)
{
  return (rectangle->percents >> column & 1) != 0;
}

static const gchar *
find_fault (const gchar *cell, gint column, ConvRectangle *rectangle)
{
  const gboolean has_percent = g_str_has_suffix (cell, "%");
  gdouble *value = &rectangle->values[column];

  rectangle->percents |= (guint) has_percent << column;
  if (!conv_number_parse (cell, strlen (cell) - has_percent, value) ||
      isnan (*value))
    return "is not a number of pixels or a percentage";
  if (fabs (*value) > MAX_VALUE)
    return "is beyond the limit of 1e10";
  if (column >= FIRST_SIZE && *value < 0)
    return "is a negative size";
  return NULL;
}

/* Cuts the next token off `rest`. Returns NULL after the last. */
static gchar *
cut_token (gchar **rest, const gchar *separators)
{
  gchar *token = *rest;

  if (!token)
    return NULL;
  *rest = strpbrk (token, separators);
  if (*rest)
    *(*rest)++ = '\0';
  return g_strstrip (token);
}

/* Commas separate either all values of a row or none, so that a decimal comma
 * is never taken for a separator. */
static gboolean
read_row (gchar *text, guint row, ConvRectangle *rectangle, GError **error)
{
  const gboolean has_commas = strchr (text, ',') != NULL;
  gint count = 0;

  for (gchar *cell; (cell = cut_token (&text, has_commas ? "," : " \t"));) {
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

/* Many detectors give coordinates from 0 to 1. As pixels they would cover one
 * corner, and leave the face sharp. */
static gboolean
check_units (const ConvRectangle *rectangle, guint row, GError **error)
{
  ConvRectangle meant = { .percents = (1U << N_VALUES) - 1 };
  gboolean has_fraction = FALSE;

  for (gint column = 0; column < N_VALUES; column++) {
    const gdouble value = rectangle->values[column];
    const gboolean is_bare = !is_percent (rectangle, column);

    if (is_bare && value > 1)
      return TRUE;
    has_fraction |= is_bare && value != floor (value);
    meant.values[column] = is_bare ? 100 * value : value;
  }
  if (!has_fraction)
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
  for (gchar *row; (row = cut_token (&rest, ";\n"));) {
    ConvRectangle rectangle = { 0 };

    if (!*row)
      continue;
    if (!read_row (row, boxes->len + 1, &rectangle, error) ||
        !check_units (&rectangle, boxes->len + 1, error))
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
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gint column = 0; column < N_VALUES; column++) {
    g_string_append_printf (text, "%s%s%s", column > 0 ? " " : "",
        g_ascii_formatd (
            number, sizeof number, "%.10g", rectangle->values[column]),
        is_percent (rectangle, column) ? "%" : "");
  }
  return g_string_free (text, FALSE);
}

static gdouble
in_pixels (const ConvRectangle *rectangle, gint column, gint length)
{
  const gdouble value = rectangle->values[column];

  return is_percent (rectangle, column) ? value * length / 100 : value;
}

ConvArea
conv_rectangle_place (const ConvRectangle *rectangle, ConvSize frame)
{
  return (ConvArea) { in_pixels (rectangle, 0, frame.width),
    in_pixels (rectangle, 1, frame.height),
    in_pixels (rectangle, 2, frame.width),
    in_pixels (rectangle, 3, frame.height) };
}

gboolean
conv_rectangles_use_pixels (const GArray *rectangles)
{
  for (guint i = 0; i < rectangles->len; i++) {
    const ConvRectangle *box = &g_array_index (rectangles, ConvRectangle, i);

    for (gint column = 0; column < N_VALUES; column++) {
      if (!is_percent (box, column) && box->values[column] != 0)
        return TRUE;
    }
  }
  return FALSE;
}
