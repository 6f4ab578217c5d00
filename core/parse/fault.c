/* SPDX-License-Identifier: MIT */

#include "core/parse/fault.h"

#include <string.h>

#include "core/base/error.h"

#define EXCERPT_BYTES 48

gboolean
conv_text_fail (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (CONV_ERROR, CONV_ERROR_TEXT, format, arguments));
  va_end (arguments);
  return FALSE;
}

gchar *
conv_text_name_line (const gchar *text, const gchar *at)
{
  gint line = 1;

  if (!strchr (text, '\n'))
    return g_strdup ("");
  for (; text < at; text++)
    line += *text == '\n';
  return g_strdup_printf ("line %d, ", line);
}

gchar *
conv_text_excerpt (const gchar *text, gsize length)
{
  const gchar *end = text + length;
  const gchar *cut = length > EXCERPT_BYTES
      ? g_utf8_find_prev_char (text, text + EXCERPT_BYTES + 1)
      : end;
  g_autofree gchar *start = g_strndup (text, cut - text);

  for (gchar *at = start; *at; at++) {
    if (g_ascii_iscntrl (*at))
      *at = g_ascii_isspace (*at) ? ' ' : '?';
  }
  return g_strconcat (g_strstrip (start), cut < end ? "..." : "", NULL);
}
