/* SPDX-License-Identifier: MIT */

#include "core/parse/read.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#include "core/parse/brackets.h"
#include "core/parse/clean.h"
#include "core/parse/labels.h"
#include "core/parse/names.h"
#include "core/parse/octave.h"
#include "core/parse/plain.h"

/* FFmpeg's convolution filter takes a square as one row. */
static gboolean
check_not_flattened (const ConvTable *table, GError **error)
{
  const gint side = (gint) lround (sqrt (table->columns));

  if (table->rows > 1 || side * side != table->columns ||
      (side != 3 && side != 5 && side != 7))
    return TRUE;

  g_autofree gchar *square = conv_table_spell (table, side);
  g_autofree gchar *row = conv_table_spell (table, table->columns);

  return conv_text_fail (error,
      "one row of %d values can be read two ways. Write \"%s\" for a square of %dx%d, or \"[%s]\" for a row",
      table->columns, square, side, side, row);
}

static gboolean
read_matrix (ConvTable *table, const ConvOctaveHeader *header,
    ConvTextKind kind, GError **error)
{
  if (header->order == CONV_OCTAVE_DIAGONAL ||
      header->order == CONV_OCTAVE_COLUMNS)
    return conv_octave_read_list (table, header, table->text, error);

  const ConvTitles titles = conv_text_find_titles (table->text);

  if (strpbrk (titles.matrix, "[{"))
    return conv_brackets_read (table, titles.matrix, error);
  if (header->order == CONV_OCTAVE_ROWS)
    return conv_plain_read (table, titles.matrix, error);
  return conv_labels_check_names (table, titles, error) &&
      conv_plain_read (table, titles.matrix, error) &&
      conv_labels_check_values (table, titles, error) &&
      (kind != CONV_TEXT_TYPED || check_not_flattened (table, error));
}

static gboolean
check_size (const ConvTable *table, ConvTextKind kind, GError **error)
{
  const gint longest = MAX (table->columns, table->rows);
  const gboolean is_axis = MIN (table->columns, table->rows) == 1;

  if (table->rows == 0)
    return conv_text_fail (error, "the text is empty: it holds no number");
  if (kind != CONV_TEXT_AXIS) {
    return longest <= CONV_MAX_MATRIX_SIDE ||
        conv_text_fail (error,
            "the matrix has %d row(s) of %d, and the limit is %dx%d. kernel-x and kernel-y take up to %d taps each",
            table->rows, table->columns, CONV_MAX_MATRIX_SIDE,
            CONV_MAX_MATRIX_SIDE, CONV_MAX_AXIS_TAPS);
  }
  if (!is_axis) {
    return conv_text_fail (error,
        "it takes one row or one column, and this is a matrix of %d rows of %d. Set that as kernel",
        table->rows, table->columns);
  }
  return longest <= CONV_MAX_AXIS_TAPS ||
      conv_text_fail (error, "it has %d taps, and the limit is %d", longest,
          CONV_MAX_AXIS_TAPS);
}

static ConvKernel *
read_name (const gchar *name, ConvTextKind kind, GError **error)
{
  if (kind == CONV_TEXT_AXIS) {
    g_autofree gchar *shown = conv_text_excerpt (name, strlen (name));

    conv_text_fail (error,
        "row 1, column 1: \"%s\" is not a number. Only kernel takes a name",
        shown);
    return NULL;
  }

  g_autoptr (ConvTaps) matrix = conv_name_to_matrix (name, error);

  return matrix ? conv_kernel_new_matrix (matrix, TRUE) : NULL;
}

ConvKernel *
conv_kernel_read (
    const gchar *bytes, gsize size, ConvTextKind kind, GError **error)
{
  g_autofree gchar *text = conv_text_decode (bytes, size, error);
  g_auto (ConvTable) table = conv_table_new (text);
  ConvOctaveHeader header;

  if (!text || !conv_octave_read_header (text, &header, error))
    return NULL;

  gchar *body = conv_text_strip (text, error);

  if (!body)
    return NULL;
  if (conv_text_is_name (body))
    return read_name (g_strstrip (body), kind, error);

  if (!read_matrix (&table, &header, kind, error) ||
      !check_size (&table, kind, error))
    return NULL;

  g_autoptr (ConvTaps) matrix = conv_table_to_taps (&table, error);

  return matrix ? conv_kernel_new_matrix (matrix, FALSE) : NULL;
}

gboolean
conv_file_check (const gchar *path, guint64 *size, GError **error)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return conv_text_fail (
        error, "cannot read the file: %s", g_strerror (errno));
  if (!S_ISREG (status.st_mode))
    return conv_text_fail (error, "it is not a regular file");
  *size = status.st_size;
  return TRUE;
}

ConvKernel *
conv_kernel_read_file (const gchar *path, GError **error)
{
  g_autofree gchar *name = g_filename_display_name (path);
  g_autofree gchar *bytes = NULL;
  guint64 length = 0;
  gsize size = 0;
  ConvKernel *kernel = NULL;

  if (conv_file_check (path, &length, error) &&
      conv_text_check_length (length, error) &&
      g_file_get_contents (path, &bytes, &size, error))
    kernel = conv_kernel_read (bytes, size, CONV_TEXT_SAVED, error);
  if (!kernel)
    g_prefix_error (error, "%s: ", name);
  return kernel;
}
