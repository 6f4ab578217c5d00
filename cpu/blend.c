/* SPDX-License-Identifier: MIT */

#include "cpu/blend.h"

#include "cpu/dsp/words.h"

#define TILE_WIDTH CONV_NEAR_TILE_WIDTH
#define TILE_HEIGHT CONV_NEAR_TILE_HEIGHT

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
    const gint from = conv_read_word (in + x, size);
    const gint filtered = conv_read_word (out + x, size);
    const gint between =
        conv_blend_words (&coding, weights[i], from, filtered, residuals[x]);
    const gint touched = weights[i] == 1 ? filtered : between;

    conv_write_word (out + x, size, weights[i] == 0 ? from : touched);
  }
}

static void
blend_tile (const ConvBlend *blend, const ConvNear *near, ConvBox tile)
{
  gfloat weights[TILE_HEIGHT][TILE_WIDTH];
  gfloat room[TILE_WIDTH * CONV_MAX_CHANNELS] = { 0 };

  conv_near_weigh (weights, near, tile);
  for (gint i = 0; i < blend->n_planes; i++) {
    const ConvBlendPlane *plane = &blend->planes[i];
    ConvRect bytes = conv_tile_bytes (plane, tile);

    for (; !conv_rect_is_empty (bytes); bytes.y++, bytes.height--) {
      const gfloat *row = conv_tile_sample_weights (
          plane, tile, (gfloat *) weights, bytes, room);

      if (plane->coding.type == CONV_SAMPLE_U8)
        blend_row (plane, row, bytes, 1);
      else
        blend_row (plane, row, bytes, 2);
    }
  }
}

void
conv_cpu_blend_tile (gconstpointer blend, const ConvNear *near, ConvBox tile)
{
  if (!conv_near_is_even (near, 1))
    blend_tile (blend, near, tile);
}
