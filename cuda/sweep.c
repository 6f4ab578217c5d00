/* SPDX-License-Identifier: MIT */

#include "cuda/sweep.h"

#include "core/region/tiles.h"
#include "cuda/paths/table.h"
#include "cuda/strip/batch.h"

/* One more window costs about as much as filtering this many pixels. On the
 * general path that goes for each operation. */
#define PIXELS_PER_WINDOW (1 << 20)
#define REGION_TILE_SIDE 32

static const ConvCudaPath *
path_in (gint row)
{
  return (const ConvCudaPath *) conv_cuda_paths[row];
}

void
conv_cuda_sweep_init (
    ConvCudaSweep *sweep, const ConvSweep *work, const ConvCudaDevice *device)
{
  *sweep = (ConvCudaSweep) { work, g_new (ConvCudaState *, conv_cuda_n_paths) };
  for (gint row = 0; row < conv_cuda_n_paths; row++) {
    ConvCudaState *state =
        g_malloc0 (MAX (path_in (row)->state_size, sizeof (ConvCudaState)));

    state->device = state->module.device = device;
    state->module.images = path_in (row)->images;
    sweep->states[row] = state;
  }
}

void
conv_cuda_sweep_clear (ConvCudaSweep *sweep)
{
  for (gint row = 0; row < conv_cuda_n_paths; row++) {
    if (path_in (row)->free)
      path_in (row)->free (sweep->states[row]);
    conv_cuda_module_clear (&sweep->states[row]->module);
    g_free (sweep->states[row]);
  }
  g_free (sweep->states);
}

void
conv_cuda_sweep_reset (ConvCudaSweep *sweep, gboolean blend_is_soft)
{
  sweep->alignment = 1;
  sweep->halo = (ConvSize) { 0 };
  for (gint row = 0; row < conv_cuda_n_paths; row++) {
    ConvCudaState *state = sweep->states[row];

    state->plan = sweep->work->plan;
    state->blend_is_soft = blend_is_soft;
    state->writes_residuals = sweep->work->writes_residuals;
    if (path_in (row)->reset)
      path_in (row)->reset (state);
    state->n_operations = 0;
    state->halo = (ConvSize) { 0 };
  }
}

gboolean
conv_cuda_sweep_accept (ConvCudaSweep *sweep, gint row, const ConvOperation *op,
    const gchar **reason)
{
  ConvCudaState *state = sweep->states[row];
  const gint bytes =
      conv_sample_bytes (&conv_plan_target (state->plan, op->channels)->coding);

  if (!path_in (row)->accept (state, op, reason))
    return FALSE;
  state->operations[state->n_operations++] = op;
  sweep->alignment =
      MAX (sweep->alignment, path_in (row)->alignment[bytes - 1]);
  sweep->halo = conv_size_max (sweep->halo, state->halo);
  return TRUE;
}

gboolean
conv_cuda_sweep_is_general (const ConvCudaSweep *sweep)
{
  return sweep->states[conv_cuda_n_paths - 1]->n_operations > 0;
}

gdouble
conv_cuda_sweep_weights_bytes (const ConvCudaSweep *sweep)
{
  const ConvPlan *plan = sweep->work->plan;

  return plan &&
          sweep->states[conv_cuda_n_paths - 1]->n_operations <
              plan->n_operations
      ? conv_strip_weights_bytes (plan)
      : 0;
}

static gboolean
saves_work (const GArray *windows, ConvRect bounds, gdouble per_window)
{
  gdouble saved = conv_rect_area (bounds) + per_window;

  for (guint i = 0; i < windows->len; i++)
    saved -= conv_rect_area (g_array_index (windows, ConvRect, i)) + per_window;
  return saved > 0;
}

/* For the paths that take nothing but a rectangle: a few windows around the
 * boxes, or the one around all of them. */
static GArray *
find_windows (const ConvCudaSweep *sweep, const ConvCudaJob *job)
{
  static const ConvRegionTiles tiles = { { REGION_TILE_SIDE,
      REGION_TILE_SIDE } };
  const gint on_general = sweep->states[conv_cuda_n_paths - 1]->n_operations;
  GArray *windows = conv_region_windows (job->mask, job->scope, tiles);

  if (!saves_work (windows, job->scope,
          (gdouble) PIXELS_PER_WINDOW * MAX (on_general, 1)))
    g_array_append_val (g_array_set_size (windows, 0), job->scope);
  return windows;
}

static gboolean
launch_windows (const ConvCudaSweep *sweep, gint row, ConvCudaJob job,
    const GArray *windows, GError **error)
{
  const ConvRect all = job.pixels;

  for (guint i = 0; i < windows->len; i++) {
    job.pixels =
        conv_rect_intersect (all, g_array_index (windows, ConvRect, i));
    if (!conv_rect_is_empty (job.pixels) &&
        !path_in (row)->launch (sweep->states[row], &job, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_cuda_sweep_launch (
    ConvCudaSweep *sweep, const ConvCudaJob *job, GError **error)
{
  const ConvFrame out = conv_sweep_frame (sweep->work, job->out);
  ConvCudaJob own = *job;
  /* Found once, since with thousands of boxes that takes longer than a kernel.
   */
  g_autoptr (GArray) windows = NULL;
  gboolean ok = TRUE;

  own.out = &out;
  if (conv_rect_is_empty (job->pixels))
    return TRUE;
  for (gint row = 0; ok && row < conv_cuda_n_paths; row++) {
    if (sweep->states[row]->n_operations == 0)
      continue;
    if (!job->mask || path_in (row)->follows_mask) {
      ok = path_in (row)->launch (sweep->states[row], &own, error);
    } else {
      windows = windows ? windows : find_windows (sweep, job);
      ok = launch_windows (sweep, row, own, windows, error);
    }
  }
  return ok;
}
