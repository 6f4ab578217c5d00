/* SPDX-License-Identifier: MIT */

#include "cpu/blend.h"

#include <string.h>

#define TILE_WIDTH CONV_NEAR_TILE_WIDTH
#define TILE_HEIGHT CONV_NEAR_TILE_HEIGHT

/* The bytes and rows of the window, among a band's pixels left..right-1. */
static ConvRect
find_bytes (const ConvBlendPlane *plane, gint left, gint right, gint top)
{
  const ConvRect window = { plane->left, plane->top, plane->right - plane->left,
    plane->bottom - plane->top };

  return conv_rect_intersect (window,
      (ConvRect) { (left >> plane->unit.shift) * plane->unit.bytes,
          top >> plane->y_shift,
          ((right - left) >> plane->unit.shift) * plane->unit.bytes,
          TILE_HEIGHT >> plane->y_shift });
}

static void
copy_input (const ConvBlend *blend, gint left, gint right, gint top)
{
  for (gint i = 0; i < blend->n_planes; i++) {
    const ConvBlendPlane *plane = &blend->planes[i];
    const ConvRect bytes = find_bytes (plane, left, right, top);

    for (gint y = bytes.y; bytes.width > 0 && y < bytes.y + bytes.height; y++)
      memcpy (plane->out + y * plane->out_stride + bytes.x,
          plane->in + y * plane->in_stride + bytes.x, bytes.width);
  }
}

static inline gint
read_word (const guint8 *bytes, gint size)
{
  return size == 1 ? bytes[0] : bytes[0] | bytes[1] << 8;
}

/* It is inlined so that `size`, the bytes of a sample, is a constant. */
static inline __attribute__ ((always_inline)) void
blend_row (const ConvBlendPlane *plane, const gfloat *restrict weights,
    ConvRect bytes, gint size)
{
  const ConvCoding coding = plane->coding;
  const guint8 *restrict in = plane->in + bytes.y * plane->in_stride + bytes.x;
  guint8 *restrict out = plane->out + bytes.y * plane->out_stride + bytes.x;
  /* Without a feather there are no rounding residuals, and any bytes will
   * do. */
  const guint8 *restrict residuals =
      plane->to_residual ? out + plane->to_residual : in;

  for (gint i = 0; i < bytes.width / size; i++) {
    const gint x = i * size;
    const gint from = read_word (in + x, size);
    const gint filtered = read_word (out + x, size);
    const gint between =
        conv_blend_words (&coding, weights[i], from, filtered, residuals[x]);
    const gint touched = weights[i] == 1 ? filtered : between;
    const gint word = weights[i] == 0 ? from : touched;

    out[x] = (guint8) word;
    if (size == 2)
      out[x + 1] = (guint8) (word >> 8);
  }
}

/* The weights of the samples in the first row of `bytes`. Where each sample is
 * a pixel they are those of the tile, and otherwise in `room`. */
static const gfloat *
find_sample_weights (const ConvBlendPlane *plane, ConvBox tile,
    const gfloat *weights, ConvRect bytes, gfloat *room)
{
  const gint size = plane->coding.type == CONV_SAMPLE_U8 ? 1 : 2;
  ConvBlendCursor at =
      conv_blend_cursor (plane, tile, weights, TILE_WIDTH, bytes.x, bytes.y);

  if (plane->unit.bytes == size && plane->unit.shift == 0)
    return at.upper;
  for (gint i = 0; i < bytes.width / size; i++)
    room[i] = conv_blend_advance (&at, size);
  return room;
}

static void
blend_tile (const ConvBlend *blend, const ConvNear *near, ConvBox tile)
{
  gfloat weights[TILE_HEIGHT][TILE_WIDTH];
  gfloat room[TILE_WIDTH * CONV_MAX_CHANNELS] = { 0 };

  conv_near_weigh (weights, blend->weighting, near, tile);
  for (gint i = 0; i < blend->n_planes; i++) {
    const ConvBlendPlane *plane = &blend->planes[i];
    ConvRect bytes =
        find_bytes (plane, tile.left, tile.left + TILE_WIDTH, tile.top);

    for (; !conv_rect_is_empty (bytes); bytes.y++, bytes.height--) {
      const gfloat *row =
          find_sample_weights (plane, tile, (gfloat *) weights, bytes, room);

      if (plane->coding.type == CONV_SAMPLE_U8)
        blend_row (plane, row, bytes, 1);
      else
        blend_row (plane, row, bytes, 2);
    }
  }
}

static gboolean
all_weights_are (
    const ConvNear *near, const ConvWeighting *weighting, gfloat weight)
{
  return near->count == 0 &&
      conv_blend_weight (weighting, near->bound) == weight;
}

gboolean
conv_cpu_blend_band (const ConvBlend *blend, const ConvMask *mask, gint top,
    const ConvStop *stop, GError **error)
{
  const ConvWeighting *weighting = &blend->weighting;
  const gint end = conv_round_up (weighting->width, TILE_WIDTH);
  const ConvNear all = conv_near_all (mask);
  g_autofree ConvBox *room = g_new (ConvBox, 2 * (gsize) all.count + 1);
  ConvNear in_band = { .boxes = room };
  ConvNear near = { .boxes = room + all.count };
  gint clear_from = 0; /* tiles of weight 0 are copied together */

  conv_near_find (
      &in_band, &all, conv_blend_tile (weighting, 0, top, end, TILE_HEIGHT));
  for (gint x = 0; x < end; x += TILE_WIDTH) {
    const ConvBox tile =
        conv_blend_tile (weighting, x, top, TILE_WIDTH, TILE_HEIGHT);

    conv_near_find (&near, &in_band, tile);
    if (all_weights_are (&near, weighting, 0))
      continue;
    if (!conv_stop_check (stop, error))
      return FALSE;
    copy_input (blend, clear_from, x, top);
    clear_from = x + TILE_WIDTH;
    if (!all_weights_are (&near, weighting, 1))
      blend_tile (blend, &near, tile);
  }
  copy_input (blend, clear_from, end, top);
  return conv_stop_check (stop, error);
}
