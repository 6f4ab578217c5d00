/* SPDX-License-Identifier: MIT */

#include "cuda/common/tiled_launch.h"

ConvTiledPlane
conv_tiled_describe_plane (const ConvPlaneOperation *fusion, ConvRect extent,
    gdouble flat, gint exponent)
{
  ConvTiledPlane plane = {
    .width = fusion->in.width,
    .height = fusion->in.height,
    .extent = extent,
    .border = fusion->border,
    .zero_word = conv_plane_zero_word (fusion),
    .kept_mask =
        fusion->kept == CONV_NO_CHANNEL ? 0 : 0xffU << 8 * fusion->kept,
    .kept_x = fusion->kept_shift.x,
    .kept_y = fusion->kept_shift.y,
  };

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    const ConvChannel *channel = &fusion->bytes[i];

    plane.start[i] = (gfloat) ldexp (-channel->zero * flat, exponent);
    plane.gain[i] = ldexpf (channel->gain, -exponent);
    plane.offset[i] = channel->offset;
    plane.sign_mask[i] =
        channel->response == CONV_RESPONSE_LINEAR ? G_MAXUINT32 : G_MAXINT32;
  }
  return plane;
}

ConvRect
conv_tiled_find_square (const ConvPlaneOperation *fusion)
{
  const ConvStencil extent = conv_plane_extent (fusion);
  const gint radius = MAX (conv_stencil_reach (&extent), 1);

  return (ConvRect) { -radius, -radius, 2 * radius + 1, 2 * radius + 1 };
}
