/* SPDX-License-Identifier: MIT */

#include "core/parse/plain.h"

#include <string.h>

#include "core/parse/number.h"

/* What a text looks like if each comma between digits is a decimal comma. */
typedef struct {
  ConvPlace first_comma; /* the first cell with such a comma, if any */
  gboolean has_bad_cell; /* with such a comma, and no number */
  gboolean has_word, has_row_without_comma;

  /* What separates cells within a row. */
  gboolean by_space, by_tab_or_semicolon, by_bare_comma, by_comma_and_space;
} Survey;

static ConvRowEnds
find_row_ends (const gchar *text)
{
  conv_scan_gap (&text, CONV_ROWS_BY_LINE);
  text += strcspn (text, "\n");
  conv_scan_gap (&text, CONV_ROWS_BY_LINE);
  return *text ? CONV_ROWS_BY_LINE : CONV_ROWS_BY_LINE_OR_SEMICOLON;
}

static void
survey_gap (Survey *survey, ConvGap gap)
{
  if (gap.commas > 0 && gap.spaces + gap.tabs > 0)
    survey->by_comma_and_space = TRUE;
  else if (gap.commas > 0)
    survey->by_bare_comma = TRUE;
  else if (gap.tabs + gap.semicolons > 0)
    survey->by_tab_or_semicolon = TRUE;
  else
    survey->by_space = TRUE;
}

/* Returns whether the cell has a comma that may be a decimal comma or a
 * separator. */
static gboolean
survey_cell (Survey *survey, ConvCell cell, gint row, gint column)
{
  gdouble value = 0;

  survey->has_word |= g_ascii_isalpha (*cell.text);
  if (cell.is_quoted || !memchr (cell.text, ',', cell.length))
    return FALSE;
  if (!survey->first_comma.at)
    survey->first_comma =
        (ConvPlace) { .at = cell.text, .row = row, .column = column };
  survey->has_bad_cell |= !conv_number_parse (cell.text, cell.length, &value);
  return TRUE;
}

static Survey
survey_text (const gchar *at, ConvRowEnds ends)
{
  Survey survey = { 0 };
  gboolean row_has_comma = FALSE;

  conv_scan_gap (&at, ends);
  for (gint row = 0, column = 0; *at; column++) {
    row_has_comma |=
        survey_cell (&survey, conv_scan_cell (&at, "", TRUE), row, column);

    const ConvGap gap = conv_scan_gap (&at, ends);

    if (*at && !gap.ends_row) {
      survey_gap (&survey, gap);
      continue;
    }
    survey.has_row_without_comma |= !row_has_comma;
    row_has_comma = FALSE;
    column = -1;
    row++;
  }
  return survey;
}

static gboolean
commas_read_two_ways (const Survey *survey)
{
  /* A word is refused however the commas are read, and is the better cause. */
  if (!survey->first_comma.at || survey->has_word)
    return FALSE;
  if (survey->by_space)
    return TRUE;
  if (survey->by_tab_or_semicolon || survey->by_bare_comma ||
      survey->has_bad_cell)
    return FALSE;
  return survey->by_comma_and_space || !survey->has_row_without_comma;
}

/* The text's first cells, with each comma between digits as `comma`. */
static gchar *
respell (const gchar *at, ConvRowEnds ends, const gchar *comma)
{
  enum {
    SHOWN_CELLS = 9
  };
  GString *text = g_string_new (NULL);

  conv_scan_gap (&at, ends);
  for (gint i = 0; *at && i < SHOWN_CELLS; i++) {
    const ConvCell cell = conv_scan_cell (&at, "", TRUE);
    g_autofree gchar *shown = conv_text_excerpt (cell.text, cell.length);
    const gboolean ends_row = conv_scan_gap (&at, ends).ends_row;

    g_string_append (text, shown);
    if (*at)
      g_string_append (text, ends_row ? "; " : " ");
  }
  g_string_replace (text, ",", comma, 0);
  return g_string_free (g_string_append (text, *at ? "..." : ""), FALSE);
}

static gboolean
refuse_commas (const ConvTable *table, const Survey *survey, const gchar *text,
    ConvRowEnds ends, GError **error)
{
  g_autofree gchar *decimal = respell (text, ends, ".");
  g_autofree gchar *separate = respell (text, ends, ", ");

  if (survey->has_bad_cell) {
    return conv_table_fail (table, survey->first_comma, error,
        "commas among spaces can be read two ways. Write \"[%s]\" if both separate values, or end each row with a semicolon",
        separate);
  }
  return conv_table_fail (table, survey->first_comma, error,
      "the comma can be read two ways. Write \"%s\" if it is a decimal comma, or \"[%s]\" if it separates values",
      decimal, separate);
}

/* In a table of tabs, one too many stands for an empty cell. Rows may all be
 * indented alike. */
static ConvGap
count_tabs_as_cells (ConvGap gap, gint indent)
{
  if (gap.ends_row)
    gap.commas += gap.tabs != indent;
  else if (gap.semicolons == 0)
    gap.commas += gap.tabs;
  return gap;
}

gboolean
conv_plain_read (ConvTable *table, const gchar *text, GError **error)
{
  const ConvRowEnds ends = find_row_ends (text);
  const Survey survey = survey_text (text, ends);
  const gboolean is_tab_table = !survey.by_space && !survey.by_bare_comma &&
      !survey.by_comma_and_space &&
      (survey.by_tab_or_semicolon || !survey.first_comma.at);

  if (commas_read_two_ways (&survey))
    return refuse_commas (table, &survey, text, ends, error);

  ConvGap gap = conv_scan_gap (&text, ends);
  const gint indent = gap.tabs;

  while (*text) {
    if (!conv_table_add_gap (table, gap, text, error) ||
        !conv_table_add_cell (table,
            conv_scan_cell (&text, "", survey.by_tab_or_semicolon), error))
      return FALSE;
    gap = conv_scan_gap (&text, ends);
    if (is_tab_table)
      gap = count_tabs_as_cells (gap, indent);
  }
  return conv_table_end_row (table, error);
}
