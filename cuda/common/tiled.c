/* SPDX-License-Identifier: MIT */

#include "cuda/common/tiled.h"

#include "cuda/common/binding.h"
#include "cuda/common/tiled_launch.h"
#include "cuda/runtime/upload.h"

#define MAX_PLANES (CONV_MAX_FIELDS * CONV_MAX_PLANES)

/* Beyond this, the small kernel is the last choice. */
#define BEST_SMALL_RADIUS 2

extern const unsigned long long conv_conv2d_f32_fatbin[];
extern const unsigned long long conv_separable_f32_fatbin[];
extern const unsigned long long conv_conv2d_mma_f16_fatbin[];
extern const unsigned long long conv_conv2d_mma_i8_fatbin[];

typedef struct {
  ConvPlaneOperation fusion;
  ConvTiledLaunch launch;
  ConvCudaKernel kernel;    /* found when the launch is ready */
  ConvCudaUpload fragments; /* kept from plan to plan */
} Plane;

struct ConvTiled {
  const ConvCudaDevice *device;
  CUmodule modules[CONV_DENSE_N_KINDS];
  gint n_planes;
  Plane planes[MAX_PLANES];
};

ConvTiled *
conv_tiled_new (const ConvCudaDevice *device, GError **error)
{
  static const gconstpointer fatbins[CONV_DENSE_N_KINDS] = {
    conv_conv2d_f32_fatbin, conv_separable_f32_fatbin,
    conv_conv2d_mma_f16_fatbin, conv_conv2d_mma_i8_fatbin
  };
  const gint kinds =
      device->has_tensor_cores ? CONV_DENSE_N_KINDS : CONV_DENSE_HALF;
  ConvTiled *dense = g_new0 (ConvTiled, 1);

  dense->device = device;
  for (gint i = 0; i < kinds; i++) {
    if (!conv_cuda_device_load (
            device, fatbins[i], &dense->modules[i], error)) {
      conv_tiled_free (dense);
      return NULL;
    }
  }
  return dense;
}

void
conv_tiled_free (ConvTiled *dense)
{
  conv_tiled_reset (dense);
  for (gint i = 0; i < MAX_PLANES; i++)
    conv_cuda_upload_clear (&dense->planes[i].fragments, dense->device);
  for (gint i = 0; i < CONV_DENSE_N_KINDS; i++)
    conv_cuda_device_unload (dense->device, dense->modules[i]);
  g_free (dense);
}

void
conv_tiled_reset (ConvTiled *dense)
{
  for (gint i = 0; i < dense->n_planes; i++)
    g_clear_pointer (&dense->planes[i].launch.fragments, g_array_unref);
  dense->n_planes = 0;
}

static gboolean
choose_launch (const ConvTiled *dense, ConvTiledLaunch *launch,
    const ConvPlaneOperation *fusion)
{
  const gboolean has_tensor_cores = dense->device->has_tensor_cores;

  if (!conv_plane_is_plain (fusion))
    return fusion->is_packed_422 &&
        conv_tiled_launch_small (launch, fusion, CONV_2D_F32_MAX_RADIUS);
  return (has_tensor_cores && conv_tiled_launch_half (launch, fusion)) ||
      conv_tiled_launch_small (launch, fusion, BEST_SMALL_RADIUS) ||
      conv_tiled_launch_separable (launch, fusion) ||
      (has_tensor_cores && conv_tiled_launch_large (launch, fusion)) ||
      conv_tiled_launch_small (launch, fusion, CONV_2D_F32_MAX_RADIUS);
}

gboolean
conv_tiled_take (ConvTiled *dense, const ConvPlaneOperation *fusion)
{
  Plane *plane = &dense->planes[dense->n_planes];

  if (!choose_launch (dense, &plane->launch, fusion))
    return FALSE;
  plane->fusion = *fusion;
  plane->kernel.function = NULL;
  dense->n_planes++;
  return TRUE;
}

static gboolean
make_ready (const ConvTiled *dense, Plane *plane, GError **error)
{
  GArray *fragments = plane->launch.fragments;

  if (fragments) {
    if (!conv_cuda_upload_send (&plane->fragments, dense->device,
            fragments->data,
            (gsize) fragments->len * g_array_get_element_size (fragments),
            error))
      return FALSE;
    plane->launch.params.plane.fragments = plane->fragments.buffer.data;
  }
  return conv_cuda_device_find_kernel (dense->device,
      dense->modules[plane->launch.kind], plane->launch.name, 0, &plane->kernel,
      error);
}

static gboolean
launch_plane (const ConvTiled *dense, Plane *plane, GError **error)
{
  ConvTiledLaunch *own = &plane->launch;
  const ConvPlaneFrames *frames = &own->params.plane.frames;
  const ConvCudaLaunch launch = {
    .kernel = plane->kernel,
    .grid = { conv_cells_touched (frames->left, frames->right, own->tile_bytes),
        conv_cells_touched (
            frames->top, frames->bottom, CONV_TILES_PER_BLOCK * own->tile_rows),
        1 },
    .threads = own->threads,
    .shared_bytes = own->shared_bytes,
  };

  /* A window may hold no sample of a subsampled plane. */
  return frames->left == frames->right || frames->top == frames->bottom ||
      conv_cuda_device_launch (dense->device, &launch, &own->params, error);
}

gboolean
conv_tiled_is_idle (const ConvTiled *dense)
{
  return dense->n_planes == 0;
}

gboolean
conv_tiled_run (ConvTiled *dense, const ConvFrame *in, const ConvFrame *out,
    ConvRect pixels, GError **error)
{
  for (gint i = 0; i < dense->n_planes; i++) {
    Plane *plane = &dense->planes[i];

    plane->launch.params.plane.frames =
        conv_cuda_bind (&plane->fusion, in, out, pixels);
    if ((!plane->kernel.function && !make_ready (dense, plane, error)) ||
        !launch_plane (dense, plane, error))
      return FALSE;
  }
  return TRUE;
}
