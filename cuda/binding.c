/* SPDX-License-Identifier: MIT */

#include "cuda/binding.h"

static gboolean
rows_are_aligned (const ConvFrame *frame, gint plane, guint alignment)
{
  return ((guintptr) frame->data[plane] | frame->stride[plane]) % alignment ==
      0;
}

gboolean
conv_cuda_can_bind (const ConvFrame *frame, gint plane)
{
  return rows_are_aligned (frame, plane, 4) &&
      ABS (frame->stride[plane]) <= G_MAXINT;
}

ConvPlaneFrames
conv_cuda_bind (const ConvFusion *fusion, const ConvFrame *in,
    const ConvFrame *out, ConvRect pixels)
{
  const gint plane = fusion->plane;
  const ConvRect window = conv_component_window (&fusion->geometry, pixels);

  return (ConvPlaneFrames) {
    .in = in->data[plane],
    .out = out->data[plane],
    .in_stride = (gint) in->stride[plane],
    .out_stride = (gint) out->stride[plane],
    .in_aligned = rows_are_aligned (in, plane, 16),
    .out_aligned = rows_are_aligned (out, plane, 16),
    .left = window.x * fusion->channels,
    .right = (window.x + window.width) * fusion->channels,
    .top = window.y,
    .bottom = window.y + window.height,
  };
}
