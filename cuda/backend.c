/* SPDX-License-Identifier: MIT */

#include "cuda/backend.h"

#include "core/region/tiles.h"
#include "cuda/blend/blend.h"
#include "cuda/common/binding.h"
#include "cuda/paths/table.h"
#include "cuda/runtime/pipeline.h"

/* One more window costs about as much as filtering this many pixels. */
#define PIXELS_PER_WINDOW (1 << 20)
#define REGION_TILE_SIDE 32

typedef struct {
  ConvBackend parent;
  ConvCudaDevice device;
  ConvCudaState **states; /* by the table's rows */
  guint alignment;        /* that the chosen paths need of rows */
  ConvCudaBlend blend;
  ConvTransferPipeline *pipeline;
} CudaBackend;

static const ConvCudaPath *
path_in (gint row)
{
  return (const ConvCudaPath *) conv_cuda_paths[row];
}

static void
reset (ConvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  self->alignment = 1;
  for (gint row = 0; row < conv_cuda_n_paths; row++) {
    ConvCudaState *state = self->states[row];

    state->plan = backend->plan;
    state->writes_residuals = conv_mask_is_soft (backend->mask);
    if (path_in (row)->reset)
      path_in (row)->reset (state);
    state->n_operations = 0;
  }
}

static gboolean
accept (ConvBackend *backend, gint row, const ConvOperation *op,
    const gchar **reason)
{
  CudaBackend *self = (CudaBackend *) backend;
  ConvCudaState *state = self->states[row];
  const gint bytes = conv_sample_bytes (
      &conv_plan_target (backend->plan, op->channels)->coding);

  if (!path_in (row)->accept (state, op, reason))
    return FALSE;
  state->operations[state->n_operations++] = op;
  self->alignment = MAX (self->alignment, path_in (row)->alignment[bytes - 1]);
  return TRUE;
}

static gint
find_halo (const CudaBackend *self)
{
  gint halo = 0;

  for (gint row = 0; row < conv_cuda_n_paths; row++) {
    const gint own =
        path_in (row)->halo ? path_in (row)->halo (self->states[row]) : 0;

    halo = MAX (halo, own);
  }
  return halo;
}

static gboolean
saves_work (const GArray *windows, ConvRect bounds)
{
  gdouble saved = conv_rect_area (bounds) + PIXELS_PER_WINDOW;

  for (guint i = 0; i < windows->len; i++)
    saved -= conv_rect_area (g_array_index (windows, ConvRect, i)) +
        PIXELS_PER_WINDOW;
  return saved > 0;
}

/* For the paths that take nothing but a rectangle: a few windows around the
 * boxes, or the one around all of them. */
static GArray *
find_windows (const ConvCudaJob *job)
{
  static const ConvRegionTiles tiles = { { REGION_TILE_SIDE,
      REGION_TILE_SIDE } };
  GArray *windows = conv_region_windows (job->mask, job->pixels, tiles);

  if (!saves_work (windows, job->pixels))
    g_array_append_val (g_array_set_size (windows, 0), job->pixels);
  return windows;
}

static gboolean
launch_windows (const CudaBackend *self, gint row, ConvCudaJob job,
    const GArray *windows, GError **error)
{
  for (guint i = 0; i < windows->len; i++) {
    job.pixels = g_array_index (windows, ConvRect, i);
    if (!path_in (row)->launch (self->states[row], &job, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
filter (CudaBackend *self, const ConvCudaJob *job, GError **error)
{
  /* Found once, since with thousands of boxes that takes longer than a kernel.
   */
  g_autoptr (GArray) windows = NULL;
  gboolean ok = TRUE;

  for (gint row = 0; ok && row < conv_cuda_n_paths; row++) {
    if (self->states[row]->n_operations == 0)
      continue;
    if (!job->mask || path_in (row)->follows_mask) {
      ok = path_in (row)->launch (self->states[row], job, error);
    } else {
      windows = windows ? windows : find_windows (job);
      ok = launch_windows (self, row, *job, windows, error);
    }
  }
  return ok;
}

static gboolean
filter_and_blend (CudaBackend *self, const ConvFrame *in, ConvFrame out,
    ConvRect window, GError **error)
{
  const ConvLayout *layout = &self->parent.plan->out;
  ConvMask *mask = self->parent.mask;
  const ConvCudaJob job = { .in = in,
    .out = &out,
    .pixels = conv_region_bounds (mask, window),
    .mask = mask };

  if (conv_mask_is_soft (mask) &&
      !conv_cuda_blend_add_residuals (&self->blend, &out, layout, error))
    return FALSE;

  const ConvBlend blend = conv_mask_bind (mask, layout, in, &out, window);

  return (conv_rect_is_empty (job.pixels) || filter (self, &job, error)) &&
      conv_cuda_blend_run (&self->blend, mask, &blend, window, error);
}

static gboolean
run_on_device (gpointer data, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  CudaBackend *self = data;
  const ConvCudaJob job = { .in = in, .out = out, .pixels = window };

  return self->parent.mask ? filter_and_blend (self, in, *out, window, error)
                           : filter (self, &job, error);
}

static gboolean
needs_copy (
    const CudaBackend *self, const ConvFrame *frame, const ConvLayout *layout)
{
  const guint alignment =
      MAX (self->alignment, self->parent.mask ? CONV_BLEND_ALIGNMENT : 1);

  return frame->memory == CONV_MEMORY_HOST ||
      !conv_cuda_can_bind (frame, layout->n_planes, alignment);
}

static gboolean
run (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  const ConvPlan *plan = backend->plan;
  const ConvTransferPipelineJob job = {
    .plan = plan,
    .in = in,
    .out = out,
    .copies_in = needs_copy (self, in, &plan->in),
    .copies_out = needs_copy (self, out, &plan->out),
    .window = window,
    .halo = find_halo (self),
    .func = run_on_device,
    .data = self,
  };

  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;

  const gboolean ok = job.copies_in || job.copies_out
      ? conv_transfer_pipeline_run (self->pipeline, &job, error)
      : run_on_device (self, in, out, window, error);

  conv_cuda_device_leave (&self->device);
  return ok;
}

gboolean
conv_cuda_backend_wait (ConvBackend *backend, GError **error)
{
  return conv_cuda_device_drain (&((CudaBackend *) backend)->device, error);
}

gboolean
conv_cuda_backend_set_stream (
    ConvBackend *backend, gpointer stream, GError **error)
{
  return conv_cuda_device_set_stream (
      &((CudaBackend *) backend)->device, stream, error);
}

static void
make_states (CudaBackend *self)
{
  self->states = g_new (ConvCudaState *, conv_cuda_n_paths);
  for (gint row = 0; row < conv_cuda_n_paths; row++) {
    ConvCudaState *state =
        g_malloc0 (MAX (path_in (row)->state_size, sizeof (ConvCudaState)));

    state->device = state->module.device = &self->device;
    state->module.fatbin = path_in (row)->fatbin;
    self->states[row] = state;
  }
}

/* The general path's module is loaded at once. A GPU that cannot run our code
 * is then refused while the element can still choose the CPU. */
static gboolean
make_resources (CudaBackend *self, guint n_threads, GError **error)
{
  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;
  make_states (self);
  conv_cuda_blend_init (&self->blend, &self->device);
  if (conv_cuda_module_load (
          &self->states[conv_cuda_n_paths - 1]->module, error))
    self->pipeline =
        conv_transfer_pipeline_new (&self->device, n_threads, error);
  conv_cuda_device_leave (&self->device);
  return self->pipeline != NULL;
}

static void
release_resources (CudaBackend *self)
{
  /* Freeing names each resource, so it is worth trying without the context. */
  const gboolean entered = conv_cuda_device_enter (&self->device, NULL);

  conv_cuda_device_wait (&self->device, NULL);
  g_clear_pointer (&self->pipeline, conv_transfer_pipeline_free);
  for (gint row = 0; row < conv_cuda_n_paths; row++) {
    if (path_in (row)->free)
      path_in (row)->free (self->states[row]);
    conv_cuda_module_clear (&self->states[row]->module);
    g_free (self->states[row]);
  }
  g_free (self->states);
  conv_cuda_blend_clear (&self->blend);
  if (entered)
    conv_cuda_device_leave (&self->device);
}

static void
free_backend (ConvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (self->states)
    release_resources (self);
  conv_cuda_device_close (&self->device);
  g_free (self);
}

ConvBackend *
conv_cuda_backend_new (
    ConvCudaContext *context, guint n_threads, GError **error)
{
  static const ConvBackendFuncs funcs = {
    .paths = conv_cuda_paths,
    .reset = reset,
    .accept = accept,
    .run = run,
    .free = free_backend,
  };
  CudaBackend *self = g_new0 (CudaBackend, 1);

  if (!conv_cuda_device_open (&self->device, context, error) ||
      !make_resources (self, n_threads, error)) {
    free_backend (&self->parent);
    return NULL;
  }
  conv_backend_init (&self->parent, &funcs,
      self->device.has_tensor_cores ? CONV_HARDWARE_TENSOR_CORES : 0);
  return &self->parent;
}
