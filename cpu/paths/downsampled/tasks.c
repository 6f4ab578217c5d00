/* SPDX-License-Identifier: MIT */

#include "cpu/paths/downsampled/tasks.h"

#include "core/picture/pitch.h"
#include "core/picture/tiling.h"

/* A tile's rows should stay in the second cache. */
#define MOST_TILE_WIDTH 2304
/* Each tile repeats the work of CONV_SPLINE_OVERLAP cells on each axis. */
#define LEAST_TILE_CELLS 16
#define USUAL_TILE_CELLS 96
/* With a kernel a tile is kept whole, in the second cache. */
#define KEPT_TILE_WIDTH 384
#define KEPT_TILE_HEIGHT 128
/* Between boxes, small tiles can leave more out. */
#define MASKED_TILE_CELLS 72

gsize
conv_blur_count_floats (const ConvBlur *blur, ConvRect cells)
{
  return (gsize) conv_work_pitch (cells.width + CONV_ROW_OVERRUN) *
      blur->n_terms * cells.height;
}

/* One of the two halves of the work. */
typedef struct {
  gboolean (*run) (
      const ConvBlurJob *job, ConvRect rect, ConvRowPool *pool, GError **error);
  gsize (*count_bytes) (const ConvBlurJob *job, ConvRect rect);
  GArray *tasks;
  gsize bytes;
} Half;

typedef struct {
  const ConvBlurJob *job;
  ConvRect rect;
} Task;

static void
add_task (Half *half, const ConvBlurJob *job, ConvRect rect)
{
  const Task task = { job, rect };

  if (conv_rect_is_empty (rect))
    return;
  g_array_append_val (half->tasks, task);
  half->bytes = MAX (half->bytes, half->count_bytes (job, rect));
}

static gboolean
run_task (
    gconstpointer data, gint index, ConvCpuScratch *scratch, GError **error)
{
  const Half *half = data;
  const Task *task = &g_array_index (half->tasks, Task, index);
  ConvRowPool pool = { conv_scratch_reserve (
      &scratch->planes, half->bytes, error) };

  return pool.memory && half->run (task->job, task->rect, &pool, error);
}

/* Equal tiles, for each thread as many. Sizes are in the rectangle's units. */
static ConvTiling
cut_up (ConvRect rect, ConvSize usual, gint least_height, gint n_threads)
{
  const gint columns = conv_divide_up (rect.width, usual.width);
  const gint wanted =
      conv_round_up (columns * MAX (rect.height / usual.height, 1), n_threads);
  const gint bands = MIN (conv_divide_up (wanted, columns),
      conv_divide_up (rect.height, least_height));

  return (ConvTiling) { rect, conv_divide_up (rect.width, columns),
    conv_divide_up (rect.height, bands) };
}

/* Each tile shrinks to what the windows need of it. */
static void
add_reducing (
    Half *half, const ConvBlurJob *job, const GArray *needs, gint n_threads)
{
  /* Tiles in a wide border would all read the same columns. */
  const gint width = job->blur->op->in.width <= MOST_TILE_WIDTH
      ? job->held.width
      : MOST_TILE_WIDTH / job->blur->across.cell;
  const ConvSize usual = needs->len > 1
      ? (ConvSize) { MASKED_TILE_CELLS, MASKED_TILE_CELLS }
      : (ConvSize) { width, USUAL_TILE_CELLS };
  const ConvTiling tiling =
      cut_up (job->held, usual, LEAST_TILE_CELLS, n_threads);
  const gint per_row = conv_divide_up (job->held.width, tiling.tile_width);
  g_autofree ConvRect *parts = g_new0 (ConvRect, conv_tiling_count (&tiling));

  for (guint i = 0; i < needs->len; i++) {
    const ConvRect need = g_array_index (needs, ConvRect, i);
    const ConvRect tiles =
        conv_rect_cells ((ConvRect) { need.x - job->held.x,
                             need.y - job->held.y, need.width, need.height },
            (ConvSize) { tiling.tile_width, tiling.tile_height });

    for (gint j = 0; j < tiles.width * tiles.height; j++) {
      const gint at =
          (tiles.y + j / tiles.width) * per_row + tiles.x + j % tiles.width;

      parts[at] = conv_rect_union (parts[at],
          conv_rect_intersect (need, conv_tiling_tile (&tiling, at)));
    }
  }
  for (gint i = 0; i < conv_tiling_count (&tiling); i++)
    add_task (half, job, parts[i]);
}

static void
add_expanding (
    Half *half, const ConvBlurJob *job, ConvRect window, gint n_threads)
{
  const gint cell = job->blur->down.cell;
  const ConvSize usual = job->blur->kernel.count > 0
      ? (ConvSize) { KEPT_TILE_WIDTH, KEPT_TILE_HEIGHT }
      : (ConvSize) { MOST_TILE_WIDTH, USUAL_TILE_CELLS * cell };
  const ConvTiling tiling =
      cut_up (window, usual, LEAST_TILE_CELLS * cell / 2, n_threads);

  for (gint i = 0; i < conv_tiling_count (&tiling); i++)
    add_task (half, job, conv_tiling_tile (&tiling, i));
}

/* Also finds the cells that the job must hold. */
static void
add_tasks (
    Half halves[2], ConvBlurJob *job, const GArray *windows, gint n_threads)
{
  g_autoptr (GArray) needs = g_array_new (FALSE, FALSE, sizeof (ConvRect));

  for (guint i = 0; i < windows->len; i++) {
    const ConvRect window = conv_channels_window (
        job->blur->op, g_array_index (windows, ConvRect, i));

    if (conv_rect_is_empty (window))
      continue;

    const ConvRect cells = conv_blur_cells (job->blur, window);

    g_array_append_val (needs, cells);
    job->held = conv_rect_union (job->held, cells);
    add_expanding (&halves[1], job, window,
        conv_divide_up (n_threads, (gint) windows->len));
  }
  job->pitch = conv_work_pitch (job->held.width + CONV_ROW_OVERRUN);
  if (needs->len > 0)
    add_reducing (&halves[0], job, needs, n_threads);
}

static gboolean
reserve_cells (ConvBlurJob *jobs, gint count, ConvCrew *crew, GError **error)
{
  gsize floats = CONV_ROW_OVERRUN;

  for (gint i = 0; i < count; i++)
    floats += conv_blur_count_floats (jobs[i].blur, jobs[i].held);

  ConvRowPool pool = { conv_scratch_reserve (
      &crew->shared, floats * sizeof (gfloat), error) };

  for (gint i = 0; i < count; i++)
    jobs[i].cells = conv_row_pool_take (
        &pool, (gint64) conv_blur_count_floats (jobs[i].blur, jobs[i].held));
  return pool.memory != NULL;
}

gboolean
conv_blurs_run (gconstpointer data, const ConvCpuJob *job,
    const GArray *windows, ConvCrew *crew, GError **error)
{
  const ConvBlurs *blurs = data;
  g_autoptr (GArray) reducing = g_array_new (FALSE, FALSE, sizeof (Task));
  g_autoptr (GArray) expanding = g_array_new (FALSE, FALSE, sizeof (Task));
  Half halves[] = {
    { conv_blur_reduce, conv_blur_reduce_bytes, reducing },
    { conv_blur_finish, conv_blur_finish_bytes, expanding },
  };
  ConvBlurJob jobs[CONV_MAX_OPERATIONS];

  for (gint i = 0; i < blurs->count; i++) {
    conv_blur_bind (&jobs[i], blurs->at[i], job);
    add_tasks (halves, &jobs[i], windows, crew->n_threads);
  }
  if (!reserve_cells (jobs, blurs->count, crew, error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (halves); i++) {
    if (!conv_crew_run (crew, (gint) halves[i].tasks->len, halves[i].bytes,
            run_task, &halves[i], error))
      return FALSE;
  }
  return TRUE;
}
