/* SPDX-License-Identifier: MIT */

#include "core/parse/number.h"

#include <string.h>

/* Far more than any tool writes. */
#define MAX_LENGTH 400

/* Returns the end of the number, or NULL. */
static const gchar *
parse_plain (const gchar *text, gdouble *value)
{
  gchar *end = NULL;

  /* strtod would skip spaces, and take hexadecimal numbers and "nan(...)". */
  *value = g_ascii_strtod (text, &end);
  if (end == text || (gsize) (end - text) > strcspn (text, " \t\n\v\fxX("))
    return NULL;
  return g_ascii_tolower (*end) == 'f' ? end + 1 : end;
}

gboolean
conv_number_parse (const gchar *text, gsize length, gdouble *value)
{
  gchar copy[MAX_LENGTH + 1];
  gdouble divisor = 1;

  if (length > MAX_LENGTH)
    return FALSE;
  memcpy (copy, text, length);
  copy[length] = '\0';

  const gchar *end = parse_plain (g_strdelimit (copy, ",", '.'), value);

  if (end && *end == '/')
    end = parse_plain (end + 1, &divisor);
  *value /= divisor;
  return end && *end == '\0';
}
