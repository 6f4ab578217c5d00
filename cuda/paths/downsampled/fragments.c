/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/fragments.h"

#include "core/precision/half.h"

/* High halves are multiples of this, so that the tensor cores, which cut sums
 * off, add their products with codes exactly. */
#define HIGH_UNIT 0x1p-11

/* Of a sample and a downsampled value. The former counts from the start of a
 * cell, and the latter from CONV_SPLINE_OVERLAP values before that cell's. */
typedef struct {
  gint sample, value;
} Pair;

/* A fragment's size of cell, and its indices. */
typedef struct {
  gint shift, half, chunk, patch, round;
} Place;

typedef Pair (*PairFunc) (Place place, gint row, gint column);

/* The samples are in the order of find_halves in reduce.cuh. */
static Pair
reduce_down (Place place, gint row, gint column)
{
  return (
      Pair) { CONV_STRIP_STEP * (CONV_REDUCE_STEPS * place.round + place.half) +
        column % 4 * 4 + column / 4,
    CONV_SPLINE_CHUNK * place.chunk + row };
}

/* It serves as two right operands, of eight values each. */
static Pair
reduce_across (Place place, gint row, gint column)
{
  return (Pair) { 16 * place.half + row / 8 * 8 + column % 8,
    CONV_SPLINE_CHUNK * place.chunk + column / 8 * 8 + row % 8 };
}

static gint
first_weighted (Place place)
{
  return CONV_SPLINE_OVERLAP - conv_downsampled_lead (place.shift);
}

/* A value's two halves take two columns. Here and below, the rows are in the
 * order that gives a lane a patch in the end. */
static Pair
expand_down (Place place, gint row, gint column)
{
  return (Pair) { row % 8 / 2 * 4 + row / 8 * 2 + row % 2,
    first_weighted (place) + 8 * place.half + column / 2 };
}

static Pair
expand_across (Place place, gint row, gint column)
{
  return (Pair) { CONV_STRIP_PATCH * (place.patch + row % 8) + 2 * place.half +
        row / 8,
    first_weighted (place) + CONV_SPLINE_CHUNK * place.chunk + column };
}

static gdouble
find_weight (gint shift, Pair pair)
{
  const gint cell = 1 << shift;
  const gint back = pair.sample / cell + CONV_SPLINE_OVERLAP - pair.value;

  return back >= 0 && back < CONV_SPLINE_CELLS
      ? conv_spline_weight (cell, pair.sample % cell, back)
      : 0;
}

static void
fill (ConvSplitFragment *fragment, Place place, PairFunc func)
{
  for (gint i = 0; i < CONV_FRAGMENT_HALVES; i++) {
    const gdouble weight = find_weight (place.shift,
        func (place, conv_fragment_row (i), conv_fragment_column (i)));
    const gdouble high = round (weight / HIGH_UNIT) * HIGH_UNIT;

    fragment->high.halves[i] = conv_half_bits (high);
    fragment->low.halves[i] = conv_half_bits (conv_half_round (weight - high));
  }
}

static void
fill_half (ConvSplineFragments *all, gint shift, gint half)
{
  for (gint i = 0; i < CONV_REDUCE_CHUNKS; i++) {
    for (gint round = 0; round < CONV_REDUCE_MAX_ROUNDS; round++)
      fill (&all->reduce_down[i][round][half],
          (Place) { shift, half, i, .round = round }, reduce_down);
    fill (&all->reduce_across[i][half], (Place) { shift, half, i },
        reduce_across);
  }
  fill (&all->expand_down[half], (Place) { shift, half }, expand_down);
  for (gint patch = 0; patch * CONV_STRIP_PATCH < 1 << shift; patch++) {
    for (gint i = 0; i < CONV_EXPAND_CHUNKS; i++)
      fill (&all->expand_across[patch][i][half],
          (Place) { shift, half, i, patch }, expand_across);
  }
}

static gpointer
make_fragments (gpointer data)
{
  ConvSplineFragments *all = data;

  for (gint i = 0; i < 2 * CONV_SPLINE_SHIFTS; i++)
    fill_half (&all[i / 2], i / 2, i % 2);
  return all;
}

const ConvSplineFragments *
conv_spline_fragments_get (void)
{
  static GOnce once = G_ONCE_INIT;
  static ConvSplineFragments all[CONV_SPLINE_SHIFTS];

  return g_once (&once, make_fragments, all);
}
