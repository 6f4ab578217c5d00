/* SPDX-License-Identifier: MIT */

/* The general path on the GPU: one launch for each stage. */

#include "cuda/common/path.h"
#include "core/general/run.h"
#include "cuda/common/scratch.h"
#include "cuda/paths/general/params.h"
#include "cuda/runtime/upload.h"

extern const ConvCudaImage conv_general_images[];

typedef struct {
  ConvCudaState parent;
  ConvStages stages;
  gboolean taps_uploaded;
  ConvCudaUpload taps;
  const ConvCudaJob *job; /* while it is launched */
} State;

static gboolean
upload_taps (State *self, GError **error)
{
  const GArray *taps = self->stages.taps;

  if (!self->taps_uploaded) {
    self->taps_uploaded = conv_cuda_upload_send (&self->taps,
        self->parent.device, taps->data, taps->len * sizeof (gfloat), error);
  }
  return self->taps_uploaded;
}

/* Blocks start at the window's corner. */
static gboolean
launch_blocks (State *self, const gchar *kernel, ConvRect window,
    ConvSize block, gpointer params, GError **error)
{
  ConvCudaLaunch launch = { .threads = CONV_GENERAL_THREADS };

  g_strlcpy (launch.kernel, kernel, sizeof launch.kernel);
  window.x = window.y = 0;
  conv_cuda_launch_include (&launch, window, block);
  return conv_cuda_module_launch (&self->parent.module, &launch, params, error);
}

static guint8 *
reserve (gpointer data, gsize bytes, GError **error)
{
  State *self = data;

  if (!conv_cuda_buffer_reserve (
          self->job->scratch, self->parent.device, bytes, error))
    return NULL;
  return self->job->scratch->data;
}

static gboolean
weigh (gpointer self, const ConvWeightPlane *out, GError **error)
{
  const ConvCudaJob *job = ((State *) self)->job;
  const ConvWeighTargets targets = { .n_planes = 1, .planes = { *out } };

  return conv_cuda_blend_weigh (
      job->blend, job->weights, NULL, &targets, error);
}

static const ConvSize copy_block = { CONV_COPY_TILE_WIDTH,
  CONV_COPY_TILE_HEIGHT };

static gboolean
load (gpointer self, const ConvLoad *stage, const ConvWorkPlane *out,
    GError **error)
{
  ConvLoadParams params = { .load = *stage, .out = *out };

  return launch_blocks (
      self, "general_load", out->window, copy_block, &params, error);
}

static gboolean
convolve (gpointer data, const ConvPass *pass, const ConvWorkPlane *in,
    const ConvWorkPlane *addend, const ConvWorkPlane *out, GError **error)
{
  State *self = data;

  if (!upload_taps (self, error))
    return FALSE;

  const gboolean wide = pass->columns >= pass->rows;
  const ConvSize block = { wide ? CONV_TILE_ALONG : CONV_TILE_ACROSS,
    wide ? CONV_TILE_ACROSS : CONV_TILE_ALONG };
  ConvConvolveParams params = {
    .pass = *pass,
    .taps = (gpointer) self->taps.buffer.data,
    .in = *in,
    .addend = *addend,
    .out = *out,
  };

  return launch_blocks (self,
      wide ? "general_convolve_wide" : "general_convolve_tall", out->window,
      block, &params, error);
}

static gboolean
store (gpointer self, const ConvStore *stage, ConvRect window, GError **error)
{
  ConvStoreParams params = { .store = *stage, .window = window };

  return launch_blocks (
      self, "general_store", window, copy_block, &params, error);
}

static gboolean
accept (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  conv_stages_add (&((State *) state)->stages, state->plan, op);
  return TRUE;
}

static gboolean
launch (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  static const ConvStageFuncs funcs = { reserve, weigh, load, convolve, store };
  const ConvGeneralRun run = {
    .funcs = &funcs,
    .self = state,
    .scratch_cap = conv_cuda_scratch_limit (state, job->weights_bytes),
    .least_saving = 0.05,
    .stages = &((State *) state)->stages,
    .in = job->in,
    .out = job->out,
  };

  ((State *) state)->job = job;
  return conv_general_run (&run, job->pixels, error);
}

static void
reset (ConvCudaState *state)
{
  State *self = (State *) state;

  conv_stages_reset (&self->stages);
  self->taps_uploaded = FALSE;
}

static void
free_state (ConvCudaState *state)
{
  State *self = (State *) state;

  conv_stages_clear (&self->stages);
  conv_cuda_upload_clear (&self->taps, state->device);
}

const ConvCudaPath conv_cuda_path_general = {
  .parent = CONV_GENERAL_PATH,
  .images = conv_general_images,
  .state_size = sizeof (State),
  .accept = accept,
  .launch = launch,
  .reset = reset,
  .free = free_state,
};
