/* SPDX-License-Identifier: MIT */

/* Sums of products along a row. */

#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

/* Enough sums in flight to hide the latency of a multiply-add. */
#define SUMS 8

G_STATIC_ASSERT (LANES <= CONV_ROW_OVERRUN);

/* A vector of floats stands for the bits of any `number`. */
INLINED Floats
multiply (ConvNumber number, gconstpointer taps, gint index, Floats samples)
{
  if (number == CONV_NUMBER_FLOAT64)
    return (Floats) (((const gdouble *) taps)[index] * (Doubles) samples);
  if (number == CONV_NUMBER_INT32)
    return (Floats) (((const guint32 *) taps)[index] * (Bits) samples);
  if (number == CONV_NUMBER_INT64)
    return (Floats) (((const guint64 *) taps)[index] * (LongBits) samples);
  return ((const gfloat *) taps)[index] * samples;
}

INLINED Floats
plus (ConvNumber number, Floats a, Floats b)
{
  if (number == CONV_NUMBER_FLOAT64)
    return (Floats) ((Doubles) a + (Doubles) b);
  if (number == CONV_NUMBER_INT32)
    return (Floats) ((Bits) a + (Bits) b);
  if (number == CONV_NUMBER_INT64)
    return (Floats) ((LongBits) a + (LongBits) b);
  return a + b;
}

/* From vector `first` on. With a constant `n_sums` they stay in registers. */
INLINED void
mac_vectors (ConvNumber number, Floats *out, const gconstpointer *sources,
    gconstpointer taps, gint n_taps, gsize first, gint n_sums, gboolean add)
{
  const Floats *source = (const Floats *) sources[0] + first;
  Floats *results = out + first;
  Floats sums[SUMS];

#pragma GCC unroll 8
  for (gint j = 0; j < n_sums; j++)
    sums[j] = multiply (number, taps, 0, source[j]);
  for (gint i = 1; i < n_taps; i++) {
    source = (const Floats *) sources[i] + first;
#pragma GCC unroll 8
    for (gint j = 0; j < n_sums; j++)
      sums[j] = plus (number, sums[j], multiply (number, taps, i, source[j]));
  }
  if (add) {
#pragma GCC unroll 8
    for (gint j = 0; j < n_sums; j++)
      sums[j] = plus (number, sums[j], results[j]);
  }
#pragma GCC unroll 8
  for (gint j = 0; j < n_sums; j++)
    results[j] = sums[j];
}

INLINED void
mac_numbers (ConvNumber number, gpointer out, const gconstpointer *sources,
    gconstpointer taps, gint n_taps, gint count, gboolean add)
{
  const gsize vectors = conv_divide_up (
      count, (gint) sizeof (Floats) / conv_number_bytes (number));
  gsize i = 0;

  for (; i + SUMS <= vectors; i += SUMS)
    mac_vectors (number, out, sources, taps, n_taps, i, SUMS, add);
  if (i + SUMS / 2 <= vectors) {
    mac_vectors (number, out, sources, taps, n_taps, i, SUMS / 2, add);
    i += SUMS / 2;
  }
  for (; i < vectors; i++)
    mac_vectors (number, out, sources, taps, n_taps, i, 1, add);
}

static void
mac_float32 (gpointer out, const gconstpointer *sources, gconstpointer taps,
    gint n_taps, gint count, gboolean add)
{
  mac_numbers (CONV_NUMBER_FLOAT32, out, sources, taps, n_taps, count, add);
}

static void
mac_float64 (gpointer out, const gconstpointer *sources, gconstpointer taps,
    gint n_taps, gint count, gboolean add)
{
  mac_numbers (CONV_NUMBER_FLOAT64, out, sources, taps, n_taps, count, add);
}

static void
mac_int32 (gpointer out, const gconstpointer *sources, gconstpointer taps,
    gint n_taps, gint count, gboolean add)
{
  mac_numbers (CONV_NUMBER_INT32, out, sources, taps, n_taps, count, add);
}

static void
mac_int64 (gpointer out, const gconstpointer *sources, gconstpointer taps,
    gint n_taps, gint count, gboolean add)
{
  mac_numbers (CONV_NUMBER_INT64, out, sources, taps, n_taps, count, add);
}

/* Taps this far apart read the same vectors, one place along. */
#define PIXELS (LANES / 4)

/* So many of them share their loads. */
#define SHARING 4

INLINED void
add_pixel_taps (Floats *sums, const gfloat *line, const gfloat *taps,
    gint64 n_taps, gint n_sums)
{
#pragma GCC unroll 12
  for (gint64 at = 0; at < n_sums + n_taps - 1; at++) {
    const Floats samples = in_register (((const Floats *) line)[at]);

#pragma GCC unroll 4
    for (gint64 i = 0; i < n_taps; i++) {
      if (at >= i && at - i < n_sums)
        sums[at - i] += taps[i * PIXELS] * samples;
    }
  }
}

INLINED void
mac_pixel_vectors (Floats *out, const gfloat *line, const gfloat *taps,
    gint64 n_taps, gint n_sums)
{
  Floats sums[SUMS];

#pragma GCC unroll 8
  for (gint j = 0; j < n_sums; j++)
    sums[j] = repeat (0);
  for (gint64 first = 0; first < PIXELS; first++) {
    gint64 i = first;

    for (; i + (SHARING - 1L) * PIXELS < n_taps; i += (gint64) SHARING * PIXELS)
      add_pixel_taps (sums, line + 4 * i, taps + i, SHARING, n_sums);
    if (i + 2L * PIXELS < n_taps)
      add_pixel_taps (sums, line + 4 * i, taps + i, 3, n_sums);
    else if (i + PIXELS < n_taps)
      add_pixel_taps (sums, line + 4 * i, taps + i, 2, n_sums);
    else if (i < n_taps)
      add_pixel_taps (sums, line + 4 * i, taps + i, 1, n_sums);
  }
#pragma GCC unroll 8
  for (gint j = 0; j < n_sums; j++)
    out[j] = sums[j];
}

static void
mac_pixels (gfloat *out, const gfloat *line, const gfloat *taps, gint n_taps,
    gint count)
{
  const gint64 vectors = conv_divide_up (count, PIXELS);
  gint64 i = 0;

  for (; i + SUMS <= vectors; i += SUMS)
    mac_pixel_vectors (
        (Floats *) out + i, line + LANES * i, taps, n_taps, SUMS);
  for (; i < vectors; i++)
    mac_pixel_vectors ((Floats *) out + i, line + LANES * i, taps, n_taps, 1);
}

INLINED void
add_run_row (Floats *sums, const ConvRunSpread *spread, const ConvRunRow *row,
    gint64 x, gint n_sums)
{
  const ConvRunTap *taps = spread->taps + row->first;

  if (row->is_fresh) {
#pragma GCC unroll 8
    for (gint j = 0; j < n_sums; j++)
      sums[j] = repeat (0);
  }
  for (gint i = 0; i < row->count; i++) {
    const Floats *source =
        (const Floats *) (spread->levels[taps[i].level] + taps[i].column + x);

#pragma GCC unroll 8
    for (gint j = 0; j < n_sums; j++)
      sums[j] += taps[i].weight * source[j];
  }
}

INLINED void
spread_vectors (const ConvRunSpread *restrict spread, gint64 x, gint n_sums)
{
  Floats sums[SUMS] = { 0 };

  for (gint i = 0; i < spread->n_rows; i++) {
    const gint row = spread->rows[i].row;

    add_run_row (sums, spread, &spread->rows[i], x, n_sums);
    if (row < spread->first_row || row >= spread->end_row)
      continue;

    Floats *out = (Floats *) (spread->out + x -
        (row - spread->first_row) * spread->pitch);

#pragma GCC unroll 8
    for (gint j = 0; j < n_sums; j++)
      out[j] += sums[j];
  }
}

static void
spread_runs (const ConvRunSpread *spread, gint count)
{
  gint64 x = 0;

  for (; x + (SUMS - 1L) * LANES < count; x += (gint64) SUMS * LANES)
    spread_vectors (spread, x, SUMS);
  if (x + (SUMS / 2L - 1) * LANES < count) {
    spread_vectors (spread, x, SUMS / 2);
    x += SUMS / 2L * LANES;
  }
  for (; x < count; x += LANES)
    spread_vectors (spread, x, 1);
}

void
CONV_DSP_INIT (rows) (ConvDsp *dsp)
{
  dsp->mac[CONV_NUMBER_FLOAT32] = mac_float32;
  dsp->mac[CONV_NUMBER_FLOAT64] = mac_float64;
  dsp->mac[CONV_NUMBER_INT32] = mac_int32;
  dsp->mac[CONV_NUMBER_INT64] = mac_int64;
  dsp->mac_pixels = mac_pixels;
  dsp->spread_runs = spread_runs;
}
