/* SPDX-License-Identifier: MIT */

#include "core/parse/octave.h"

#include <string.h>

#include "core/filter/kernel.h"

#define MAX_VALUES (CONV_MAX_MATRIX_SIDE * CONV_MAX_MATRIX_SIDE)

/* What follows the key on its line, or "". */
static const gchar *
find_field (const gchar *text, const gchar *key)
{
  const gchar *found = strstr (text, key);

  return found ? found + strlen (key) : "";
}

/* 0 for anything that is no size of a kernel. */
static gint
to_size (const gchar *text)
{
  const gint64 size = g_ascii_strtoll (text, NULL, 10);

  return size > 0 && size <= CONV_MAX_AXIS_TAPS ? (gint) size : 0;
}

gboolean
conv_octave_read_header (
    const gchar *text, ConvOctaveHeader *header, GError **error)
{
  *header = (ConvOctaveHeader) { .order = CONV_OCTAVE_NONE };
  if (!g_str_has_prefix (text, "# Created by Octave"))
    return TRUE;

  const gchar *rest = find_field (text, "\n# type: ");
  g_autofree gchar *type = conv_text_excerpt (rest, strcspn (rest, "\n"));
  const gint dimensions = to_size (find_field (text, "\n# ndims: "));

  if (!g_regex_match_simple (
          "^(global )?((float|bool|u?int\\d+) )?(scalar|(diagonal )?matrix)$|^$",
          type, 0, 0) ||
      (dimensions != 0 && dimensions != 2)) {
    return conv_text_fail (error,
        "Octave saved a %s that is no plain matrix of rows and columns. Save full(double(k)) with -ascii",
        type);
  }
  if (strstr (rest, "\n# type: "))
    return conv_text_fail (
        error, "Octave saved several variables. Save the kernel alone");

  if (dimensions == 2) {
    header->order = CONV_OCTAVE_COLUMNS;
  } else if (strstr (type, "diagonal")) {
    *header = (ConvOctaveHeader) {
      .order = CONV_OCTAVE_DIAGONAL,
      .columns = to_size (find_field (text, "\n# columns: ")),
      .rows = to_size (find_field (text, "\n# rows: ")),
    };
  } else {
    header->order = CONV_OCTAVE_ROWS;
  }
  return TRUE;
}

/* Moves `at` to the cell after it. */
static ConvCell
next_cell (const gchar **at)
{
  const ConvCell cell = conv_scan_cell (at, "", FALSE);

  conv_scan_gap (at, CONV_ROWS_BY_LINE);
  return cell;
}

static ConvCell
pick_cell (const ConvOctaveHeader *header, const GArray *cells, gint x, gint y)
{
  if (header->order == CONV_OCTAVE_COLUMNS)
    return g_array_index (cells, ConvCell, x * header->rows + y);
  return x == y ? g_array_index (cells, ConvCell, x)
                : (ConvCell) { .text = "0", .length = 1 };
}

gboolean
conv_octave_read_list (ConvTable *table, const ConvOctaveHeader *header,
    const gchar *text, GError **error)
{
  g_autoptr (GArray) cells = g_array_new (FALSE, FALSE, sizeof (ConvCell));
  ConvOctaveHeader list = *header;

  conv_scan_gap (&text, CONV_ROWS_BY_LINE);
  if (list.order == CONV_OCTAVE_COLUMNS) {
    list.rows = to_size (next_cell (&text).text);
    list.columns = to_size (next_cell (&text).text);
  }
  while (*text && cells->len <= MAX_VALUES) {
    const ConvCell cell = next_cell (&text);

    g_array_append_val (cells, cell);
  }

  const gint expected = list.order == CONV_OCTAVE_COLUMNS
      ? list.columns * list.rows
      : MIN (list.columns, list.rows);

  if ((gint) cells->len != expected || list.columns * list.rows > MAX_VALUES) {
    return conv_text_fail (error,
        "the values do not fill Octave's matrix, or it is past the limit of %dx%d",
        CONV_MAX_MATRIX_SIDE, CONV_MAX_MATRIX_SIDE);
  }
  for (gint y = 0; y < list.rows; y++) {
    for (gint x = 0; x < list.columns; x++) {
      if (!conv_table_add_cell (table, pick_cell (&list, cells, x, y), error))
        return FALSE;
    }
    conv_table_end_row (table, NULL);
  }
  return TRUE;
}
