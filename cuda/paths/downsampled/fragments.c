/* SPDX-License-Identifier: MIT */

#include "cuda/paths/downsampled/fragments.h"

#include "core/precision/half.h"

/* High halves are multiples of this, so that the tensor cores, which cut sums
 * off, add their products with codes exactly. */
#define HIGH_UNIT 0x1p-11

/* Of a sample and a downsampled value, both counted from the start of a run. */
typedef struct {
  gint sample, value;
} Pair;

/* For a row and a column of fragment `index`. `variant` is the array's index
 * before that one. */
typedef Pair (*PairFunc) (gint variant, gint index, gint row, gint column);

/* A lane has the columns 2i, 2i + 1, 2i + 8 and 2i + 9, which here are four
 * neighbouring pixels. With eight, it gives them to two fragments. */
static Pair
reduce_across (gint variant, gint index, gint row, gint column)
{
  const gint lane = column % 8 / 2;
  const gint own = column % 2 + column / 8 * 2;

  return (Pair) { variant == 0
        ? 16 * index + 4 * lane + own
        : index / 2 * 32 + 8 * lane + index % 2 * 4 + own,
    row };
}

static Pair
reduce_down (gint variant, gint index, gint row, gint column)
{
  return (Pair) { 16 * index + column, 16 * variant + row };
}

/* A value's two halves take two columns. The rows are in the order that gives a
 * lane four neighbouring pixels in the end. */
static Pair
expand_across (gint variant, gint index, gint row, gint column)
{
  return (Pair) { row % 8 / 2 * 4 + row / 8 * 2 + row % 2,
    CONV_DIRECT_CELLS * index + column % 8 / 2 + column / 8 * 4 };
}

static Pair
expand_down (gint variant, gint index, gint row, gint column)
{
  return (Pair) { row,
    CONV_DIRECT_CELLS * index + column % 8 / 2 * 2 + column / 8 };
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
fill (ConvSplitFragment *fragments, gint count, gint shift, gint variant,
    PairFunc func)
{
  for (gint i = 0; i < count * CONV_FRAGMENT_HALVES; i++) {
    ConvSplitFragment *fragment = &fragments[i / CONV_FRAGMENT_HALVES];
    const gint at = i % CONV_FRAGMENT_HALVES;
    const gdouble weight = find_weight (shift,
        func (variant, i / CONV_FRAGMENT_HALVES, conv_fragment_row (at),
            conv_fragment_column (at)));
    const gdouble high = round (weight / HIGH_UNIT) * HIGH_UNIT;

    fragment->high.halves[at] = conv_half_bits (high);
    fragment->low.halves[at] = conv_half_bits (conv_half_round (weight - high));
  }
}

#define FILL(array, shift, variant, func) \
  fill (array, G_N_ELEMENTS (array), shift, variant, func)

static gpointer
make_fragments (gpointer data)
{
  ConvSplineFragments *all = data;

  for (gint i = 0; i < CONV_DIRECT_SHIFTS; i++) {
    for (gint j = 0; j < (gint) G_N_ELEMENTS (all->reduce_across[i]); j++)
      FILL (all->reduce_across[i][j], i + 1, j, reduce_across);
    for (gint j = 0; j < (gint) G_N_ELEMENTS (all->reduce_down[i]); j++)
      FILL (all->reduce_down[i][j], i + 1, j, reduce_down);
    FILL (all->expand_across[i], i + 1, 0, expand_across);
    FILL (all->expand_down[i], i + 1, 0, expand_down);
  }
  return all;
}

const ConvSplineFragments *
conv_spline_fragments_get (void)
{
  static GOnce once = G_ONCE_INIT;
  static ConvSplineFragments all;

  return g_once (&once, make_fragments, &all);
}
