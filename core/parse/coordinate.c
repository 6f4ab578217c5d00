/* SPDX-License-Identifier: MIT */

#include "core/parse/coordinate.h"

#include <math.h>
#include <string.h>

#include "core/parse/number.h"

#define MAX_VALUE 1e10

const gchar *
conv_coordinate_read (const gchar *text, ConvCoordinate *coordinate)
{
  coordinate->is_percent = g_str_has_suffix (text, "%");
  if (!conv_number_parse (
          text, strlen (text) - coordinate->is_percent, &coordinate->value) ||
      isnan (coordinate->value))
    return "is not a number of pixels or a percentage";
  return fabs (coordinate->value) > MAX_VALUE ? "is beyond the limit of 1e10"
                                              : NULL;
}

void
conv_coordinate_append (GString *text, ConvCoordinate coordinate)
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (
      text, g_ascii_formatd (number, sizeof number, "%.10g", coordinate.value));
  if (coordinate.is_percent)
    g_string_append_c (text, '%');
}

gboolean
conv_coordinates_use_pixels (const ConvCoordinate *coordinates, gsize count)
{
  for (gsize i = 0; i < count; i++) {
    if (!coordinates[i].is_percent && coordinates[i].value != 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
conv_coordinates_guess_shares (ConvCoordinate *coordinates, gsize count)
{
  gboolean has_fraction = FALSE;

  for (gsize i = 0; i < count; i++) {
    const ConvCoordinate at = coordinates[i];

    if (!at.is_percent && at.value > 1)
      return FALSE;
    has_fraction |= !at.is_percent && at.value != floor (at.value);
  }
  for (gsize i = 0; has_fraction && i < count; i++) {
    if (!coordinates[i].is_percent)
      coordinates[i] = (ConvCoordinate) { 100 * coordinates[i].value, TRUE };
  }
  return has_fraction;
}

gchar *
conv_text_cut_token (gchar **rest, const gchar *separators)
{
  gchar *token = *rest;

  if (!token)
    return NULL;
  *rest = strpbrk (token, separators);
  if (*rest)
    *(*rest)++ = '\0';
  return g_strstrip (token);
}
