/* SPDX-License-Identifier: MIT */

#include "core/parse/titles.h"

#include <string.h>

#include "core/parse/cells.h"
#include "core/parse/number.h"

#define UTF8_UNKNOWN "\xef\xbf\xbd"

/* What separates the words of a title. */
#define WORD_BREAKS " \t,;=*()[]{}\"'"

/* What R, pandas, databases and spreadsheets write into a cell that holds no
 * number. A line of these is a row of the matrix. */
static gboolean
stands_for_value (const gchar *word, gsize length)
{
  static const gchar *const words[] = { "NA", "N/A", "N.A.", "<NA>", "null",
    "None", "nil", "missing", "undefined", "true", "false" };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++) {
    if (length == strlen (words[i]) &&
        g_ascii_strncasecmp (word, words[i], length) == 0)
      return TRUE;
  }
  return FALSE;
}

/* Whether it is a word in another encoding than UTF-8. A minus sign in such an
 * encoding looks similar, but ends in a digit. */
static gboolean
is_foreign_word (const gchar *word, gsize length)
{
  return g_str_has_prefix (word, UTF8_UNKNOWN) &&
      !g_ascii_isdigit (word[length - 1]);
}

/* As in "K = ..." or "K <-". Excel's "sep=;" only names the separator. */
static gboolean
is_assignment (const gchar *line)
{
  const gchar *name = line + strspn (line, " \t");
  const gchar *after =
      name + strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.");
  const gchar *sign = after + strspn (after, " \t");

  return after > name && !g_str_has_prefix (name, "sep=") &&
      (*sign == '=' || g_str_has_prefix (sign, "<-"));
}

gboolean
conv_line_is_blank (const gchar *line)
{
  return strspn (line, " \t,;\"") == strcspn (line, "\n");
}

/* A line that has words but no number, and does not lead up to a value. */
static gboolean
is_title (const gchar *line)
{
  const gchar *end = line + strcspn (line, "\n");
  gboolean has_word = FALSE;
  gdouble value = 0;

  for (const gchar *at = line + strspn (line, WORD_BREAKS); at < end;) {
    const gsize length = strcspn (at, WORD_BREAKS "\n");

    if (conv_number_parse (at, length, &value))
      return FALSE;
    has_word |= !stands_for_value (at, length) &&
        (g_unichar_isalpha (g_utf8_get_char (at)) ||
            is_foreign_word (at, length));
    at += length + strspn (at + length, WORD_BREAKS);
  }
  while (end[-1] == ' ' || end[-1] == '\t')
    end--;
  return has_word && !is_assignment (line) && !strchr ("([{", end[-1]);
}

ConvTitles
conv_text_find_titles (const gchar *text)
{
  const gchar *last = NULL;

  for (const gchar *line = text; *line; line = conv_next_line (line)) {
    if (conv_line_is_blank (line))
      continue;
    if (!is_title (line))
      return (ConvTitles) { .last = last, .matrix = line };
    last = line;
  }
  return (ConvTitles) { .last = NULL, .matrix = text };
}
