/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/transfer.h"

gsize
conv_cuda_frame_lay_out (
    const ConvLayout *layout, guint8 *base, ConvFrame *frame)
{
  gsize size = 0;

  for (gint i = 0; i < layout->n_planes; i++) {
    const ConvRect bytes =
        conv_layout_plane_window (layout, i, conv_layout_rect (layout));

    frame->data[i] = base ? base + size : NULL;
    frame->stride[i] = conv_round_up (bytes.width, CONV_CUDA_ROW_ALIGNMENT);
    size += frame->stride[i] * bytes.height;
  }
  return size;
}

gboolean
conv_cuda_frame_reserve (const ConvCudaDevice *device, ConvCudaBuffer *buffer,
    const ConvLayout *layout, ConvFrame *frame, GError **error)
{
  if (!conv_cuda_buffer_reserve (
          buffer, device, conv_cuda_frame_lay_out (layout, NULL, frame), error))
    return FALSE;
  conv_cuda_frame_lay_out (layout, buffer->data, frame);
  frame->memory = CONV_MEMORY_DEVICE;
  return TRUE;
}

static CUmemorytype
memory_type (const ConvFrame *frame)
{
  return frame->memory == CONV_MEMORY_HOST ? CU_MEMORYTYPE_HOST
                                           : CU_MEMORYTYPE_DEVICE;
}

static CUDA_MEMCPY2D
describe_rows (const ConvCopy *copy, gint plane, ConvRect bytes)
{
  const ConvFrame *from = &copy->from;
  const ConvFrame *to = &copy->to;
  const guint8 *source =
      from->data[plane] + bytes.y * from->stride[plane] + bytes.x;
  guint8 *target = to->data[plane] + bytes.y * to->stride[plane] + bytes.x;

  return (CUDA_MEMCPY2D) {
    .srcMemoryType = memory_type (from),
    .srcHost = source,
    .srcDevice = (CUdeviceptr) source,
    .srcPitch = bytes.height > 1 ? from->stride[plane] : bytes.width,
    .dstMemoryType = memory_type (to),
    .dstHost = target,
    .dstDevice = (CUdeviceptr) target,
    .dstPitch = bytes.height > 1 ? to->stride[plane] : bytes.width,
    .WidthInBytes = bytes.width,
    .Height = bytes.height,
  };
}

gboolean
conv_cuda_plane_copy (const ConvCudaDevice *device, const ConvCopy *copy,
    gint plane, ConvRect bytes, CUstream stream, GError **error)
{
  const gint bottom = bytes.y + bytes.height;
  const ConvCudaDriver *driver = device->driver;

  /* CUDA knows no negative pitch, and may refuse a huge or an odd one. Such
   * frames go row by row. */
  if (MIN (copy->from.stride[plane], copy->to.stride[plane]) >= bytes.width) {
    const CUDA_MEMCPY2D rows = describe_rows (copy, plane, bytes);
    const CUresult result = driver->cuMemcpy2DAsync_v2 (&rows, stream);

    if (result != CUDA_ERROR_INVALID_VALUE)
      return conv_cuda_check (driver, result, "cuMemcpy2DAsync_v2", error);
  }
  for (bytes.height = 1; bytes.y < bottom; bytes.y++) {
    const CUDA_MEMCPY2D row = describe_rows (copy, plane, bytes);

    if (!CONV_CUDA_CALL (driver, error, cuMemcpy2DAsync_v2, &row, stream))
      return FALSE;
  }
  return TRUE;
}

gboolean
conv_cuda_frame_copy (const ConvCudaDevice *device, const ConvCopy *copy,
    ConvRect pixels, CUstream stream, GError **error)
{
  for (gint i = 0; i < copy->layout->n_planes; i++) {
    const ConvRect bytes = conv_layout_plane_window (copy->layout, i, pixels);

    if (!conv_rect_is_empty (bytes) &&
        !conv_cuda_plane_copy (device, copy, i, bytes, stream, error))
      return FALSE;
  }
  return TRUE;
}
