/* SPDX-License-Identifier: MIT */

#include "core/parse/brackets.h"

#include <math.h>
#include <string.h>

#include "core/parse/number.h"

#define BRACKETS "[]{}"

static const gchar *
skip_blanks (const gchar *at)
{
  return at + strspn (at, CONV_BLANKS);
}

static gboolean
opens (gchar character)
{
  return character == '[' || character == '{';
}

static gboolean
refuse_outside (const ConvTable *table, const gchar *text, gsize length,
    const gchar *side, GError **error)
{
  g_autofree gchar *shown = conv_text_excerpt (text, length);
  g_autofree gchar *line =
      conv_text_name_line (table->text, skip_blanks (text));

  return conv_text_fail (error,
      "%s\"%s\" stands %s the matrix, where only a scale can, as in 1/16*[...] or [...]/16",
      line, shown, side);
}

/* Reads a finite number, up to one of `stops`. */
static gboolean
scan_factor (const gchar **at, const gchar *stops, gdouble *factor)
{
  const gchar *end = skip_blanks (*at);
  const ConvCell cell = conv_scan_cell (&end, stops, FALSE);

  *at = skip_blanks (end);
  return !cell.is_quoted &&
      conv_number_parse (cell.text, cell.length, factor) && isfinite (*factor);
}

/* Moves `at` to the opening bracket. */
static gboolean
read_leading_scale (ConvTable *table, const gchar **at, GError **error)
{
  const gchar *start = skip_blanks (*at);
  const gchar *end = start;

  *at = strpbrk (start, "[{");
  return *at == start ||
      (scan_factor (&end, "*" BRACKETS, &table->multiplier) && *end == '*' &&
          skip_blanks (end + 1) == *at) ||
      refuse_outside (table, start, *at - start, "before", error);
}

static gboolean
read_trailing_scale (ConvTable *table, const gchar *at, GError **error)
{
  const gchar *start = at;

  for (at = skip_blanks (at); *at == '*' || *at == '/';) {
    gdouble *scale = *at++ == '*' ? &table->multiplier : &table->divisor;
    gdouble factor = 1;

    if (!scan_factor (&at, "*/", &factor))
      return refuse_outside (table, start, strlen (start), "after", error);
    *scale *= factor;
  }
  if (at[strspn (at, CONV_BLANKS ",;")] != '\0')
    return refuse_outside (table, start, strlen (start), "after", error);
  return table->divisor != 0 ||
      conv_text_fail (error, "the matrix is divided by zero");
}

/* `at` is at a bracket, or at the text's end. */
static gboolean
close_bracket (
    const ConvTable *table, gchar opener, const gchar **at, GError **error)
{
  const gchar found = **at;

  if (found == '\0')
    return conv_table_fail (table, conv_table_next_place (table, *at), error,
        "the bracket %c is not closed", opener);
  if (opens (found))
    return conv_table_fail (table, conv_table_next_place (table, *at), error,
        "a bracket %c stands among values", found);
  if (found != (opener == '[' ? ']' : '}'))
    return conv_table_fail (table, conv_table_next_place (table, *at), error,
        "%c cannot close the bracket %c", found, opener);
  (*at)++;
  return TRUE;
}

/* Reads a pair of brackets that holds values. */
static gboolean
read_values (
    ConvTable *table, const gchar **at, ConvRowEnds ends, GError **error)
{
  const gchar opener = *(*at)++;
  ConvGap gap = conv_scan_gap (at, ends);

  /* strchr finds the end of a text too. */
  while (!strchr (BRACKETS, **at)) {
    if (gap.semicolons > 0)
      return conv_table_fail (table, conv_table_next_place (table, *at), error,
          "a semicolon stands within a row's own brackets");
    if (!conv_table_add_gap (table, gap, *at, error) ||
        !conv_table_add_cell (
            table, conv_scan_cell (at, BRACKETS, FALSE), error))
      return FALSE;
    gap = conv_scan_gap (at, ends);
  }
  if (!close_bracket (table, opener, at, error))
    return FALSE;
  if (ends == CONV_ROWS_BY_BRACKET && conv_table_open_cells (table) == 0)
    return conv_table_fail (
        table, conv_table_next_place (table, *at), error, "the row is empty");
  return conv_table_end_row (table, error);
}

/* Reads a pair of brackets that holds a pair for each row. */
static gboolean
read_rows (ConvTable *table, const gchar **at, GError **error)
{
  const gchar opener = **at;

  *at = skip_blanks (*at + 1);
  while (opens (**at)) {
    if (!read_values (table, at, CONV_ROWS_BY_BRACKET, error))
      return FALSE;

    const ConvGap gap = conv_scan_gap (at, CONV_ROWS_BY_BRACKET);

    if (opens (**at) && conv_gap_has_empty_cell (gap, FALSE))
      return conv_table_fail (
          table, conv_table_next_place (table, *at), error, "the row is empty");
  }
  if (!strchr (BRACKETS, **at)) {
    g_autofree gchar *shown = conv_text_excerpt (*at, strcspn (*at, BRACKETS));

    return conv_table_fail (table, conv_table_next_place (table, *at), error,
        "\"%s\" stands outside the rows' brackets", shown);
  }
  return close_bracket (table, opener, at, error);
}

gboolean
conv_brackets_read (ConvTable *table, const gchar *text, GError **error)
{
  if (!read_leading_scale (table, &text, error))
    return FALSE;

  const gboolean ok = opens (*skip_blanks (text + 1))
      ? read_rows (table, &text, error)
      : read_values (table, &text, CONV_ROWS_BY_LINE_OR_SEMICOLON, error);

  return ok && read_trailing_scale (table, text, error);
}
