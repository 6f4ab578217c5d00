/* SPDX-License-Identifier: MIT */

#include "cuda/blend.h"

#include <string.h>

extern const unsigned long long conv_blend_fatbin[];

gboolean
conv_cuda_blend_init (
    ConvCudaBlend *blend, const ConvCudaDevice *device, GError **error)
{
  blend->device = device;
  return conv_cuda_device_load (
             device, conv_blend_fatbin, &blend->module, error) &&
      CONV_CUDA_CALL (device->driver, error, cuModuleGetFunction,
          &blend->function, blend->module, "blend_tiles");
}

void
conv_cuda_blend_clear (ConvCudaBlend *blend)
{
  g_clear_pointer (&blend->uploaded, conv_mask_unref);
  conv_cuda_buffer_clear (&blend->fractions, blend->device);
  conv_cuda_buffer_clear (&blend->boxes, blend->device);
  conv_cuda_device_unload (blend->device, blend->module);
  *blend = (ConvCudaBlend) { 0 };
}

gboolean
conv_cuda_blend_add_fractions (ConvCudaBlend *blend, ConvFrame *out,
    const ConvLayout *layout, GError **error)
{
  if (!conv_cuda_buffer_reserve (&blend->fractions, blend->device,
          conv_frame_add_fractions (out, layout, NULL), error))
    return FALSE;
  conv_frame_add_fractions (out, layout, blend->fractions.data);
  return TRUE;
}

static gboolean
pass_boxes (ConvCudaBlend *blend, ConvMask *mask, ConvBlendParams *params,
    GError **error)
{
  const GArray *boxes = mask->boxes;
  const gsize bytes = boxes->len * sizeof (ConvBox);

  params->n_boxes = (gint) boxes->len;
  if (bytes <= sizeof params->few_boxes) {
    if (bytes > 0)
      memcpy (params->few_boxes, boxes->data, bytes);
    return TRUE;
  }
  if (blend->uploaded != mask) {
    g_clear_pointer (&blend->uploaded, conv_mask_unref);
    if (!conv_cuda_buffer_upload (
            &blend->boxes, blend->device, boxes->data, bytes, error))
      return FALSE;
    blend->uploaded = conv_mask_ref (mask);
  }
  params->many_boxes = (gpointer) blend->boxes.data;
  return TRUE;
}

gboolean
conv_cuda_blend_run (ConvCudaBlend *blend, ConvMask *mask,
    const ConvBlend *work, ConvRect pixels, GError **error)
{
  ConvBlendParams params = { *work, pixels.x & -CONV_BLEND_TILE_WIDTH,
    pixels.y & -CONV_BLEND_TILE_HEIGHT };
  const ConvCudaLaunch launch = {
    .function = blend->function,
    .grid = { conv_cells_touched (
                  pixels.x, pixels.x + pixels.width, CONV_BLEND_TILE_WIDTH),
        conv_cells_touched (
            pixels.y, pixels.y + pixels.height, CONV_BLEND_TILE_HEIGHT),
        1 },
    .threads = CONV_BLEND_THREADS,
  };

  return pass_boxes (blend, mask, &params, error) &&
      conv_cuda_device_launch (blend->device, &launch, &params, error);
}
