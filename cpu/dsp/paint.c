/* SPDX-License-Identifier: MIT */

/* The loops that write a row of an effect. */

#include "core/effect/effect.h"
#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

/* `size` is the bytes of a sample. */
INLINED void
cover (guint8 *restrict out, ConvPaintRow row, gsize count, gint size)
{
  for (gsize i = 0; i < count; i++)
    conv_write_word (out + i * size, size,
        conv_encode (
            &row.coding, conv_lerp (row.upper[i], row.lower[i], row.share)));
}

INLINED void
blend (guint8 *restrict out, ConvPaintRow row, gsize count, gint size)
{
  for (gsize i = 0; i < count; i++) {
    const gint in = conv_read_word (out + i * size, size);
    const gint word = conv_paint_word (&row.coding, row.weights[i],
        conv_lerp (row.upper[i], row.lower[i], row.share), in);

    conv_write_word (out + i * size, size, row.weights[i] > 0 ? word : in);
  }
}

static void
paint (guint8 *out, const ConvPaintRow *given, gint count)
{
  ConvPaintRow row = *given;

  row.coding.zero = 0;
  if (row.coding.type == CONV_SAMPLE_U16 && row.weights) {
    blend (out, row, count, 2);
  } else if (row.coding.type == CONV_SAMPLE_U16) {
    cover (out, row, count, 2);
  } else {
    /* As constants, which shortens the loops. */
    row.coding = (ConvCoding) { .max = G_MAXUINT8 };
    if (row.weights)
      blend (out, row, count, 1);
    else
      cover (out, row, count, 1);
  }
}

void
CONV_DSP_INIT (paint) (ConvDsp *dsp)
{
  dsp->paint = paint;
}
