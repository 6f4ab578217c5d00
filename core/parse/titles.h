/* SPDX-License-Identifier: MIT */

/* The lines above a matrix: titles, names of columns, and blank ones. */
#pragma once

#include <glib.h>

typedef struct {
  const gchar *last;   /* the last that is not blank, or NULL */
  const gchar *matrix; /* the line after them. If there is none, the first. */
} ConvTitles;

ConvTitles conv_text_find_titles (const gchar *text);

/* Whether a line holds separators at most. */
gboolean conv_line_is_blank (const gchar *line);
