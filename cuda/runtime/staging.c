/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/staging.h"

#include <string.h>

static gboolean
is_pinned (const ConvCudaDevice *device, const guint8 *byte)
{
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  guint type = 0;
  gpointer result = &type;

  return device->driver->cuPointerGetAttributes (
             1, &attribute, &result, (CUdeviceptr) byte) == CUDA_SUCCESS &&
      type == CU_MEMORYTYPE_HOST;
}

/* Whether CUDA can copy the frame as it is: it is pinned, no matter by whom,
 * and has no negative stride. */
static gboolean
can_go_directly (const ConvCudaDevice *device, const ConvLayout *layout,
    const ConvFrame *frame)
{
  for (gint i = 0; i < layout->n_planes; i++) {
    const ConvRect bytes =
        conv_layout_plane_window (layout, i, conv_layout_rect (layout));
    const gint64 last = (bytes.height - 1) * frame->stride[i] + bytes.width - 1;

    if (frame->stride[i] < 0 || !is_pinned (device, frame->data[i]) ||
        !is_pinned (device, frame->data[i] + last))
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_staging_reserve (ConvStaging *staging, const ConvCudaDevice *device,
    const ConvLayout *layout, const ConvFrame *frame, ConvFrame *staged)
{
  if (frame->memory != CONV_MEMORY_HOST ||
      can_go_directly (device, layout, frame))
    return FALSE;

  const gsize size = conv_cuda_frame_lay_out (layout, NULL, staged);

  if (!staging->memory || staging->memory->size < size) {
    conv_staging_clear (staging);
    staging->memory = conv_pinned_new (device->context, size);
  }
  if (!staging->memory)
    return FALSE;
  conv_cuda_frame_lay_out (layout, staging->memory->data, staged);
  staged->memory = CONV_MEMORY_HOST;
  return TRUE;
}

void
conv_staging_clear (ConvStaging *staging)
{
  g_clear_pointer (&staging->memory, conv_pinned_free);
}

void
conv_staging_copy (
    const ConvCopy *copy, ConvRect pixels, gint part, gint n_parts)
{
  for (gint i = 0; i < copy->layout->n_planes; i++) {
    const ConvRect bytes = conv_layout_plane_window (copy->layout, i, pixels);
    const gint end = bytes.y + bytes.height * (part + 1) / n_parts;

    for (gint y = bytes.y + bytes.height * part / n_parts; y < end; y++) {
      memcpy (copy->to.data[i] + y * copy->to.stride[i] + bytes.x,
          copy->from.data[i] + y * copy->from.stride[i] + bytes.x, bytes.width);
    }
  }
}
