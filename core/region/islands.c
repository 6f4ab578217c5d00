/* SPDX-License-Identifier: MIT */

/* Union-find on runs. An island's root is its first run, so every run's parent
 * comes before it. */

#include "core/region/islands.h"

G_STATIC_ASSERT (CONV_MAX_ISLANDS <= G_MAXUINT16);

static guint
find_root (guint *parents, guint run)
{
  while (parents[run] != run) {
    parents[run] = parents[parents[run]];
    run = parents[run];
  }
  return run;
}

static void
join (guint *parents, guint a, guint b)
{
  const guint first = find_root (parents, a);
  const guint second = find_root (parents, b);

  parents[MAX (first, second)] = MIN (first, second);
}

/* Whether a run comes before all that could touch `box` from above. */
static gboolean
is_passed (ConvBox run, ConvBox box)
{
  return run.top < box.top - 1 ||
      (run.top == box.top - 1 && run.right < box.left - 1);
}

static void
join_rows (const ConvIdRun *runs, guint count, guint *parents)
{
  for (guint i = 0, first = 0; i < count; i++) {
    const ConvBox box = runs[i].box;

    parents[i] = i;
    while (is_passed (runs[first].box, box))
      first++;
    for (guint above = first;
        runs[above].box.top < box.top && runs[above].box.left <= box.right + 1;
        above++) {
      if (runs[above].id == runs[i].id)
        join (parents, above, i);
    }
  }
}

guint
conv_islands_number (ConvIdRun *runs, guint count)
{
  g_autofree guint *parents = g_new0 (guint, count);
  guint n_islands = 0;

  join_rows (runs, count, parents);
  for (guint i = 0; i < count; i++) {
    if (parents[i] == i) {
      n_islands = MIN (n_islands + 1, CONV_MAX_ISLANDS);
      runs[i].island = (guint16) (n_islands - 1);
    } else {
      runs[i].island = runs[parents[i]].island;
    }
  }
  return n_islands;
}
