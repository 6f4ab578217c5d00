/* SPDX-License-Identifier: MIT */

#include "cuda/paths/general/path.h"

#include "core/picture/tiling.h"
#include "cuda/paths/general/params.h"

extern const unsigned long long conv_general_fatbin[];

static gboolean
find_kernel (const ConvCudaStages *stages, const gchar *name,
    ConvCudaKernel *kernel, GError **error)
{
  return conv_cuda_device_find_kernel (
      stages->device, stages->module, name, 0, kernel, error);
}

gboolean
conv_cuda_stages_init (
    ConvCudaStages *stages, const ConvCudaDevice *device, GError **error)
{
  stages->device = device;
  return conv_cuda_device_load (
             device, conv_general_fatbin, &stages->module, error) &&
      find_kernel (stages, "general_load", &stages->load, error) &&
      find_kernel (
          stages, "general_convolve_wide", &stages->convolve_wide, error) &&
      find_kernel (
          stages, "general_convolve_tall", &stages->convolve_tall, error) &&
      find_kernel (stages, "general_store", &stages->store, error);
}

void
conv_cuda_stages_clear (ConvCudaStages *stages)
{
  conv_cuda_upload_clear (&stages->taps, stages->device);
  conv_cuda_buffer_clear (&stages->scratch, stages->device);
  conv_cuda_device_unload (stages->device, stages->module);
  *stages = (ConvCudaStages) { 0 };
}

void
conv_cuda_stages_set_plan (ConvCudaStages *stages, const ConvPlan *plan)
{
  stages->plan = plan;
  stages->taps_uploaded = FALSE;
}

static gboolean
upload_taps (ConvCudaStages *stages, GError **error)
{
  const GArray *taps = stages->plan->taps;

  if (!stages->taps_uploaded) {
    stages->taps_uploaded = conv_cuda_upload_send (&stages->taps,
        stages->device, taps->data, taps->len * sizeof (gfloat), error);
  }
  return stages->taps_uploaded;
}

static gboolean
launch_tiles (const ConvCudaStages *stages, ConvCudaKernel kernel,
    const ConvTiling *tiling, gpointer params, GError **error)
{
  const ConvCudaLaunch launch = {
    .kernel = kernel,
    .grid = { conv_divide_up (tiling->window.width, tiling->tile_width),
        conv_divide_up (tiling->window.height, tiling->tile_height), 1 },
    .threads = CONV_GENERAL_THREADS,
  };

  return conv_cuda_device_launch (stages->device, &launch, params, error);
}

static guint8 *
reserve (gpointer self, gsize bytes, GError **error)
{
  ConvCudaStages *stages = self;

  if (!conv_cuda_buffer_reserve (
          &stages->scratch, stages->device, bytes, error))
    return NULL;
  return stages->scratch.data;
}

static gboolean
load (gpointer self, const ConvLoad *stage, const ConvWorkPlane *out,
    GError **error)
{
  const ConvCudaStages *stages = self;
  const ConvTiling tiling = { out->window, CONV_COPY_TILE_WIDTH,
    CONV_COPY_TILE_HEIGHT };
  ConvLoadParams params = { *stage, *out };

  return launch_tiles (stages, stages->load, &tiling, &params, error);
}

static gboolean
convolve (gpointer self, const ConvFilter *filter, const ConvWorkPlane *in,
    const ConvWorkPlane *addend, const ConvWorkPlane *out, GError **error)
{
  ConvCudaStages *stages = self;

  if (!upload_taps (stages, error))
    return FALSE;

  const gboolean wide = filter->columns >= filter->rows;
  const ConvTiling tiling = { out->window,
    wide ? CONV_TILE_ALONG : CONV_TILE_ACROSS,
    wide ? CONV_TILE_ACROSS : CONV_TILE_ALONG };
  ConvConvolveParams params = { *filter, (gpointer) stages->taps.buffer.data,
    *in, *addend, *out };

  return launch_tiles (stages,
      wide ? stages->convolve_wide : stages->convolve_tall, &tiling, &params,
      error);
}

static gboolean
store (gpointer self, const ConvStore *stage, ConvRect window, GError **error)
{
  const ConvCudaStages *stages = self;
  const ConvTiling tiling = { window, CONV_COPY_TILE_WIDTH,
    CONV_COPY_TILE_HEIGHT };
  ConvStoreParams params = { *stage, window };

  return launch_tiles (stages, stages->store, &tiling, &params, error);
}

const ConvStageFuncs conv_cuda_stage_funcs = { reserve, load, convolve, store };
