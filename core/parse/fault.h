/* SPDX-License-Identifier: MIT */

/* Helpers for the parser's error messages. */
#pragma once

#include <glib.h>

/* Sets a CONV_ERROR_TEXT, and returns FALSE. */
gboolean conv_text_fail (GError **error, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

/* "line 4, " for a place in `text`, or "" if the text has no line breaks. */
gchar *conv_text_name_line (const gchar *text, const gchar *at);

/* The start of `text`, on one line and short enough for a message. */
gchar *conv_text_excerpt (const gchar *text, gsize length);
