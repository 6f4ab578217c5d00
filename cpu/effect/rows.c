/* SPDX-License-Identifier: MIT */

/* A row of cells is first summed down its columns, which is one loop for any
 * format, and then along each cell. */

#include "cpu/effect/rows.h"

#include "cpu/dsp/words.h"
#include "cpu/weights.h"

G_STATIC_ASSERT ((guint64) CONV_MASK_MAX_SIDE *G_MAXUINT16 <= G_MAXUINT32);

/* One row of a shape's cells, in one plane. */
typedef struct {
  gint shape, plane, row;
} Task;

typedef struct {
  const ConvCellTable *table;
  const GArray *tasks;
} Tasks;

/* The samples in a row of cells, and the sum down each of their columns. */
typedef struct {
  ConvBox box; /* of the shape */
  ConvRect bytes;
  guint32 *sums;
} Strip;

/* It is inlined so that `size`, the bytes of a sample, is a constant. */
static inline __attribute__ ((always_inline)) void
add_row (guint32 *restrict sums, const guint8 *restrict bytes, gint count,
    gint shift, gint max, gint size)
{
  for (gsize i = 0; i < (gsize) count; i++) {
    const gint word = conv_read_word (bytes + i * size, size);

    sums[i] += size == 1 ? word : word >> shift & max;
  }
}

static void
sum_columns (guint32 *sums, const ConvBlendPlane *plane, ConvRect bytes)
{
  const ConvCoding coding = plane->coding;

  for (gint y = bytes.y; y < bytes.y + bytes.height; y++) {
    const guint8 *row = plane->in + y * plane->in_stride + bytes.x;

    if (coding.type == CONV_SAMPLE_U8)
      add_row (sums, row, bytes.width, 0, 0, 1);
    else
      add_row (sums, row, bytes.width / 2, coding.shift, coding.max, 2);
  }
}

static Strip
sum_strip (const ConvCellTable *table, Task task)
{
  const ConvBlendPlane *plane = &table->paint->blend.planes[task.plane];
  const ConvBox box = g_array_index (table->cells->boxes, ConvBox, task.shape);
  const ConvCellAxis units =
      conv_cell_axis (box.left, box.right, plane->unit.shift, 1);
  const ConvCellAxis down =
      conv_cell_table_find (table, task.shape, task.plane)->down;
  const gint top = conv_cell_edge (down, task.row);
  const ConvRect bytes = { units.first * plane->unit.bytes, top,
    units.length * plane->unit.bytes,
    conv_cell_edge (down, task.row + 1) - top };
  const Strip strip = { box, bytes, g_new0 (guint32, bytes.width) };

  sum_columns (strip.sums, plane, bytes);
  return strip;
}

/* `size` is the bytes of a sample. */
static void
find_means (gfloat *means, const Strip *strip, const ConvEffectChannel *channel,
    ConvCellAxis across, gint size)
{
  for (gint column = 0; column < across.cells; column++) {
    const gint begin = conv_cell_edge (across, column);
    const gint end = conv_cell_edge (across, column + 1);
    guint64 sum = 0;

    for (gint x = begin; x < end; x++)
      sum +=
          strip->sums[(x * channel->step + channel->offset - strip->bytes.x) >>
              (size - 1)];
    means[column] = conv_mean (sum, (end - begin) * strip->bytes.height);
  }
}

/* For `fill` the strip has no sums. */
static void
write_channel (const ConvCellTable *table, Task task, const Strip *strip,
    const ConvEffectChannel *channel)
{
  const ConvEffect effect = table->paint->effect;
  const ConvCellRows *rows =
      conv_cell_table_find (table, task.shape, task.plane);
  const gint size =
      conv_sample_bytes (&table->paint->blend.planes[task.plane].coding);
  const ConvCellAxis across = conv_cell_axis (
      strip->box.left, strip->box.right, channel->x_shift, effect.cells);
  gfloat *values = conv_cell_table_row (table, rows, task.row);
  g_autofree gfloat *means = g_new0 (gfloat, across.cells);

  if (strip->sums)
    find_means (means, strip, channel, across, size);
  else
    means[0] = channel->fill;
  for (gint i = channel->offset / size, x = rows->left / channel->step;
      i < rows->count; i += channel->step / size, x++) {
    const ConvBetween at = conv_cell_locate (across, x, effect.kind);

    /* Both cells lie on the axis.
     * NOLINTNEXTLINE(clang-analyzer-security.ArrayBound) */
    values[i] = conv_lerp (means[at.first], means[at.next], at.share);
  }
}

static gboolean
run_task (gpointer data, gint index, gint thread, GError **error)
{
  const Tasks *all = data;
  const ConvPaint *paint = all->table->paint;
  const Task task = g_array_index (all->tasks, Task, index);
  const Strip strip = paint->effect.kind == CONV_EFFECT_FILL
      ? (Strip) { 0 }
      : sum_strip (all->table, task);

  for (gint i = 0; i < paint->n_channels; i++) {
    if (paint->channels[i].plane == task.plane)
      write_channel (all->table, task, &strip, &paint->channels[i]);
  }
  g_free (strip.sums);
  return conv_stop_check (all->table->stop, error);
}

/* The rows span those of the tiles that the shape and its feather touch. */
static ConvCellRows
lay_out_rows (const ConvPaint *paint, ConvBox box, gint index, ConvRect tiles)
{
  const ConvBlendPlane *plane = &paint->blend.planes[index];
  const gint feather = paint->blend.weighting.feather;
  const gint left = MAX (box.left - feather, tiles.x) & -CONV_NEAR_TILE_WIDTH;
  const gint right = conv_round_up (
      MAX (MIN (box.right + 1 + feather, tiles.x + tiles.width), left),
      CONV_NEAR_TILE_WIDTH);

  return (ConvCellRows) {
    .left = (left >> plane->unit.shift) * plane->unit.bytes,
    .count = ((right - left) >> plane->unit.shift) * plane->unit.bytes /
        conv_sample_bytes (&plane->coding),
    .down = conv_cell_axis (box.top, box.bottom, plane->y_shift,
        paint->effect.kind == CONV_EFFECT_FILL ? 1 : paint->effect.cells),
  };
}

void
conv_cell_table_lay_out (ConvCellTable *table, ConvRect window)
{
  const ConvRect tiles = conv_rect_round_out (
      window, (ConvSize) { CONV_NEAR_TILE_WIDTH, CONV_NEAR_TILE_HEIGHT });
  const ConvBox surroundings = conv_cells_surroundings (table->cells, tiles);
  const GArray *boxes = table->cells->boxes;
  const gint n_planes = table->paint->blend.n_planes;
  gsize count = 0;

  table->rows = g_array_new (FALSE, FALSE, sizeof (ConvCellRows));
  for (gint i = 0; i < (gint) boxes->len * n_planes; i++) {
    const ConvBox box = g_array_index (boxes, ConvBox, i / n_planes);
    ConvCellRows rows = lay_out_rows (table->paint, box, i % n_planes, tiles);

    rows.start = count;
    if (conv_box_nearest (box, surroundings) > 0)
      rows.count = 0;
    count += (gsize) rows.down.cells * rows.count;
    g_array_append_val (table->rows, rows);
  }
  table->bytes = (count + 1) * sizeof (gfloat);
}

gboolean
conv_cell_table_fill (ConvCellTable *table, ConvScratch *memory,
    ConvWorkers *workers, GError **error)
{
  const gint n_planes = table->paint->blend.n_planes;
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  Tasks all = { table, tasks };

  for (gint i = 0; i < (gint) table->rows->len; i++) {
    const ConvCellRows *rows = &g_array_index (table->rows, ConvCellRows, i);

    for (Task task = { i / n_planes, i % n_planes };
        rows->count > 0 && task.row < rows->down.cells; task.row++)
      g_array_append_val (tasks, task);
  }
  table->values = conv_scratch_reserve (memory, table->bytes, error);
  return table->values &&
      conv_workers_run (workers, (gint) tasks->len, run_task, &all, error);
}

void
conv_cell_table_clear (ConvCellTable *table)
{
  g_clear_pointer (&table->rows, g_array_unref);
}
