/* SPDX-License-Identifier: MIT */

#include "cuda/transfer.h"

gboolean
conv_cuda_frame_reserve (const ConvCudaDevice *device, ConvCudaBuffer *buffer,
    const ConvLayout *layout, ConvFrame *frame, GError **error)
{
  gsize offsets[CONV_MAX_PLANES] = { 0 };
  gsize size = 0;

  for (gint i = 0; i < layout->n_planes; i++) {
    const ConvRect bytes =
        conv_layout_plane_window (layout, i, conv_layout_rect (layout));

    frame->stride[i] = conv_round_up (bytes.width, CONV_CUDA_ROW_ALIGNMENT);
    offsets[i] = size;
    size += frame->stride[i] * bytes.height;
  }
  if (!conv_cuda_buffer_reserve (buffer, device, size, error))
    return FALSE;

  frame->memory = CONV_MEMORY_DEVICE;
  for (gint i = 0; i < layout->n_planes; i++)
    frame->data[i] = buffer->data + offsets[i];
  return TRUE;
}

static CUmemorytype
memory_type (const ConvFrame *frame)
{
  return frame->memory == CONV_MEMORY_HOST ? CU_MEMORYTYPE_HOST
                                           : CU_MEMORYTYPE_DEVICE;
}

static gboolean
copy_rows (const ConvCudaDevice *device, const ConvFrame *from,
    const ConvFrame *to, gint plane, ConvRect bytes, GError **error)
{
  const guint8 *source =
      from->data[plane] + bytes.y * from->stride[plane] + bytes.x;
  guint8 *target = to->data[plane] + bytes.y * to->stride[plane] + bytes.x;
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = memory_type (from),
    .srcHost = source,
    .srcDevice = (CUdeviceptr) source,
    .srcPitch = MAX (from->stride[plane], bytes.width),
    .dstMemoryType = memory_type (to),
    .dstHost = target,
    .dstDevice = (CUdeviceptr) target,
    .dstPitch = MAX (to->stride[plane], bytes.width),
    .WidthInBytes = bytes.width,
    .Height = bytes.height,
  };

  return CONV_CUDA_CALL (
      device->driver, error, cuMemcpy2DAsync_v2, &copy, device->stream);
}

static gboolean
copy_plane (const ConvCudaDevice *device, const ConvFrame *from,
    const ConvFrame *to, gint plane, ConvRect bytes, GError **error)
{
  if (from->stride[plane] >= bytes.width && to->stride[plane] >= bytes.width)
    return copy_rows (device, from, to, plane, bytes, error);

  /* CUDA knows no negative pitch, so such frames go row by row. */
  for (gint y = bytes.y; y < bytes.y + bytes.height; y++) {
    const ConvRect row = { bytes.x, y, bytes.width, 1 };

    if (!copy_rows (device, from, to, plane, row, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_cuda_frame_copy (const ConvCudaDevice *device, const ConvLayout *layout,
    const ConvFrame *from, const ConvFrame *to, ConvRect pixels, GError **error)
{
  for (gint i = 0; i < layout->n_planes; i++) {
    const ConvRect bytes = conv_layout_plane_window (layout, i, pixels);

    if (!conv_rect_is_empty (bytes) &&
        !copy_plane (device, from, to, i, bytes, error))
      return FALSE;
  }
  return TRUE;
}
