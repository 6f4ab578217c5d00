/* SPDX-License-Identifier: MIT */

#include "cuda/backend.h"

#include "cuda/binding.h"
#include "cuda/bundles.h"
#include "cuda/dense.h"
#include "cuda/stages.h"
#include "cuda/tensor.h"
#include "cuda/transfer.h"

/* Holds the work planes of a 4K frame's component with room to spare. */
#define SCRATCH_CAP ((gsize) 256 << 20)

typedef struct {
  ConvBackend parent;
  ConvCudaDevice device;
  ConvCudaStages stages;
  ConvTensor *tensor;
  ConvDense *dense;
  ConvBundles *bundles;
  guint alignment;                  /* that the plan's kernels need of rows */
  ConvCudaBuffer in_copy, out_copy; /* of frames that kernels cannot use */
} CudaBackend;

/* This and the next return the stores that they leave. */
static ConvStageSet
offer_fusions (CudaBackend *self, ConvStageSet stores)
{
  for (ConvStageSet left = stores; left; left = conv_rest_of (left) & stores) {
    ConvFusion fusion;

    if (conv_fusion_match (self->parent.plan, conv_first_of (left), &fusion) &&
        (conv_tensor_take (self->tensor, &fusion) ||
            conv_dense_take (self->dense, &fusion))) {
      stores &= ~fusion.stores;
      self->alignment = MAX (self->alignment, CONV_CUDA_BYTE_ALIGNMENT);
    }
  }
  return stores;
}

static ConvStageSet
offer_bundles (CudaBackend *self, ConvStageSet stores)
{
  ConvBundle bundle;

  for (ConvStageSet left = stores; left; left &= ~bundle.stores) {
    if (conv_bundle_match (self->parent.plan, left, &bundle) &&
        conv_bundles_take (self->bundles, &bundle)) {
      stores &= ~bundle.stores;
      self->alignment = MAX (self->alignment, CONV_BUNDLE_ALIGNMENT);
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
  conv_tensor_reset (self->tensor);
  conv_dense_reset (self->dense);
  conv_bundles_reset (self->bundles, backend->plan);
  self->alignment = 1;
  return may_tune ? offer_bundles (self, offer_fusions (self, stores)) : stores;
}

static gboolean
run_on_device (CudaBackend *self, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  const ConvGeneralRun general = { &conv_cuda_stage_funcs, &self->stages,
    SCRATCH_CAP, self->parent.plan, in, out };

  return conv_general_run (
             &general, self->parent.general_stores, window, error) &&
      conv_tensor_run (self->tensor, in, out, window, error) &&
      conv_dense_run (self->dense, in, out, window, error) &&
      conv_bundles_run (self->bundles, in, out, window, error);
}

static gboolean
needs_copy (
    const CudaBackend *self, const ConvFrame *frame, const ConvLayout *layout)
{
  return frame->memory == CONV_MEMORY_HOST ||
      !conv_cuda_can_bind (frame, layout->n_planes, self->alignment);
}

static gboolean
queue_work (CudaBackend *self, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  const ConvCudaDevice *device = &self->device;
  const ConvPlan *plan = self->parent.plan;
  ConvFrame source = *in;
  ConvFrame target = *out;

  if (needs_copy (self, out, &plan->out) &&
      !conv_cuda_frame_reserve (
          device, &self->out_copy, &plan->out, &target, error))
    return FALSE;
  if (needs_copy (self, in, &plan->in) &&
      !(conv_cuda_frame_reserve (
            device, &self->in_copy, &plan->in, &source, error) &&
          conv_cuda_frame_copy (device, &plan->in, in, &source,
              conv_layout_rect (&plan->in), error)))
    return FALSE;
  if (!run_on_device (self, &source, &target, window, error))
    return FALSE;
  return !needs_copy (self, out, &plan->out) ||
      conv_cuda_frame_copy (device, &plan->out, &target, out, window, error);
}

static gboolean
run (ConvBackend *backend, const ConvFrame *in, const ConvFrame *out,
    ConvRect window, GError **error)
{
  CudaBackend *self = (CudaBackend *) backend;

  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;

  gboolean ok = queue_work (self, in, out, window, error);

  /* After a failure too: a queued copy must not outlive the caller's memory. */
  if (in->memory == CONV_MEMORY_HOST || out->memory == CONV_MEMORY_HOST)
    ok = conv_cuda_device_wait (&self->device, ok ? error : NULL) && ok;
  conv_cuda_device_leave (&self->device);
  return ok;
}

static gboolean
load_kernels (CudaBackend *self, GError **error)
{
  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;
  if (conv_cuda_stages_init (&self->stages, &self->device, error))
    self->tensor = conv_tensor_new (&self->device, error);
  if (self->tensor)
    self->dense = conv_dense_new (&self->device, error);
  if (self->dense)
    self->bundles = conv_bundles_new (&self->device, error);
  conv_cuda_device_leave (&self->device);
  return self->bundles != NULL;
}

static void
release_resources (CudaBackend *self)
{
  /* Freeing names each resource, so it is worth trying without the context. */
  const gboolean entered = conv_cuda_device_enter (&self->device, NULL);

  conv_cuda_device_wait (&self->device, NULL);
  conv_cuda_buffer_clear (&self->in_copy, &self->device);
  conv_cuda_buffer_clear (&self->out_copy, &self->device);
  g_clear_pointer (&self->bundles, conv_bundles_free);
  g_clear_pointer (&self->dense, conv_dense_free);
  g_clear_pointer (&self->tensor, conv_tensor_free);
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
conv_cuda_backend_new (const ConvCudaOptions *options, GError **error)
{
  static const ConvBackendFuncs funcs = { prepare, run, free_backend };
  CudaBackend *self = g_new0 (CudaBackend, 1);

  self->parent.funcs = &funcs;
  if (conv_cuda_device_open (&self->device, options, error) &&
      load_kernels (self, error))
    return &self->parent;
  free_backend (&self->parent);
  return NULL;
}
