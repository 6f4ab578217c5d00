/* SPDX-License-Identifier: MIT */

/* Goes down the rows with a list of the edges that pass through each. A pixel
 * is covered if an edge passes through it, or if the winding number is not 0.
 * One running sum along the row tells both, so no crossings are sorted. */

#include "core/region/polygon.h"

#include "core/region/boxes.h"
#include "core/region/runs.h"

/* In the sum, for an edge that passes through. No winding number cancels it. */
#define ON_EDGE ((gint64) 1 << 32)

typedef struct {
  ConvVector upper, lower;
  gint64 first_row, end_row; /* that it passes through */
  gdouble slope; /* across, for each row down; or 0 if it is level */
  gint winding;
} Edge;

typedef struct {
  ConvMask *mask;
  ConvBox bounds;
  GArray *runs;
  gboolean meets_frame;

  /* Of the current row, counted from the left of the bounds. */
  gint64 *steps;              /* of the sum, at each pixel and one more */
  guint64 *marks;             /* a bit for each step that may not be 0 */
  gint first_word, last_word; /* that may have a mark */
} Scan;

static gint64
round_down (gdouble value)
{
  return -conv_round_position_up (-value);
}

static gint
compare_first_rows (gconstpointer a, gconstpointer b)
{
  const gint64 first = ((const Edge *) a)->first_row;
  const gint64 second = ((const Edge *) b)->first_row;

  return (first > second) - (first < second);
}

/* From the top down. */
static GArray *
list_edges (const ConvVector *corners, guint count)
{
  GArray *edges = g_array_sized_new (FALSE, FALSE, sizeof (Edge), count);

  for (guint i = 0; i < count; i++) {
    const ConvVector from = corners[i];
    const ConvVector to = corners[(i + 1) % count];
    const gboolean goes_down = to.y > from.y;
    const Edge edge = { goes_down ? from : to, goes_down ? to : from,
      round_down (MIN (from.y, to.y)),
      conv_round_position_up (MAX (from.y, to.y)),
      from.y == to.y ? 0 : (to.x - from.x) / (to.y - from.y),
      goes_down ? 1 : -1 };

    g_array_append_val (edges, edge);
  }
  g_array_sort (edges, compare_first_rows);
  return edges;
}

static inline void
add_step (Scan *scan, gint64 x, gint64 step)
{
  const gint at = (gint) (CLAMP (x, scan->bounds.left, scan->bounds.right + 1) -
      scan->bounds.left);

  scan->steps[at] += step;
  scan->marks[at / 64] |= (guint64) 1 << at % 64;
  scan->first_word = MIN (scan->first_word, at / 64);
  scan->last_word = MAX (scan->last_word, at / 64);
}

static inline gdouble
x_at (const Edge *edge, gdouble y)
{
  return edge->upper.x + (y - edge->upper.y) * edge->slope;
}

static void
add_edge (Scan *scan, const Edge *edge, gint y)
{
  const gdouble top = edge->upper.y < y ? x_at (edge, y) : edge->upper.x;
  const gdouble bottom =
      edge->lower.y > y + 1 ? x_at (edge, y + 1) : edge->lower.x;
  const gint64 begin = round_down (MIN (top, bottom));
  const gint64 end = conv_round_position_up (MAX (top, bottom));
  const gboolean crosses_centres =
      edge->upper.y <= y + 0.5 && y + 0.5 < edge->lower.y;

  add_step (scan, begin, ON_EDGE + (crosses_centres ? edge->winding : 0));
  add_step (scan, MAX (end, begin), -ON_EDGE);
}

static void
add_run (Scan *scan, gint begin, gint end, gint y)
{
  const ConvWeighting *frame = &scan->mask->weighting;
  const ConvBox run = { (gint16) begin, (gint16) y, (gint16) (end - 1),
    (gint16) y };

  conv_runs_append (scan->mask, scan->runs, run);
  scan->meets_frame |=
      begin < frame->width && end > 0 && y >= 0 && y < frame->height;
}

/* Also clears the steps for the next row. */
static void
finish_row (Scan *scan, gint y)
{
  gint64 sum = 0;
  gint begin = 0;

  for (gint word = scan->first_word; word <= scan->last_word; word++) {
    for (guint64 *bits = &scan->marks[word]; *bits; *bits &= *bits - 1) {
      const gint at = 64 * word + __builtin_ctzll (*bits);
      const gint64 before = sum;

      sum += scan->steps[at];
      scan->steps[at] = 0;
      if (before == 0)
        begin = at;
      else if (sum == 0)
        add_run (scan, scan->bounds.left + begin, scan->bounds.left + at, y);
    }
  }
  scan->first_word = G_MAXINT;
  scan->last_word = 0;
}

/* Edges 0..active-1 pass through the row, and those from `next` on come later.
 */
static void
scan_rows (Scan *scan, Edge *edges, guint count)
{
  guint active = 0;
  guint next = 0;

  for (gint y = scan->bounds.top;
      y <= scan->bounds.bottom && !scan->mask->has_overflowed; y++) {
    while (next < count && edges[next].first_row <= y)
      edges[active++] = edges[next++];
    for (guint i = 0; i < active;) {
      if (edges[i].end_row <= y)
        edges[i] = edges[--active];
      else
        add_edge (scan, &edges[i++], y);
    }
    finish_row (scan, y);
  }
}

/* The scan's time goes with this. */
static guint64
count_crossings (const GArray *edges, ConvBox bounds)
{
  guint64 count = 0;

  for (guint i = 0; i < edges->len; i++) {
    const Edge *edge = &g_array_index (edges, Edge, i);

    count += MAX (MIN (edge->end_row, bounds.bottom + 1) -
            MAX (edge->first_row, bounds.top),
        0);
  }
  return count;
}

static gboolean
find_bounds (const ConvMask *mask, const ConvVector *corners, guint count,
    ConvBox *bounds)
{
  ConvVector low = corners[0];
  ConvVector high = corners[0];

  for (guint i = 1; i < count; i++) {
    low = (ConvVector) { MIN (low.x, corners[i].x), MIN (low.y, corners[i].y) };
    high =
        (ConvVector) { MAX (high.x, corners[i].x), MAX (high.y, corners[i].y) };
  }
  return conv_mask_clip (mask, conv_extent_round_out (low.x, high.x - low.x),
      conv_extent_round_out (low.y, high.y - low.y), bounds);
}

gboolean
conv_mask_add_polygon (ConvMask *mask, const ConvVector *corners, guint count)
{
  ConvBox bounds;

  if (!find_bounds (mask, corners, count, &bounds))
    return FALSE;

  const gsize length = bounds.right - bounds.left + 2;
  g_autoptr (GArray) edges = list_edges (corners, count);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (ConvBox));
  g_autofree gint64 *steps = g_new0 (gint64, length);
  g_autofree guint64 *marks = g_new0 (guint64, length / 64 + 1);
  Scan scan = {
    .mask = mask, .bounds = bounds, .runs = runs, .steps = steps, .marks = marks
  };

  mask->n_crossings += count_crossings (edges, bounds);
  mask->has_overflowed |= mask->n_crossings > CONV_MASK_MAX_CROSSINGS;
  scan_rows (&scan, (Edge *) edges->data, count);
  conv_mask_add_runs (mask, bounds, runs);
  return scan.meets_frame;
}
