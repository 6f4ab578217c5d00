/* SPDX-License-Identifier: MIT */

#include "core/parse/table.h"

#include <math.h>
#include <string.h>

#include "core/filter/kernel.h"
#include "core/parse/number.h"

#define MAX_TAP 1e9

/* Enough to tell the size of a matrix that is somewhat too large. */
#define MAX_CELLS (4 * CONV_MAX_MATRIX_SIDE * CONV_MAX_MATRIX_SIDE)

ConvTable
conv_table_new (const gchar *text)
{
  return (ConvTable) {
    .text = text,
    .entries = g_array_new (FALSE, FALSE, sizeof (ConvEntry)),
    .multiplier = 1,
    .divisor = 1,
  };
}

void
conv_table_clear (ConvTable *table)
{
  g_clear_pointer (&table->entries, g_array_unref);
}

gint
conv_table_open_cells (const ConvTable *table)
{
  return (gint) table->entries->len - table->rows * table->columns;
}

ConvPlace
conv_table_place (const ConvTable *table, gint index)
{
  return (ConvPlace) {
    .at = conv_table_entry (table, index)->cell.text,
    .row = index / table->columns,
    .column = index % table->columns,
  };
}

ConvPlace
conv_table_next_place (const ConvTable *table, const gchar *at)
{
  return (ConvPlace) {
    .at = at,
    .row = table->rows,
    .column = conv_table_open_cells (table),
  };
}

gboolean
conv_table_fail (const ConvTable *table, ConvPlace place, GError **error,
    const gchar *format, ...)
{
  g_autofree gchar *line = conv_text_name_line (table->text, place.at);
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  return conv_text_fail (error, "%srow %d, column %d: %s", line, place.row + 1,
      place.column + 1, cause);
}

/* As in 1,250 or 12.500. */
static gboolean
may_separate_thousands (ConvCell cell, const gchar *mark)
{
  const gchar *digits = cell.text + strspn (cell.text, "+-");

  return mark > digits && mark <= digits + 3 && *digits != '0' &&
      mark + 4 == cell.text + cell.length &&
      strspn (mark + 1, G_CSET_DIGITS) == 3;
}

static void
note_mark (ConvMark *use, gchar character, ConvCell cell, gint index)
{
  const gchar *mark = memchr (cell.text, character, cell.length);

  if (mark && !may_separate_thousands (cell, mark)) {
    use->is_decimal = TRUE;
  } else if (mark && !use->ambiguous.text) {
    use->ambiguous = cell;
    use->ambiguous_index = index;
  }
}

static gboolean
refuse_cell (
    const ConvTable *table, ConvCell cell, const gchar *cause, GError **error)
{
  g_autofree gchar *shown = conv_text_excerpt (cell.text, cell.length);

  return conv_table_fail (table, conv_table_next_place (table, cell.text),
      error, "\"%s\" %s", shown, cause);
}

static gboolean
refuse_empty_cell (const ConvTable *table, const gchar *at, GError **error)
{
  const ConvPlace place = conv_table_next_place (table, at);

  return conv_table_fail (table, place, error, "the cell is empty%s",
      place.row + place.column > 0
          ? ""
          : ". Fill it, or start the matrix in the first column, without row or column numbers");
}

gboolean
conv_table_add_cell (ConvTable *table, ConvCell cell, GError **error)
{
  const gint index = (gint) table->entries->len;
  ConvEntry entry = { .cell = cell };

  if (cell.length == 0)
    return refuse_empty_cell (table, cell.text, error);
  if (!conv_number_parse (cell.text, cell.length, &entry.value)) {
    return refuse_cell (table, cell,
        index == 0 && g_ascii_isalpha (*cell.text)
            ? "is not a number. Give the matrix alone, and start a title that holds numbers with #"
            : "is not a number",
        error);
  }
  if (!isfinite (entry.value))
    return refuse_cell (table, cell, "is not a finite number", error);
  if (index >= MAX_CELLS) {
    return conv_table_fail (table, conv_table_next_place (table, cell.text),
        error,
        "there are too many values. The limit is %dx%d, or %d taps for kernel-x and kernel-y",
        CONV_MAX_MATRIX_SIDE, CONV_MAX_MATRIX_SIDE, CONV_MAX_AXIS_TAPS);
  }
  note_mark (&table->point, '.', cell, index);
  note_mark (&table->comma, ',', cell, index);
  g_array_append_val (table->entries, entry);
  return TRUE;
}

gboolean
conv_table_add_gap (
    ConvTable *table, ConvGap gap, const gchar *end, GError **error)
{
  if (gap.ends_row && !conv_table_end_row (table, error))
    return FALSE;
  return !conv_gap_has_empty_cell (gap, conv_table_open_cells (table) == 0) ||
      refuse_empty_cell (table, end, error);
}

gboolean
conv_table_end_row (ConvTable *table, GError **error)
{
  const gint cells = conv_table_open_cells (table);

  if (cells == 0)
    return TRUE;
  if (table->rows > 0 && cells != table->columns) {
    const ConvEntry *first =
        conv_table_entry (table, table->rows * table->columns);

    return conv_table_fail (table,
        (ConvPlace) {
            .at = first->cell.text,
            .row = table->rows,
            .column = MIN (cells, table->columns),
        },
        error,
        "the rows are of unequal length: this one has %d value(s), and row 1 has %d",
        cells, table->columns);
  }
  table->columns = cells;
  table->rows++;
  return TRUE;
}

gchar *
conv_table_spell (const ConvTable *table, gint columns)
{
  GString *text = g_string_new (NULL);
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gint i = 0; i < (gint) table->entries->len; i++) {
    if (i > 0)
      g_string_append (text, i % columns == 0 ? "; " : " ");
    g_string_append (text,
        g_ascii_formatd (
            number, sizeof number, "%.9g", conv_table_entry (table, i)->value));
  }
  return g_string_free (text, FALSE);
}

/* Refuses a number such as 1,250 if its mark may separate thousands. That is so
 * if other cells use the other mark for decimals. It is also so in a quoted
 * cell: where commas separate cells, a spreadsheet quotes both 1,250 and
 * 0,25. */
static gboolean
check_marks (const ConvTable *table, GError **error)
{
  const ConvMark *comma = &table->comma;
  const gboolean suspects_comma = comma->ambiguous.text &&
      (table->point.is_decimal ||
          (comma->ambiguous.is_quoted && !comma->is_decimal));
  const ConvMark *mark = suspects_comma ? comma : &table->point;

  if (!suspects_comma && !(mark->ambiguous.text && comma->is_decimal))
    return TRUE;

  const gint lead = (gint) mark->ambiguous.length - 4;
  const gchar *text = mark->ambiguous.text;

  return conv_table_fail (table,
      conv_table_place (table, mark->ambiguous_index), error,
      "\"%.*s\" can be read two ways. Write %.*s.%.3s0 for a fraction, or %.*s%.3s for thousands",
      lead + 4, text, lead, text, text + lead + 1, lead, text, text + lead + 1);
}

ConvTaps *
conv_table_to_taps (const ConvTable *table, GError **error)
{
  g_autoptr (ConvTaps) taps = conv_taps_new (0, 0, table->columns, table->rows);
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  if (!check_marks (table, error))
    return NULL;
  for (gint i = 0; i < conv_taps_count (taps); i++) {
    const gdouble tap =
        conv_table_entry (table, i)->value * table->multiplier / table->divisor;

    if (isnan (tap) || fabs (tap) > MAX_TAP) {
      conv_table_fail (table, conv_table_place (table, i), error,
          "the tap %s is beyond ±1e9",
          g_ascii_formatd (number, sizeof number, "%.12g", tap));
      return NULL;
    }
    taps->weights[i] = tap;
  }
  return g_steal_pointer (&taps);
}
