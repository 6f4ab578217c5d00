/* SPDX-License-Identifier: MIT */

#include "core/plan/plane.h"

gboolean
conv_levels_equal (const ConvLevels *a, const ConvLevels *b)
{
  return a->zero == b->zero && a->response == b->response &&
      a->gain == b->gain && a->offset == b->offset;
}

gboolean
conv_plane_is_422_chroma (const ConvPlaneOperation *op, gint sample)
{
  return op->is_packed_422 && sample % 2 != op->geometry.offset;
}

const ConvFilter *
conv_plane_filter_of (const ConvPlaneOperation *op, gint sample)
{
  return conv_plane_is_422_chroma (op, sample) ? &op->chroma : &op->filter;
}

ConvRect
conv_plane_extent (const ConvPlaneOperation *op)
{
  return conv_rect_union (
      conv_filter_extent (&op->filter), conv_filter_extent (&op->cross));
}

gboolean
conv_plane_is_linear (const ConvPlaneOperation *op)
{
  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++) {
    if (op->levels[i].response != CONV_RESPONSE_LINEAR)
      return FALSE;
  }
  return TRUE;
}

gdouble
conv_plane_peak_gain (const ConvPlaneOperation *op)
{
  gdouble peak = 0;

  for (gint i = 0; i < CONV_CHANNEL_PERIOD; i++)
    peak = MAX (peak, fabsf (op->levels[i].gain));
  return peak;
}

guint32
conv_plane_zero_word (const ConvPlaneOperation *op)
{
  const ConvCoding *coding = &op->geometry.coding;
  const gint bits = 8 * conv_sample_bytes (coding);
  guint32 word = 0;

  for (gint i = 0; i < 32 / bits; i++)
    word |= (guint32) op->levels[i].zero << (bits * i + coding->shift);
  return word;
}
