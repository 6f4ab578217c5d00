/* SPDX-License-Identifier: MIT */

/* A row of cells is first summed down its columns, which is one loop for any
 * format, and then along each cell. */

#include "cpu/effect/means.h"

#include "cpu/tiles.h"

G_STATIC_ASSERT ((guint64) CONV_MASK_MAX_SIDE *G_MAXUINT16 <= G_MAXUINT32);

/* One row of a shape's cells, in one plane. */
typedef struct {
  const ConvCellGrid *grid;
  gint plane, row;
} Task;

typedef struct {
  const ConvMeansJob *job;
  const GArray *tasks;
} Tasks;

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

/* `sums` are those of the samples in `bytes`. */
static void
sum_cells (const ConvMeansJob *job, const Task *task, gint index,
    const guint32 *sums, ConvRect bytes)
{
  const ConvPaint *paint = job->paint;
  const ConvEffectChannel *channel = &paint->channels[index];
  const gint shift =
      conv_sample_bytes (&paint->blend.planes[task->plane].coding) - 1;
  const ConvCellAxis across = conv_grid_across (paint, task->grid, index);

  for (gint column = 0; column < across.cells; column++) {
    const gint begin = conv_cell_edge (across, column);
    const gint end = conv_cell_edge (across, column + 1);
    guint64 sum = 0;

    for (gint x = begin; x < end; x++)
      sum += sums[(x * channel->step + channel->offset - bytes.x) >> shift];
    job->means[conv_mean_index (task->grid, column, task->row, index)] =
        conv_mean (sum, (end - begin) * bytes.height);
  }
}

static ConvRect
find_bytes (const ConvPaint *paint, const Task *task)
{
  const ConvBlendUnit *unit = &paint->blend.planes[task->plane].unit;
  const ConvCellAxis units = conv_cell_axis (
      task->grid->box.left, task->grid->box.right, unit->shift, 1);
  const ConvCellAxis down = conv_grid_down (paint, task->grid, task->plane);
  const gint top = conv_cell_edge (down, task->row);

  return (ConvRect) { units.first * unit->bytes, top,
    units.length * unit->bytes, conv_cell_edge (down, task->row + 1) - top };
}

static gboolean
run_task (gpointer data, gint index, gint thread, GError **error)
{
  const Tasks *all = data;
  const ConvPaint *paint = all->job->paint;
  const Task *task = &g_array_index (all->tasks, Task, index);
  const ConvRect bytes = find_bytes (paint, task);
  g_autofree guint32 *sums = g_new0 (guint32, bytes.width);

  sum_columns (sums, &paint->blend.planes[task->plane], bytes);
  for (gint i = 0; i < paint->n_channels; i++) {
    if (paint->channels[i].plane == task->plane)
      sum_cells (all->job, task, i, sums, bytes);
  }
  return conv_stop_check (all->job->stop, error);
}

static void
add_tasks (GArray *tasks, const ConvPaint *paint, const ConvCellGrid *grid)
{
  for (Task task = { grid }; task.plane < paint->blend.n_planes; task.plane++) {
    const gint rows = conv_grid_down (paint, grid, task.plane).cells;

    for (task.row = 0; task.row < rows; task.row++)
      g_array_append_val (tasks, task);
  }
}

gboolean
conv_cpu_find_means (const ConvMeansJob *job, ConvRect window,
    ConvWorkers *workers, GError **error)
{
  const ConvBox surroundings = conv_cells_surroundings (job->cells, window);
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  Tasks all = { job, tasks };

  for (guint i = 0; i < job->cells->grids->len; i++) {
    const ConvCellGrid *grid =
        &g_array_index (job->cells->grids, ConvCellGrid, i);

    if (conv_box_nearest (grid->box, surroundings) == 0)
      add_tasks (tasks, job->paint, grid);
  }
  return conv_workers_run (workers, (gint) tasks->len, run_task, &all, error);
}
