/* SPDX-License-Identifier: MIT */

/* Octave's `save -text` writes most matrices row by row under comments. For the
 * others those comments say what the numbers mean, and must not be skipped. */
#pragma once

#include "core/parse/table.h"

typedef enum {
  CONV_OCTAVE_NONE, /* not a file of Octave's */
  CONV_OCTAVE_ROWS,
  CONV_OCTAVE_DIAGONAL,
  CONV_OCTAVE_COLUMNS, /* the two sizes, then column after column */
} ConvOctaveOrder;

typedef struct {
  ConvOctaveOrder order;
  gint columns, rows; /* of a diagonal matrix */
} ConvOctaveHeader;

/* Refuses a file that holds anything but one real matrix. */
gboolean conv_octave_read_header (
    const gchar *text, ConvOctaveHeader *header, GError **error);

/* Reads the values for CONV_OCTAVE_DIAGONAL and CONV_OCTAVE_COLUMNS. The
 * comments must have been removed from `text`. */
gboolean conv_octave_read_list (ConvTable *table,
    const ConvOctaveHeader *header, const gchar *text, GError **error);
