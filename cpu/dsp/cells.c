/* SPDX-License-Identifier: MIT */

/* The loops between samples and the cells of a downsampled picture. */

#include "cpu/dsp/dsp.h"
#include "cpu/dsp/vector.h"

/* Along a row, where the registers have room for their sums. */
#define VECTORS 4

typedef Floats Sums[CONV_MOST_MIXED][VECTORS];

INLINED void
add_row (Sums sums, const Floats *row, const gfloat *taps, gint n_out,
    gint n_vectors, gboolean is_first)
{
  Floats values[VECTORS];

#pragma GCC unroll 4
  for (gint j = 0; j < n_vectors; j++)
    values[j] = in_register (row[j]);
#pragma GCC unroll 6
  for (gint k = 0; k < n_out; k++) {
#pragma GCC unroll 4
    for (gint j = 0; j < n_vectors; j++) {
      if (is_first)
        sums[k][j] = in_register (taps[k] * values[j]);
      else
        sums[k][j] += taps[k] * values[j];
    }
  }
}

INLINED void
mix_vectors (const ConvRowMix *mix, gint64 x, gint n_out, gint n_vectors)
{
  Sums sums;

  add_row (sums, (const Floats *) (mix->in[0] + x), mix->taps, n_out, n_vectors,
      TRUE);
  for (gint64 i = 1; i < mix->n_in; i++)
    add_row (sums, (const Floats *) (mix->in[i] + x),
        mix->taps + i * mix->taps_step, n_out, n_vectors, FALSE);
#pragma GCC unroll 6
  for (gint k = 0; k < n_out; k++) {
    Floats *out = (Floats *) (mix->out[k] + x);

#pragma GCC unroll 4
    for (gint j = 0; j < n_vectors; j++) {
      if (k >= mix->n_fresh)
        sums[k][j] += out[j];
      out[j] = sums[k][j];
    }
  }
}

INLINED void
mix_some (const ConvRowMix *restrict mix, gint count, gint n_out)
{
  const gint n_vectors = LANES == 16 || n_out <= 2 ? VECTORS : VECTORS / 2;
  gint64 x = 0;

  for (; x + (n_vectors - 1L) * LANES < count; x += (gint64) n_vectors * LANES)
    mix_vectors (mix, x, n_out, n_vectors);
  for (; x < count; x += LANES)
    mix_vectors (mix, x, n_out, 1);
}

static void
mix_rows (const ConvRowMix *mix, gint count)
{
  if (mix->n_out == 1)
    mix_some (mix, count, 1);
  else if (mix->n_out == 2)
    mix_some (mix, count, 2);
  else if (mix->n_out == 4)
    mix_some (mix, count, 4);
  else
    mix_some (mix, count, CONV_MOST_MIXED);
}

/* Turns `cell` vectors of samples in order into a vector for each phase. Each
 * round takes the lowest bit of a sample's place to the top. */
INLINED void
unzip (Floats *vectors, gint64 cell)
{
#pragma GCC unroll 4
  for (gint64 round = 1; round < cell; round *= 2) {
    Floats next[CONV_MOST_PHASES];

#pragma GCC unroll 8
    for (gint64 i = 0; i < cell / 2; i++) {
      next[i] = SHUFFLE (vectors[2 * i], vectors[2 * i + 1], EVEN_LANE);
      next[cell / 2 + i] =
          SHUFFLE (vectors[2 * i], vectors[2 * i + 1], ODD_LANE);
    }
#pragma GCC unroll 16
    for (gint64 i = 0; i < cell; i++)
      vectors[i] = next[i];
  }
}

INLINED void
zip (Floats *vectors, gint64 cell)
{
#pragma GCC unroll 4
  for (gint64 round = 1; round < cell; round *= 2) {
    Floats next[CONV_MOST_PHASES];

#pragma GCC unroll 8
    for (gint64 i = 0; i < cell / 2; i++) {
      next[2 * i] = SHUFFLE (vectors[i], vectors[cell / 2 + i], LOW_ZIP_LANE);
      next[2 * i + 1] =
          SHUFFLE (vectors[i], vectors[cell / 2 + i], HIGH_ZIP_LANE);
    }
#pragma GCC unroll 16
    for (gint64 i = 0; i < cell; i++)
      vectors[i] = next[i];
  }
}

INLINED void
regroup_cells (gfloat *samples, gfloat *phases, gint64 pitch, gint64 count,
    gint64 cell, gboolean to_phases)
{
  for (gint64 x = 0; x < count; x += LANES) {
    Floats *in_order = (Floats *) (samples + x * cell);
    Floats vectors[CONV_MOST_PHASES];

#pragma GCC unroll 16
    for (gint64 i = 0; i < cell; i++)
      vectors[i] =
          to_phases ? in_order[i] : *(Floats *) (phases + i * pitch + x);
    if (to_phases)
      unzip (vectors, cell);
    else
      zip (vectors, cell);
#pragma GCC unroll 16
    for (gint64 i = 0; i < cell; i++)
      *(to_phases ? (Floats *) (phases + i * pitch + x) : &in_order[i]) =
          vectors[i];
  }
}

INLINED void
regroup (const ConvPhases *row, gint count, gboolean to_phases)
{
  gfloat *samples = row->samples;
  gfloat *phases = row->phases;

  if (row->cell == 1)
    regroup_cells (samples, phases, row->pitch, count, 1, to_phases);
  else if (row->cell == 2)
    regroup_cells (samples, phases, row->pitch, count, 2, to_phases);
  else if (row->cell == 4)
    regroup_cells (samples, phases, row->pitch, count, 4, to_phases);
  else if (row->cell == 8)
    regroup_cells (samples, phases, row->pitch, count, 8, to_phases);
  else
    regroup_cells (samples, phases, row->pitch, count, 16, to_phases);
}

static void
split_phases (const ConvPhases *row, gint count)
{
  regroup (row, count, TRUE);
}

static void
join_phases (const ConvPhases *row, gint count)
{
  regroup (row, count, FALSE);
}

void
CONV_DSP_INIT (cells) (ConvDsp *dsp)
{
  dsp->mix_rows = mix_rows;
  dsp->split_phases = split_phases;
  dsp->join_phases = join_phases;
}
