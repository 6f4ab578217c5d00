/* SPDX-License-Identifier: MIT */

/* On the CPU an effect is first worked out along each row of cells, for every
 * column of samples that the shape may touch. Painting then only goes from one
 * such row to the next. */
#pragma once

#include "core/base/stop.h"
#include "core/base/workers.h"
#include "core/effect/cells.h"
#include "cpu/scratch.h"

/* Those of one shape in one plane. `fill` has one row. */
typedef struct {
  gsize start;      /* among the values of all */
  gint left, count; /* of a row: its first byte in the plane, and its samples */
  ConvCellAxis down;
} ConvCellRows;

typedef struct {
  const ConvPaint *paint;
  const ConvCells *cells;
  const ConvStop *stop;

  GArray *rows; /* of ConvCellRows, for each plane of each shape */
  gfloat *values;
  gsize bytes; /* of those */
} ConvCellTable;

/* Start the table with its first three members. This makes its rows, for the
 * tiles that a window of pixels touches. */
void conv_cell_table_lay_out (ConvCellTable *table, ConvRect window);

/* The values then lie in `memory`. */
gboolean conv_cell_table_fill (ConvCellTable *table, ConvScratch *memory,
    ConvWorkers *workers, GError **error);

void conv_cell_table_clear (ConvCellTable *table);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ConvCellTable, conv_cell_table_clear)

static inline ConvCellRows *
conv_cell_table_find (const ConvCellTable *table, gint shape, gint plane)
{
  return &g_array_index (table->rows, ConvCellRows,
      (gsize) shape * table->paint->blend.n_planes + plane);
}

static inline gfloat *
conv_cell_table_row (
    const ConvCellTable *table, const ConvCellRows *rows, gint row)
{
  return table->values + rows->start + (gsize) row * rows->count;
}
