/* SPDX-License-Identifier: MIT */

/* Removes what does not belong to the matrix in a text: differences of
 * encoding, comments and outer quotes. */
#pragma once

#include <glib.h>

#define CONV_MAX_TEXT_BYTES ((gsize) 4 << 20)

gboolean conv_text_check_length (guint64 size, GError **error);

/* Returns valid UTF-8 with \n for each line break and - for each minus. */
gchar *conv_text_decode (const gchar *bytes, gsize size, GError **error);

/* Blanks out comments, and quotes around the whole text. Returns `text`. */
gchar *conv_text_strip (gchar *text, GError **error);
