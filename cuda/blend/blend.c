/* SPDX-License-Identifier: MIT */

#include "cuda/blend/blend.h"

G_STATIC_ASSERT (sizeof (ConvBlendParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const ConvCudaImage conv_blend_images[];

void
conv_cuda_blend_init (ConvCudaBlend *blend, const ConvCudaDevice *device)
{
  *blend = (ConvCudaBlend) { .module = { .device = device,
                                 .images = conv_blend_images } };
}

void
conv_cuda_blend_clear (ConvCudaBlend *blend)
{
  conv_cuda_buffer_clear (&blend->residuals, blend->module.device);
  conv_cuda_parts_clear (&blend->parts, blend->module.device);
  conv_cuda_module_clear (&blend->module);
}

gboolean
conv_cuda_blend_add_residuals (ConvCudaBlend *blend, ConvFrame *out,
    const ConvLayout *layout, ConvSpan rows, GError **error)
{
  ConvLayout band = *layout;

  band.height = rows.end - rows.begin;
  if (!conv_cuda_buffer_reserve (&blend->residuals, blend->module.device,
          conv_frame_add_residuals (out, &band, NULL), error))
    return FALSE;
  conv_frame_add_residuals (out, &band, blend->residuals.data);
  out->to_residual[0] -= rows.begin * out->stride[0];
  return TRUE;
}

static gboolean
pass_parts (
    ConvCudaBlend *blend, ConvMask *mask, ConvPartList *list, GError **error)
{
  if (!conv_cuda_parts_update (
          &blend->parts, blend->module.device, mask, error))
    return FALSE;
  *list = blend->parts.list;
  return TRUE;
}

gboolean
conv_cuda_blend_run (ConvCudaBlend *blend, ConvMask *mask,
    const ConvBlend *work, ConvRect pixels, GError **error)
{
  ConvBlendParams params = { *work };
  ConvCudaLaunch launch = { .kernel = "blend_tiles" };

  if (!pass_parts (blend, mask, &params.parts, error))
    return FALSE;
  params.order = *conv_cuda_parts_order (&blend->parts, pixels, 1, &launch);
  return conv_cuda_module_launch (&blend->module, &launch, &params, error);
}

static ConvRect
find_pixels (const ConvWeighTargets *targets)
{
  ConvRect pixels = { 0 };

  for (gint i = 0; i < targets->n_planes; i++)
    pixels = conv_rect_union (
        pixels, conv_weight_plane_pixels (&targets->planes[i]));
  return pixels;
}

gboolean
conv_cuda_blend_weigh (ConvCudaBlend *blend, ConvMask *mask,
    const ConvMask *held, const ConvWeighTargets *targets, GError **error)
{
  const ConvRect tiles =
      conv_rect_round_out (find_pixels (targets), conv_cuda_tile_size);
  ConvWeighParams params = { *targets, tiles.x, tiles.y };
  ConvCudaLaunch launch = { .kernel = "weigh_tiles",
    .threads = CONV_BLEND_THREADS };

  if (held && conv_mask_equal (held, mask))
    return TRUE;
  if (held)
    params.n_listed = launch.grid[0] =
        conv_cuda_list_tiles (mask, held, tiles, params.listed);
  if (params.n_listed == 0)
    conv_cuda_launch_include (&launch, tiles, conv_cuda_tile_size);
  return pass_parts (blend, mask, &params.parts, error) &&
      conv_cuda_module_launch (&blend->module, &launch, &params, error);
}
