/* SPDX-License-Identifier: MIT */

/* Splits a text into cells and the gaps between them. Each function moves `at`
 * past what it has read. */
#pragma once

#include <glib.h>

#define CONV_BLANKS " \t\n"

typedef enum {
  CONV_ROWS_BY_LINE,
  CONV_ROWS_BY_LINE_OR_SEMICOLON,
  CONV_ROWS_BY_BRACKET,
} ConvRowEnds;

/* The separators between two cells. If a row ends among them, only those after
 * its end are counted. */
typedef struct {
  gboolean ends_row;
  gint spaces, tabs, commas, semicolons;
  gint row_semicolons; /* that end rows, since the last line break */
} ConvGap;

/* A cell's text, without its quotes. */
typedef struct {
  const gchar *text;
  gsize length;
  gboolean is_quoted;
} ConvCell;

/* Returns the start of the next line, or the text's end. */
const gchar *conv_next_line (const gchar *at);

ConvGap conv_scan_gap (const gchar **at, ConvRowEnds ends);

/* Whether a cell is missing in the gap, given that one follows. */
gboolean conv_gap_has_empty_cell (ConvGap gap, gboolean starts_row);

/* Reads up to a gap or one of `stops`. With `decimal_commas`, a comma between
 * digits belongs to the cell. */
ConvCell conv_scan_cell (
    const gchar **at, const gchar *stops, gboolean decimal_commas);
