/* SPDX-License-Identifier: MIT */

#include "cuda/dense.h"

#include "cuda/binding.h"
#include "cuda/dense_launch.h"

#define MAX_PLANES (CONV_MAX_FIELDS * CONV_MAX_PLANES)

extern const unsigned long long conv_dense_small_fatbin[];
extern const unsigned long long conv_dense_large_fatbin[];

typedef struct {
  ConvFusion fusion;
  ConvDenseLaunch launch;
  CUfunction function;   /* NULL until the launch is ready */
  ConvCudaBuffer buffer; /* for the fragments; kept from plan to plan */
} Plane;

struct ConvDense {
  const ConvCudaDevice *device;
  CUmodule small, large;
  gint n_planes;
  Plane planes[MAX_PLANES];
};

ConvDense *
conv_dense_new (const ConvCudaDevice *device, GError **error)
{
  ConvDense *dense = g_new0 (ConvDense, 1);

  dense->device = device;
  if (conv_cuda_device_load (
          device, conv_dense_small_fatbin, &dense->small, error) &&
      (device->capability < CONV_CUDA_TENSOR_CAPABILITY ||
          conv_cuda_device_load (
              device, conv_dense_large_fatbin, &dense->large, error)))
    return dense;
  conv_dense_free (dense);
  return NULL;
}

void
conv_dense_free (ConvDense *dense)
{
  conv_dense_reset (dense);
  for (gint i = 0; i < MAX_PLANES; i++)
    conv_cuda_buffer_clear (&dense->planes[i].buffer, dense->device);
  conv_cuda_device_unload (dense->device, dense->small);
  conv_cuda_device_unload (dense->device, dense->large);
  g_free (dense);
}

void
conv_dense_reset (ConvDense *dense)
{
  for (gint i = 0; i < dense->n_planes; i++)
    g_clear_pointer (&dense->planes[i].launch.fragments, g_array_unref);
  dense->n_planes = 0;
}

gboolean
conv_dense_take (ConvDense *dense, const ConvFusion *fusion)
{
  Plane *plane = &dense->planes[dense->n_planes];

  if (!conv_dense_launch_small (&plane->launch, fusion) &&
      !(dense->large && conv_dense_launch_large (&plane->launch, fusion)))
    return FALSE;
  plane->fusion = *fusion;
  plane->function = NULL;
  dense->n_planes++;
  return TRUE;
}

static gboolean
make_ready (const ConvDense *dense, Plane *plane, GError **error)
{
  const GArray *fragments = plane->launch.fragments;

  if (fragments) {
    if (!conv_cuda_buffer_upload (&plane->buffer, dense->device,
            fragments->data, fragments->len * sizeof (ConvFragment), error))
      return FALSE;
    plane->launch.params.large.fragments = (gpointer) plane->buffer.data;
  }
  return CONV_CUDA_CALL (dense->device->driver, error, cuModuleGetFunction,
      &plane->function, fragments ? dense->large : dense->small,
      plane->launch.name);
}

static gboolean
launch_plane (const ConvDense *dense, Plane *plane, GError **error)
{
  ConvDenseLaunch *own = &plane->launch;
  const ConvPlaneFrames *frames = &own->params.plane.frames;
  const ConvCudaLaunch launch = {
    .function = plane->function,
    .grid = { conv_cells_touched (frames->left, frames->right, own->tile_bytes),
        conv_divide_up (
            frames->bottom - frames->top, CONV_DENSE_TILES * own->tile_rows),
        1 },
    .threads = own->threads,
    .shared_bytes = own->shared_bytes,
  };

  /* A window may hold no sample of a subsampled plane. */
  return frames->left == frames->right || frames->top == frames->bottom ||
      conv_cuda_device_launch (dense->device, &launch, &own->params, error);
}

gboolean
conv_dense_is_idle (const ConvDense *dense)
{
  return dense->n_planes == 0;
}

gboolean
conv_dense_run (ConvDense *dense, const ConvFrame *in, const ConvFrame *out,
    ConvRect pixels, GError **error)
{
  for (gint i = 0; i < dense->n_planes; i++) {
    Plane *plane = &dense->planes[i];

    plane->launch.params.plane.frames =
        conv_cuda_bind (&plane->fusion, in, out, pixels);
    if ((!plane->function && !make_ready (dense, plane, error)) ||
        !launch_plane (dense, plane, error))
      return FALSE;
  }
  return TRUE;
}
