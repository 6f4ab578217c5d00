/* SPDX-License-Identifier: MIT */

#include "core/parse/labels.h"

#include <string.h>

#define ADVICE \
  "If the numbers are the whole kernel, put them in brackets, with decimal points and without semicolons within a row"

/* A count 0, 1, 2... of this length is taken for a numbering and not for taps.
 * One fewer is enough if the table also has decimals. */
#define LONG_COUNT 4

/* A line, split as a CSV reader would. */
typedef struct {
  gint count;
  gint first, end;   /* the range of the fields that are not empty */
  gboolean is_prose; /* a space follows a separator */
} Fields;

/* Commas come last, since they may be decimal ones. */
static gchar
find_separator (const gchar *row)
{
  const gsize length = strcspn (row, "\n");

  if (memchr (row, '\t', length))
    return '\t';
  return memchr (row, ';', length) ? ';' : ',';
}

static Fields
split_line (const gchar *at, gchar separator)
{
  Fields fields = { .count = 1 };
  gboolean is_quoted = FALSE;

  for (; at && *at && *at != '\n'; at++) {
    if (*at == '"') {
      is_quoted = !is_quoted;
    } else if (*at == separator && !is_quoted) {
      fields.count++;
      fields.is_prose |= at[1] == ' ';
    } else if (*at != ' ') {
      fields.first = fields.end > 0 ? fields.first : fields.count - 1;
      fields.end = fields.count;
    }
  }
  return fields;
}

static Fields
split_names (ConvTitles titles)
{
  return split_line (titles.last, find_separator (titles.matrix));
}

static gint
count_rows (const gchar *line)
{
  gint count = 0;

  for (; *line; line = conv_next_line (line))
    count += !conv_line_is_blank (line);
  return count;
}

gboolean
conv_labels_check_names (
    const ConvTable *table, ConvTitles titles, GError **error)
{
  const Fields names = split_names (titles);
  const Fields row = split_line (titles.matrix, find_separator (titles.matrix));
  /* A sentence may have as many commas as the rows, by chance. */
  const gboolean fits_rows = names.is_prose
      ? row.count == names.count && count_rows (titles.matrix) != row.end
      : row.count > 1;
  const gboolean names_columns =
      names.first <= 1 && names.end > names.first + 1 && fits_rows;

  return !names_columns || names.end <= row.end ||
      conv_table_fail (table,
          (ConvPlace) { .at = titles.matrix, .row = 0, .column = row.end },
          error,
          "the value is missing: the title above names %d columns. " ADVICE,
          names.end);
}

/* How many values, `step` apart from the first on, count up from the first.
 * Programs write row numbers in digits alone, even beside "1.0". */
static gint
count_run (const ConvTable *table, gint step)
{
  const gdouble start = conv_table_entry (table, 0)->value;
  gint run = 0;

  for (gint i = 0; i < (gint) table->entries->len; i += step, run++) {
    const ConvEntry *entry = conv_table_entry (table, i);

    if (entry->value != start + run ||
        strspn (entry->cell.text, G_CSET_DIGITS) < entry->cell.length)
      break;
  }
  return run;
}

static gboolean
has_decimal_marks (const ConvTable *table)
{
  return table->point.is_decimal || table->point.ambiguous.text ||
      table->comma.is_decimal || table->comma.ambiguous.text;
}

/* Whether the first row or column numbers the others. It has `length` values,
 * `step` apart, and `others` lie beside it. */
static gboolean
is_numbering (const ConvTable *table, gint length, gint step, gint others)
{
  const gdouble start = conv_table_entry (table, 0)->value;
  const gint run = count_run (table, step);

  if (length < 2 || others < 1 || run < length)
    return FALSE;
  if (start == 0 && others == length)
    return TRUE;

  /* As in the examples that people count up: 1 2 3; 4 5 6; 7 8 9; 10 11 12. */
  if (run > length)
    return FALSE;
  if (start == 0)
    return length >= LONG_COUNT - has_decimal_marks (table) &&
        others + 1 != length;
  return start == 1 && length > 2 && others == length;
}

/* pandas and R give the column of row numbers no name. */
static gboolean
has_unnamed_index (const ConvTable *table, ConvTitles titles)
{
  const Fields names = split_names (titles);
  const gdouble start = conv_table_entry (table, 0)->value;

  return names.first == 1 && names.end == table->columns && names.end > 1 &&
      table->rows > 1 && (start == 0 || start == 1) &&
      count_run (table, table->columns) == table->rows;
}

static gboolean
check_numbering (const ConvTable *table, ConvTitles titles, GError **error)
{
  const ConvPlace corner = conv_table_place (table, 0);

  /* In a table this small, typed with spaces, a count of 0, 1 says nothing. */
  if (MIN (table->rows, table->columns) == 2 &&
      MAX (table->rows, table->columns) == 3 && !has_decimal_marks (table) &&
      split_line (titles.matrix, find_separator (titles.matrix)).count == 1)
    return TRUE;
  if (is_numbering (table, table->rows, table->columns, table->columns - 1) ||
      has_unnamed_index (table, titles)) {
    return conv_table_fail (table, corner, error,
        "the first column looks like row numbers. Save the matrix without them (in pandas, index=False). " ADVICE);
  }
  return !is_numbering (table, table->columns, 1, table->rows - 1) ||
      conv_table_fail (table, corner, error,
          "the first row looks like column numbers. Save the matrix without them (in pandas, header=False). " ADVICE);
}

/* A row of missing values is saved as a line of separators. So is a spacer in a
 * sheet, so only those are refused that would make the table a square. */
static gboolean
check_empty_rows (const ConvTable *table, ConvTitles titles, GError **error)
{
  const gchar separator = find_separator (titles.matrix);
  const gchar *line = titles.matrix;
  ConvPlace first = { NULL };
  gint count = 0;

  if (!titles.last)
    line = table->text;
  else if (split_names (titles).end == table->columns)
    line = conv_next_line (titles.last);

  for (; *line; line = conv_next_line (line)) {
    if (!conv_line_is_blank (line))
      first.row += count == 0;
    else if (split_line (line, separator).count == table->columns &&
        count++ == 0)
      first.at = line;
  }
  return count == 0 || table->rows + count != table->columns ||
      conv_table_fail (table, first, error, "the row is empty. " ADVICE);
}

gboolean
conv_labels_check_values (
    const ConvTable *table, ConvTitles titles, GError **error)
{
  const gchar *rest = conv_next_line (titles.matrix);

  /* Several rows on one line were typed, not saved. */
  conv_scan_gap (&rest, CONV_ROWS_BY_LINE);
  if (table->rows == 0 || (table->rows > 1 && !*rest))
    return TRUE;
  return check_numbering (table, titles, error) &&
      check_empty_rows (table, titles, error);
}
