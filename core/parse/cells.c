/* SPDX-License-Identifier: MIT */

#include "core/parse/cells.h"

#include <string.h>

#define GAP_CHARACTERS CONV_BLANKS ",;"

const gchar *
conv_next_line (const gchar *at)
{
  at += strcspn (at, "\n");
  return *at ? at + 1 : at;
}

/* Returns FALSE for a character that belongs to no gap. */
static gboolean
add_to_gap (ConvGap *gap, gchar character, ConvRowEnds ends)
{
  if (character == '\n' && ends != CONV_ROWS_BY_BRACKET)
    *gap = (ConvGap) { .ends_row = TRUE };
  else if (character == ';' && ends == CONV_ROWS_BY_LINE_OR_SEMICOLON)
    *gap = (ConvGap) { .ends_row = TRUE,
      .row_semicolons = gap->row_semicolons + 1 };
  else if (character == ';')
    gap->semicolons++;
  else if (character == ',')
    gap->commas++;
  else if (character == '\t')
    gap->tabs++;
  else if (character == ' ' || character == '\n')
    gap->spaces++;
  else
    return FALSE;
  return TRUE;
}

ConvGap
conv_scan_gap (const gchar **at, ConvRowEnds ends)
{
  ConvGap gap = { 0 };

  for (;; (*at)++) {
    /* Writers that quote every cell quote the empty ones too. */
    if ((*at)[0] == '"' && (*at)[1] == '"')
      (*at)++;
    else if (!add_to_gap (&gap, **at, ends))
      return gap;
  }
}

gboolean
conv_gap_has_empty_cell (ConvGap gap, gboolean starts_row)
{
  return gap.commas + gap.semicolons > (starts_row ? 0 : 1) ||
      gap.row_semicolons > 1;
}

/* `character` may be the text's end. */
static gboolean
ends_cell (gchar character, const gchar *stops)
{
  return strchr (GAP_CHARACTERS, character) || strchr (stops, character);
}

static gboolean
scan_quoted (const gchar **at, const gchar *stops, ConvCell *cell)
{
  const gchar closers[] = { **at, '\n', '\0' };

  if (**at != '"' && **at != '\'')
    return FALSE;

  const gchar *first = *at + 1 + strspn (*at + 1, " ");
  const gchar *end = first + strcspn (first, closers);

  if (*end != **at || !ends_cell (end[1], stops))
    return FALSE;
  *at = end + 1;
  while (end > first && end[-1] == ' ')
    end--;
  *cell =
      (ConvCell) { .text = first, .length = end - first, .is_quoted = TRUE };
  return TRUE;
}

ConvCell
conv_scan_cell (const gchar **at, const gchar *stops, gboolean decimal_commas)
{
  ConvCell cell = { .text = *at };
  const gchar *end = *at;

  if (scan_quoted (at, stops, &cell))
    return cell;
  while (!ends_cell (*end, stops) ||
      (decimal_commas && *end == ',' && end > *at &&
          g_ascii_isdigit (end[-1]) && g_ascii_isdigit (end[1])))
    end++;
  cell.length = end - *at;
  *at = end;
  return cell;
}
