/* SPDX-License-Identifier: MIT */

#include "cpu/paths/runs.h"

#include <math.h>

/* In the same unit as `tap_cost`: for each row and each level, and for the
 * general path's work planes. */
#define ROW_COST 3
#define FIXED_COST 24

static void
add_run (ConvRuns *runs, ConvRunTap tap, gint length)
{
  for (tap.level = 0; length >> tap.level > 0; tap.level++) {
    if (length >> tap.level & 1) {
      g_array_append_val (runs->taps, tap);
      tap.column += 1 << tap.level;
    }
  }
}

/* What `own` has beyond `base`, which may be NULL. */
static gfloat
excess_at (const gfloat *own, const gfloat *base, gint column)
{
  return own[column] - (base ? base[column] : 0);
}

/* Returns how many taps it has added. */
static gint
add_runs (ConvRuns *runs, const gfloat *own, const gfloat *base, gint columns)
{
  const guint before = runs->taps->len;

  for (gint first = 0, end = 0; first < columns; first = end) {
    const gfloat weight = excess_at (own, base, first);

    for (end = first + 1;
        end < columns && excess_at (own, base, end) == weight;)
      end++;
    if (weight != 0)
      add_run (runs, (ConvRunTap) { first, 0, weight }, end - first);
  }
  return (gint) (runs->taps->len - before);
}

/* Whether nothing would cancel. */
static gboolean
holds (const gfloat *own, const gfloat *base, gint columns)
{
  for (gint i = 0; i < columns; i++) {
    if (base[i] > 0 ? own[i] < base[i] : base[i] < 0 && own[i] > base[i])
      return FALSE;
  }
  return TRUE;
}

static void
add_row (ConvRuns *runs, gint index, const gfloat *own, const gfloat *base,
    gint columns)
{
  ConvRunRow row = { index, !base || !holds (own, base, columns),
    (gint) runs->taps->len };

  row.count = add_runs (runs, own, row.is_fresh ? NULL : base, columns);
  g_array_append_val (runs->rows, row);
}

typedef struct {
  gint index;
  gdouble magnitude;
} Size;

static gint
compare_sizes (gconstpointer a, gconstpointer b)
{
  const gdouble difference =
      ((const Size *) a)->magnitude - ((const Size *) b)->magnitude;

  return (difference > 0) - (difference < 0);
}

/* Lists the rows that are not 0, and counts the taps that are not. */
static GArray *
sort_rows (const gfloat *taps, gint columns, gint rows, gint *n_taps)
{
  GArray *sizes = g_array_new (FALSE, FALSE, sizeof (Size));

  for (gint row = 0; row < rows; row++, taps += columns) {
    Size size = { row };

    for (gint i = 0; i < columns; i++) {
      size.magnitude += fabsf (taps[i]);
      *n_taps += taps[i] != 0;
    }
    if (size.magnitude > 0)
      g_array_append_val (sizes, size);
  }
  g_array_sort (sizes, compare_sizes);
  return sizes;
}

ConvRuns *
conv_runs_find (const gfloat *taps, gint columns, gint rows, gdouble tap_cost)
{
  gint n_taps = 0;
  g_autoptr (GArray) sizes = sort_rows (taps, columns, rows, &n_taps);
  g_autoptr (ConvRuns) runs = g_new0 (ConvRuns, 1);
  const gfloat *base = NULL;

  runs->rows = g_array_new (FALSE, FALSE, sizeof (ConvRunRow));
  runs->taps = g_array_new (FALSE, FALSE, sizeof (ConvRunTap));
  for (guint i = 0; i < sizes->len; i++) {
    const gint row = g_array_index (sizes, Size, i).index;
    const gfloat *own = taps + (gsize) row * columns;

    add_row (runs, row, own, base, columns);
    base = own;
  }
  for (guint i = 0; i < runs->taps->len; i++)
    runs->n_levels = MAX (
        runs->n_levels, g_array_index (runs->taps, ConvRunTap, i).level + 1);

  const gint cost = (gint) runs->taps->len + FIXED_COST +
      ROW_COST * ((gint) runs->rows->len + runs->n_levels);

  return cost < n_taps * tap_cost ? g_steal_pointer (&runs) : NULL;
}

void
conv_runs_free (ConvRuns *runs)
{
  g_array_unref (runs->rows);
  g_array_unref (runs->taps);
  g_free (runs);
}
