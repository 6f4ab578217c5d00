/* SPDX-License-Identifier: MIT */

#include "cuda/backend.h"

#include "core/region/tiles.h"
#include "core/weights/edges.h"
#include "cuda/common/binding.h"
#include "cuda/common/scratch.h"
#include "cuda/common/segment.h"
#include "cuda/effect/effect.h"
#include "cuda/paths/table.h"
#include "cuda/runtime/pipeline.h"
#include "cuda/survey/survey.h"
#include "cuda/sweep.h"

/* The narrowest strip and the step of the paths that follow a mask. */
static const ConvSize edge_cell = { 64, CONV_SEGMENT_STEP };

typedef struct {
  ConvBackend parent;
  ConvCudaDevice device;
  ConvCudaSweep sweeps[CONV_N_SWEEPS];
  ConvMask *edges,
      *edges_of; /* of a mask for the present plan, and that mask */
  ConvCudaSurvey survey;
  ConvCudaBlend blend;
  ConvCudaEffect effect;
  ConvCudaBuffer scratch;
  ConvTransferPipeline *pipeline;
} CudaBackend;

static void
forget_edges (CudaBackend *self)
{
  g_clear_pointer (&self->edges, conv_mask_unref);
  g_clear_pointer (&self->edges_of, conv_mask_unref);
}

static void
reset (ConvBackend *backend, ConvSweepKind sweep)
{
  forget_edges ((CudaBackend *) backend);
  conv_cuda_sweep_reset (&((CudaBackend *) backend)->sweeps[sweep],
      conv_mask_is_soft (backend->mask));
}

static gboolean
accept (ConvBackend *backend, ConvSweepKind sweep, gint row,
    const ConvOperation *op, const gchar **reason)
{
  return conv_cuda_sweep_accept (
      &((CudaBackend *) backend)->sweeps[sweep], row, op, reason);
}

static ConvSize
find_halo (const ConvBackend *backend, ConvSweepKind sweep)
{
  return ((const CudaBackend *) backend)->sweeps[sweep].halo;
}

static const ConvPlan *
uneven_plan (const CudaBackend *self)
{
  return self->parent.sweeps[CONV_SWEEP_UNEVEN].plan;
}

static gboolean
alpha_is_uneven_weight (const CudaBackend *self)
{
  return (conv_backend_uneven_weights (&self->parent) & CONV_WEIGHT_ALPHA) != 0;
}

/* On the general path the weight of alpha costs less than a second sweep, so
 * the sweep that has it then takes the whole frame. */
static gboolean
surveys_alpha (const CudaBackend *self)
{
  return alpha_is_uneven_weight (self) &&
      !conv_cuda_sweep_is_general (&self->sweeps[CONV_SWEEP_EVEN]);
}

static gboolean
filter_uneven (CudaBackend *self, ConvCudaJob job, GError **error)
{
  return conv_cuda_sweep_launch (&self->sweeps[CONV_SWEEP_UNEVEN], &job, error);
}

/* Nothing here depends on the window but what is cut off at its sides. */
static gboolean
filter_edges (CudaBackend *self, ConvCudaJob job, GError **error)
{
  const ConvPlan *plan = uneven_plan (self);

  if (!plan || !(plan->weights & CONV_WEIGHT_REGION))
    return TRUE;
  if (self->edges_of != job.weights) {
    forget_edges (self);
    self->edges = conv_edges_new (job.weights, plan, edge_cell);
    self->edges_of = conv_mask_ref (job.weights);
  }
  job.mask = self->edges;
  job.scope = conv_region_bounds (self->edges, conv_layout_rect (&plan->out));
  job.pixels = conv_rect_intersect (job.pixels, job.scope);
  return filter_uneven (self, job, error);
}

/* All that needs no survey. The second sweep overwrites the first. That wastes
 * some work, but the first stays one launch. */
static gboolean
filter (CudaBackend *self, ConvCudaJob job, GError **error)
{
  if (alpha_is_uneven_weight (self) && !surveys_alpha (self))
    return filter_uneven (self, job, error);
  return conv_cuda_sweep_launch (&self->sweeps[CONV_SWEEP_EVEN], &job, error) &&
      filter_edges (self, job, error);
}

typedef gboolean (*FilterFunc) (
    CudaBackend *self, ConvCudaJob job, GError **error);

static gboolean
filter_window (CudaBackend *self, FilterFunc func, const ConvFrame *in,
    const ConvFrame *out, ConvRect window, GError **error)
{
  const ConvLayout *layout = &self->parent.plan->out;
  ConvMask *mask = self->parent.mask;
  const ConvRect bounds = conv_region_bounds (mask, window);
  const ConvCudaJob job = {
    .in = in,
    .out = out,
    .pixels = bounds,
    .mask = mask,
    .scope = bounds,
    .weights = mask,
    .blend = &self->blend,
    .weights_bytes =
        conv_cuda_sweep_weights_bytes (&self->sweeps[CONV_SWEEP_EVEN]) +
        conv_cuda_sweep_weights_bytes (&self->sweeps[CONV_SWEEP_UNEVEN]),
    .scratch = &self->scratch,
  };

  if (!mask)
    return func (self, job, error);

  const ConvBlend blend = conv_mask_bind (mask, layout, in, out, window);

  return func (self, job, error) &&
      conv_cuda_blend_run (&self->blend, mask, &blend, window, error);
}

/* A soft edge takes as many rows at once as it has residuals for. */
static gboolean
filter_and_blend (CudaBackend *self, FilterFunc func, const ConvFrame *in,
    ConvFrame out, ConvRect window, GError **error)
{
  const ConvPlan *plan = uneven_plan (self)
      ? uneven_plan (self)
      : self->parent.sweeps[CONV_SWEEP_EVEN].plan;
  const gint rows = conv_cuda_residual_rows (plan);

  if (!conv_mask_is_soft (self->parent.mask))
    return filter_window (self, func, in, &out, window, error);
  for (gint y = window.y / rows * rows; y < window.y + window.height;
      y += rows) {
    const ConvRect band = conv_rect_intersect (
        window, (ConvRect) { 0, y, plan->out.width, rows });

    if (!conv_cuda_blend_add_residuals (&self->blend, &out, &plan->out,
            (ConvSpan) { y, y + rows }, error) ||
        !filter_window (self, func, in, &out, band, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
run_band (gpointer self, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  return filter_and_blend (self, filter, in, *out, window, error);
}

static gboolean
start_survey (
    CudaBackend *self, const ConvFrame *in, ConvRect window, GError **error)
{
  return conv_cuda_survey_start (
      &self->survey, &self->device, uneven_plan (self), in, window, error);
}

/* Waits for the survey, and makes those parts again in which alpha is uneven.
 */
static gboolean
mend (CudaBackend *self, const ConvFrame *in, const ConvFrame *out,
    ConvRect *changed, GError **error)
{
  g_autoptr (GArray) parts = conv_cuda_survey_finish (&self->survey, error);

  *changed = (ConvRect) { 0 };
  for (guint i = 0; parts && i < parts->len; i++) {
    const ConvRect part = g_array_index (parts, ConvRect, i);

    if (!filter_and_blend (self, filter_uneven, in, *out, part, error))
      return FALSE;
    *changed = conv_rect_union (*changed, part);
  }
  return parts != NULL;
}

static gboolean
mend_bands (gpointer self, const ConvFrame *in, const ConvFrame *out,
    ConvRect *window, GError **error)
{
  return start_survey (self, in, *window, error) &&
      mend (self, in, out, window, error);
}

static gboolean
run_without_copies (gpointer self, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  if (!surveys_alpha (self))
    return run_band (self, in, out, window, error);
  if (!start_survey (self, in, window, error))
    return FALSE;
  if (run_band (self, in, out, window, error))
    return mend (self, in, out, &window, error);
  conv_cuda_survey_cancel (&((CudaBackend *) self)->survey);
  return FALSE;
}

static gboolean
needs_copy (
    const CudaBackend *self, const ConvFrame *frame, const ConvLayout *layout)
{
  guint alignment =
      self->parent.mask || self->parent.cells ? CONV_BLEND_ALIGNMENT : 1;

  if (surveys_alpha (self))
    alignment = MAX (alignment, CONV_SURVEY_ALIGNMENT);
  for (gint i = 0; i < CONV_N_SWEEPS; i++)
    alignment = MAX (alignment, self->sweeps[i].alignment);

  return frame->memory == CONV_MEMORY_HOST ||
      !conv_cuda_can_bind (frame, layout->n_planes, alignment);
}

/* How many rows of the input are read beyond those that the taps need. */
static gint
count_halo_rows (const CudaBackend *self)
{
  gint halo = surveys_alpha (self)
      ? uneven_plan (self)->reach.height + 2 * CONV_SURVEY_CELL_HEIGHT
      : 0;

  for (gint i = 0; i < CONV_N_SWEEPS; i++)
    halo = MAX (halo, self->sweeps[i].halo.height);
  return halo;
}

/* With the frames where they are if it can, and else through the pipeline. */
static gboolean
run_job (CudaBackend *self, ConvTransferPipelineJob *job,
    ConvTransferPipelineFunc without_copies, GError **error)
{
  job->plan = self->parent.plan;
  job->copies_in = needs_copy (self, job->in, &job->plan->in);
  job->copies_out = needs_copy (self, job->out, &job->plan->out);
  job->data = self;
  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;

  const gboolean ok = job->copies_in || job->copies_out
      ? conv_transfer_pipeline_run (self->pipeline, job, error)
      : without_copies (self, job->in, job->out, job->window, error);

  conv_cuda_device_leave (&self->device);
  return ok;
}

static gboolean
run (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;
  ConvTransferPipelineJob job = {
    .in = in,
    .out = out,
    .window = window,
    .halo = count_halo_rows (self),
    .func = run_band,
    .mend = surveys_alpha (self) ? mend_bands : NULL,
  };

  return run_job (self, &job, run_without_copies, error);
}

static gboolean
paint_band (gpointer data, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  CudaBackend *self = data;
  ConvCells *cells = self->parent.cells;
  const ConvPaint bound =
      conv_cells_bind (cells, &self->parent.plan->out, in, out, window);

  return conv_cuda_effect_run (&self->effect, cells, &bound, window, error);
}

static gboolean
paint (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  ConvTransferPipelineJob job = {
    .in = in,
    .out = out,
    .window = window,
    .halo = backend->cells->most_rows,
    .func = paint_band,
  };

  return run_job ((CudaBackend *) backend, &job, paint_band, error);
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

/* A kernel of the general path is loaded at once. A GPU that cannot run our
 * code is then refused while the element can still choose the CPU. */
static gboolean
make_resources (CudaBackend *self, guint n_threads, GError **error)
{
  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;
  for (gint i = 0; i < CONV_N_SWEEPS; i++)
    conv_cuda_sweep_init (
        &self->sweeps[i], &self->parent.sweeps[i], &self->device);
  conv_cuda_blend_init (&self->blend, &self->device);
  conv_cuda_effect_init (&self->effect, &self->device);
  self->device.compiled_for = conv_cuda_module_probe (
      &self->sweeps[CONV_SWEEP_EVEN].states[conv_cuda_n_paths - 1]->module,
      error);
  if (self->device.compiled_for != 0)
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
  for (gint i = 0; i < CONV_N_SWEEPS; i++)
    conv_cuda_sweep_clear (&self->sweeps[i]);
  conv_cuda_survey_clear (&self->survey);
  conv_cuda_blend_clear (&self->blend);
  conv_cuda_buffer_clear (&self->scratch, &self->device);
  conv_cuda_effect_clear (&self->effect);
  if (entered)
    conv_cuda_device_leave (&self->device);
}

static void
free_backend (ConvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (self->sweeps[CONV_SWEEP_EVEN].states)
    release_resources (self);
  forget_edges (self);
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
    .halo = find_halo,
    .run = run,
    .paint = paint,
    .free = free_backend,
  };
  CudaBackend *self = g_new0 (CudaBackend, 1);

  if (!conv_cuda_device_open (&self->device, context, error) ||
      !make_resources (self, n_threads, error)) {
    free_backend (&self->parent);
    return NULL;
  }
  conv_backend_init (&self->parent, &funcs, 0);
  return &self->parent;
}
