/* SPDX-License-Identifier: MIT */

/* Collects cells into rows of equal length. */
#pragma once

#include "core/filter/taps.h"
#include "core/parse/cells.h"
#include "core/parse/fault.h"

typedef struct {
  ConvCell cell;
  gdouble value;
} ConvEntry;

/* Where an error lies: in the text, and in the matrix, counted from 0. */
typedef struct {
  const gchar *at;
  gint row, column;
} ConvPlace;

/* What a point or a comma within numbers has turned out to be. */
typedef struct {
  gboolean is_decimal; /* some cell can only be read that way */
  ConvCell ambiguous;  /* the first cell where it may separate thousands */
  gint ambiguous_index;
} ConvMark;

typedef struct {
  const gchar *text;  /* that the cells point into, from its first line */
  GArray *entries;    /* of ConvEntry */
  gint columns, rows; /* of the rows that have ended */
  gdouble multiplier, divisor;
  ConvMark point, comma;
} ConvTable;

ConvTable conv_table_new (const gchar *text);
void conv_table_clear (ConvTable *table);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ConvTable, conv_table_clear)

/* The cells that the open row has so far. */
gint conv_table_open_cells (const ConvTable *table);

static inline const ConvEntry *
conv_table_entry (const ConvTable *table, gint index)
{
  return &g_array_index (table->entries, ConvEntry, index);
}

/* The place of a value in the rows that have ended. */
ConvPlace conv_table_place (const ConvTable *table, gint index);

/* The place of the value that would come next, whose text is at `at`. */
ConvPlace conv_table_next_place (const ConvTable *table, const gchar *at);

/* conv_text_fail, with the place in front. */
gboolean conv_table_fail (const ConvTable *table, ConvPlace place,
    GError **error, const gchar *format, ...) G_GNUC_PRINTF (4, 5);

gboolean conv_table_add_cell (ConvTable *table, ConvCell cell, GError **error);

/* Handles the gap before a cell that starts at `end`. */
gboolean conv_table_add_gap (
    ConvTable *table, ConvGap gap, const gchar *end, GError **error);

/* Does nothing if the open row has no cells. */
gboolean conv_table_end_row (ConvTable *table, GError **error);

/* The values as a text, in rows of `columns`. */
gchar *conv_table_spell (const ConvTable *table, gint columns);

/* Scales the values, and checks their range and their decimal marks. */
ConvTaps *conv_table_to_taps (const ConvTable *table, GError **error);
