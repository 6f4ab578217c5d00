/* SPDX-License-Identifier: MIT */

#include "cuda/common/binding.h"

gboolean
conv_cuda_can_bind (const ConvFrame *frame, gint n_planes, guint alignment)
{
  for (gint i = 0; i < n_planes; i++) {
    if (!conv_rows_are_aligned (
            (ConvRows) { frame->data[i], frame->stride[i] }, alignment) ||
        ABS (frame->stride[i]) > G_MAXINT / CONV_MAX_FIELDS)
      return FALSE;
  }
  return TRUE;
}

ConvPlaneFrames
conv_cuda_bind (const ConvPlaneOperation *op, const ConvCudaJob *job)
{
  const ConvRows source = conv_frame_rows (job->in, &op->geometry);
  const ConvRows target = conv_frame_rows (job->out, &op->geometry);
  const ConvRect window = conv_grid_window (&op->geometry.grid, job->pixels);

  return (ConvPlaneFrames) {
    .in = source.data,
    .out = target.data,
    .in_stride = (gint) source.stride,
    .out_stride = (gint) target.stride,
    .in_aligned = conv_rows_are_aligned (source, 16),
    .out_aligned = conv_rows_are_aligned (target, 16),
    .left = window.x * op->geometry.step,
    .right = (window.x + window.width) * op->geometry.step,
    .top = window.y,
    .bottom = window.y + window.height,
  };
}
