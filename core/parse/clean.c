/* SPDX-License-Identifier: MIT */

#include "core/parse/clean.h"

#include <string.h>

#include "core/parse/cells.h"
#include "core/parse/fault.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define UTF8_MINUS "\xe2\x88\x92"

static const gchar *
find_utf16 (const gchar *bytes, gsize size)
{
  if (size < 2)
    return NULL;
  if (memcmp (bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))
    return "UTF-16LE";
  if (memcmp (bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]))
    return "UTF-16BE";
  return NULL;
}

static void
simplify_characters (gchar *text)
{
  const gchar *from = text;

  if (g_str_has_prefix (from, UTF8_BOM))
    from += strlen (UTF8_BOM);
  while (*from) {
    if (*from == UTF8_MINUS[0] && g_str_has_prefix (from, UTF8_MINUS)) {
      from += strlen (UTF8_MINUS);
      *text++ = '-';
    } else if (*from == '\r') {
      from += from[1] == '\n' ? 2 : 1;
      *text++ = '\n';
    } else {
      *text++ = *from++;
    }
  }
  *text = '\0';
}

gboolean
conv_text_check_length (guint64 size, GError **error)
{
  return size <= CONV_MAX_TEXT_BYTES ||
      conv_text_fail (error,
          "the text has %" G_GUINT64_FORMAT " bytes, and the limit is 4 MiB",
          size);
}

gchar *
conv_text_decode (const gchar *bytes, gsize size, GError **error)
{
  const gchar *utf16 = find_utf16 (bytes, size);
  g_autofree gchar *converted = NULL;

  if (!conv_text_check_length (size, error))
    return NULL;
  if (utf16) {
    bytes = converted =
        g_convert (bytes, (gssize) size, "UTF-8", utf16, NULL, &size, NULL);
    if (!converted) {
      conv_text_fail (error, "it is not text in UTF-8 or UTF-16");
      return NULL;
    }
  }

  if (memchr (bytes, '\0', size)) {
    conv_text_fail (error,
        "it is not text, but a workbook or another binary file. Save it as CSV or as text");
    return NULL;
  }

  /* Bytes of another encoding do no harm in a title or a comment. */
  gchar *text = g_utf8_make_valid (bytes, (gssize) size);

  simplify_characters (text);
  return text;
}

/* What a spreadsheet writes for a cell that it could not compute, in any of its
 * languages: #DIV/0!, #NAME?, #N/A, #WERT!, #NV. */
static gboolean
is_failed_cell (const gchar *text)
{
  enum {
    MAX_LENGTH = 20
  };
  gsize length = 0;

  for (; !strchr (" ,;\t\n\"", text[length]); length++) {
    if (length == MAX_LENGTH || g_ascii_islower (text[length]))
      return FALSE;
  }
  return *text == '#' && length >= 3 &&
      (strchr ("!?", text[length - 1]) || g_str_has_prefix (text, "#N/") ||
          (length == 3 && g_str_has_prefix (text, "#NV")));
}

/* Whether the % at `sign` looks like a percentage, as in "25%;50%", and not
 * like the start of a comment. `end` is the end of the line. */
static gboolean
is_percentage (const gchar *text, const gchar *sign, const gchar *end)
{
  const gchar *last = sign;
  gboolean has_more = FALSE;

  while (last > text && last[-1] == ' ')
    last--;
  if (*sign != '%' || last == text || !g_ascii_isdigit (last[-1]))
    return FALSE;
  for (const gchar *at = sign + 1; at < end; at++) {
    if (g_ascii_isalpha (*at))
      return FALSE;
    has_more |= *at == '%';
  }
  return last == sign || has_more;
}

/* Blanks out a pair of quotes that encloses all of the text but its leading and
 * trailing blanks. */
static void
strip_outer_quotes (gchar *text)
{
  gchar *first = text + strspn (text, CONV_BLANKS);
  gchar *second =
      *first == '"' || *first == '\'' ? strchr (first + 1, *first) : NULL;

  if (second && second[1 + strspn (second + 1, CONV_BLANKS)] == '\0')
    *first = *second = ' ';
}

static gboolean
strip_comments (gchar *text, GError **error)
{
  for (gchar *at = strpbrk (text, "#%"); at; at = strpbrk (at + 1, "#%")) {
    if (is_failed_cell (at))
      continue;

    const gsize length = strcspn (at, "\n");

    if (is_percentage (text, at, at + length)) {
      g_autofree gchar *line = conv_text_name_line (text, at);

      return conv_text_fail (error,
          "%sa %% after a number can be read two ways. Write 0.25 for \"25%%\", or \"25 # ...\" for a comment",
          line);
    }
    memset (at, ' ', length);
    at += length - 1;
  }
  return TRUE;
}

gchar *
conv_text_strip (gchar *text, GError **error)
{
  /* A comment may lie within the quotes, or outside. */
  strip_outer_quotes (text);
  if (!strip_comments (text, error))
    return NULL;
  strip_outer_quotes (text);
  return text;
}
