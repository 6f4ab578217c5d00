/* SPDX-License-Identifier: MIT */

#include "cuda/backend.h"

#include "core/region/tiles.h"
#include "cuda/blend/blend.h"
#include "cuda/common/tiled.h"
#include "cuda/paths/downsampled/path.h"
#include "cuda/paths/general/path.h"
#include "cuda/paths/pixel/path.h"
#include "cuda/paths/separable_mma/path.h"
#include "cuda/runtime/pipeline.h"

/* Holds the work planes of a 4K frame's component with room to spare. */
#define SCRATCH_CAP ((gsize) 256 << 20)

/* One more window costs about as much as filtering this many pixels. */
#define PIXELS_PER_WINDOW (1 << 20)
#define REGION_TILE_SIDE 32

typedef struct {
  ConvBackend parent;
  ConvCudaDevice device;
  ConvCudaStages stages;
  ConvSeparableMma *tensor;
  ConvTiled *dense;
  ConvDownsampled *coarse;
  ConvBundles *bundles;
  ConvCudaBlend blend;
  guint alignment; /* that the plan's kernels need of rows */
  ConvTransferPipeline *relay;
} CudaBackend;

/* Returns the alignment that the taker needs, or 0 if all decline. */
static guint
offer_fusion (CudaBackend *self, const ConvPlaneOperation *fusion)
{
  /* The kernels for matrices write no residuals. */
  const gboolean is_soft = conv_mask_is_soft (self->parent.mask);

  if (conv_separable_mma_take (self->tensor, fusion))
    return CONV_CUDA_BYTE_ALIGNMENT;
  if (conv_downsampled_take (self->coarse, fusion))
    return CONV_CUDA_BYTE_ALIGNMENT *
        conv_sample_bytes (&fusion->geometry.coding);
  if (!is_soft && conv_tiled_take (self->dense, fusion))
    return CONV_CUDA_BYTE_ALIGNMENT;
  return 0;
}

/* This and the next return the stores that they leave. */
static ConvStageSet
offer_fusions (CudaBackend *self, ConvStageSet stores)
{
  ConvPlaneOperation fusion;

  for (ConvStageSet left = stores; left;
      left = conv_rest_of (left) & ~fusion.stores) {
    const guint alignment =
        conv_plane_match_any (self->parent.plan, conv_first_of (left), &fusion)
        ? offer_fusion (self, &fusion)
        : 0;

    if (alignment > 0)
      stores &= ~fusion.stores;
    self->alignment = MAX (self->alignment, alignment);
  }
  return stores;
}

static ConvStageSet
offer_bundles (CudaBackend *self, ConvStageSet stores)
{
  ConvBundle bundle;

  for (ConvStageSet left = stores; left; left &= ~bundle.stores) {
    if (conv_pixel_match (self->parent.plan, left, &bundle) &&
        conv_bundles_take (self->bundles, &bundle)) {
      stores &= ~bundle.stores;
      self->alignment = MAX (self->alignment, CONV_PIXEL_ALIGNMENT);
    }
  }
  return stores;
}

static ConvStageSet
prepare (ConvBackend *backend, gboolean may_tune)
{
  CudaBackend *self = (CudaBackend *) backend;
  const ConvStageSet stores = conv_plan_stores (backend->plan);

  conv_cuda_stages_set_plan (&self->stages, backend->plan);
  conv_separable_mma_reset (self->tensor, conv_mask_is_soft (backend->mask));
  conv_tiled_reset (self->dense);
  conv_downsampled_reset (self->coarse, backend->plan);
  conv_bundles_reset (self->bundles, backend->plan);
  self->alignment = 1;
  return may_tune ? offer_bundles (self, offer_fusions (self, stores)) : stores;
}

/* The paths that take nothing but a rectangle. */
static gboolean
filter_window (
    CudaBackend *self, const ConvCudaJob *job, ConvRect window, GError **error)
{
  const ConvGeneralRun general = { &conv_cuda_stage_funcs, &self->stages,
    SCRATCH_CAP, self->parent.plan, job->in, job->out };

  return conv_general_run (
             &general, self->parent.general_stores, window, error) &&
      conv_tiled_run (self->dense, job->in, job->out, window, error) &&
      conv_downsampled_run (self->coarse, job->in, job->out, window, error);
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

static gboolean
filter_windows (CudaBackend *self, const ConvCudaJob *job, GError **error)
{
  static const ConvRegionTiles grid = { { REGION_TILE_SIDE,
      REGION_TILE_SIDE } };

  if (!self->parent.general_stores && conv_tiled_is_idle (self->dense) &&
      conv_downsampled_is_idle (self->coarse))
    return TRUE;

  g_autoptr (GArray) windows =
      job->mask ? conv_region_windows (job->mask, job->pixels, grid) : NULL;

  if (!windows || !saves_work (windows, job->pixels))
    return filter_window (self, job, job->pixels, error);
  for (guint i = 0; i < windows->len; i++) {
    if (!filter_window (self, job, g_array_index (windows, ConvRect, i), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
filter (CudaBackend *self, const ConvCudaJob *job, GError **error)
{
  return filter_windows (self, job, error) &&
      conv_separable_mma_run (self->tensor, job, error) &&
      conv_bundles_run (self->bundles, job, error);
}

static gboolean
filter_and_blend (CudaBackend *self, const ConvFrame *in, ConvFrame out,
    ConvRect window, GError **error)
{
  const ConvLayout *layout = &self->parent.plan->out;
  ConvMask *mask = self->parent.mask;
  const ConvCudaJob job = { in, &out, conv_region_bounds (mask, window), mask };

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
  const ConvCudaJob job = { in, out, window };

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
  const ConvTransferPipelineJob job = { plan, in, out,
    needs_copy (self, in, &plan->in), needs_copy (self, out, &plan->out),
    window, conv_downsampled_slack (self->coarse), run_on_device, self };

  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;

  const gboolean ok = job.copies_in || job.copies_out
      ? conv_transfer_pipeline_run (self->relay, &job, error)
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

static gboolean
make_resources (CudaBackend *self, guint n_threads, GError **error)
{
  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;
  if (conv_cuda_stages_init (&self->stages, &self->device, error) &&
      conv_cuda_blend_init (&self->blend, &self->device, error))
    self->tensor = conv_separable_mma_new (&self->device, error);
  if (self->tensor)
    self->dense = conv_tiled_new (&self->device, error);
  if (self->dense)
    self->coarse = conv_downsampled_new (&self->device, error);
  if (self->coarse)
    self->bundles = conv_bundles_new (&self->device, error);
  if (self->bundles)
    self->relay = conv_transfer_pipeline_new (&self->device, n_threads, error);
  conv_cuda_device_leave (&self->device);
  return self->relay != NULL;
}

static void
release_resources (CudaBackend *self)
{
  /* Freeing names each resource, so it is worth trying without the context. */
  const gboolean entered = conv_cuda_device_enter (&self->device, NULL);

  conv_cuda_device_wait (&self->device, NULL);
  g_clear_pointer (&self->relay, conv_transfer_pipeline_free);
  g_clear_pointer (&self->bundles, conv_bundles_free);
  g_clear_pointer (&self->coarse, conv_downsampled_free);
  g_clear_pointer (&self->dense, conv_tiled_free);
  g_clear_pointer (&self->tensor, conv_separable_mma_free);
  conv_cuda_blend_clear (&self->blend);
  conv_cuda_stages_clear (&self->stages);
  if (entered)
    conv_cuda_device_leave (&self->device);
}

static void
free_backend (ConvBackend *backend)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (self->stages.device)
    release_resources (self);
  conv_cuda_device_close (&self->device);
  g_free (self);
}

ConvBackend *
conv_cuda_backend_new (
    ConvCudaContext *context, guint n_threads, GError **error)
{
  static const ConvBackendFuncs funcs = { prepare, run, free_backend };
  CudaBackend *self = g_new0 (CudaBackend, 1);

  self->parent.funcs = &funcs;
  if (conv_cuda_device_open (&self->device, context, error) &&
      make_resources (self, n_threads, error))
    return &self->parent;
  free_backend (&self->parent);
  return NULL;
}
