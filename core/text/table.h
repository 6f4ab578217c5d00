/* SPDX-License-Identifier: MIT */

/* Collects cells into rows of equal length. */
#pragma once

#include "core/taps.h"
#include "core/text/cells.h"
#include "core/text/fault.h"

/* What a point or a comma within numbers has turned out to be. */
typedef struct {
  gboolean is_decimal; /* in some cell, beyond doubt */
  ConvCell doubted;    /* the first in which it could set off thousands */
  gint doubted_index;
} ConvMark;

/* It points into the text that its cells come from. */
typedef struct {
  GArray *values;     /* of gdouble */
  gint columns, rows; /* of the rows that have ended */
  gdouble multiplier, divisor;
  ConvMark point, comma;
} ConvTable;

ConvTable conv_table_new (void);
void conv_table_clear (ConvTable *table);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ConvTable, conv_table_clear)

/* The cells that the open row has so far. */
gint conv_table_open_cells (const ConvTable *table);

/* conv_text_fail, with the place of the next cell in front. */
gboolean conv_table_fail (const ConvTable *table, GError **error,
    const gchar *format, ...) G_GNUC_PRINTF (3, 4);

gboolean conv_table_add_cell (ConvTable *table, ConvCell cell, GError **error);

/* Takes a gap that a cell follows. */
gboolean conv_table_add_gap (ConvTable *table, ConvGap gap, GError **error);

/* A row without cells is no row. */
gboolean conv_table_end_row (ConvTable *table, GError **error);

/* The values as a text, in rows of `columns`. */
gchar *conv_table_spell (const ConvTable *table, gint columns);

/* Scales the values, and checks their range and their decimal marks. */
ConvTaps *conv_table_to_taps (const ConvTable *table, GError **error);
