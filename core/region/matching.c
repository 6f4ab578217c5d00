/* SPDX-License-Identifier: MIT */

/* A spatial hash. Widths and heights are sorted into levels: level n has the
 * sizes under 4^(n+1), and cells of that size. There is a grid for each
 * combination of a width's and a height's level, and a detection is filed under
 * the cell of its centre. Boxes that overlap enough have similar sizes and
 * close centres, so a search visits only a few cells. */

#include "core/region/matching.h"

#include <math.h>

#define MIN_IOU 0.3

/* With that overlap, two centres are less than this share of the two sizes' sum
 * apart on each axis: 1/2 - MIN_IOU / (1 + MIN_IOU), rounded up. */
#define MAX_OFFSET 0.27

/* The last level has sizes up to 2^34. */
#define N_LEVELS 17

/* Keeps a pile of boxes from costing quadratic time. If a match is missed, the
 * only effect is that one more box is held, under many others. */
#define MAX_TRIES_PER_CELL 128

struct ConvMatcher {
  const GArray *detections;
  GHashTable *by_tracking_id;      /* of ConvDetection */
  guint32 height_levels[N_LEVELS]; /* in use, as bits, for each width's level */
  guint n_buckets;                 /* a power of two */
  gint *first;                     /* detection of each bucket */
  gint *next;                      /* in its bucket, for each detection */
};

/* A place on one axis of one grid. */
typedef struct {
  gint level;
  gint64 cell;
} Slot;

typedef struct {
  gint level;
  gint64 first, last; /* cells */
} Slots;

static const ConvDetection *
detection_at (const ConvMatcher *matcher, gint index)
{
  return &g_array_index (matcher->detections, ConvDetection, index);
}

static gint
level_of (gdouble size)
{
  const gint level = ilogb (MAX (size, 1)) / 2;

  return CLAMP (level, 0, N_LEVELS - 1);
}

static gdouble
cell_size (gint level)
{
  return (gdouble) (G_GINT64_CONSTANT (4) << 2 * level);
}

static gint64
cell_of (gdouble position, gint level)
{
  return (gint64) floor (position / cell_size (level));
}

static Slot
slot_of (gdouble start, gdouble size)
{
  const gint level = level_of (size);

  return (Slot) { level, cell_of (start + size / 2, level) };
}

/* Where the centre of a match with a size of that level may be. */
static Slots
slots_near (gdouble start, gdouble size, gint level)
{
  const gdouble centre = start + size / 2;
  const gdouble radius =
      MAX_OFFSET * (size + MIN (cell_size (level), size / MIN_IOU));

  return (Slots) {
    .level = level,
    .first = cell_of (centre - radius, level),
    .last = cell_of (centre + radius, level),
  };
}

/* Multiplicative hashing, by 2^64 over the golden ratio. */
static guint64
mix (guint64 hash, guint64 value)
{
  hash = (hash ^ value) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

static guint
bucket_of (const ConvMatcher *matcher, guint label, Slot x, Slot y)
{
  const guint64 grid =
      mix (label, (guint64) (x.level * N_LEVELS + y.level) << 32);

  return mix (mix (grid, x.cell), y.cell) & (matcher->n_buckets - 1);
}

static void
insert (ConvMatcher *matcher, gint index)
{
  const ConvDetection *detection = detection_at (matcher, index);
  const Slot x = slot_of (detection->area.x, detection->area.width);
  const Slot y = slot_of (detection->area.y, detection->area.height);
  gint *first = &matcher->first[bucket_of (matcher, detection->label, x, y)];

  matcher->next[index] = *first;
  *first = index;
  matcher->height_levels[x.level] |= 1U << y.level;
  if (detection->has_tracking_id)
    g_hash_table_insert (matcher->by_tracking_id,
        (gpointer) &detection->tracking_id, (gpointer) detection);
}

ConvMatcher *
conv_matcher_new (const GArray *detections)
{
  ConvMatcher *matcher = g_new0 (ConvMatcher, 1);

  matcher->detections = detections;
  matcher->by_tracking_id = g_hash_table_new (g_int64_hash, g_int64_equal);
  matcher->n_buckets = 2U << g_bit_storage (detections->len);
  matcher->first = g_new (gint, matcher->n_buckets);
  matcher->next = g_new (gint, detections->len);
  for (guint i = 0; i < matcher->n_buckets; i++)
    matcher->first[i] = CONV_NO_MATCH;
  for (guint i = 0; i < detections->len; i++)
    insert (matcher, (gint) i);
  return matcher;
}

void
conv_matcher_free (ConvMatcher *matcher)
{
  g_hash_table_unref (matcher->by_tracking_id);
  g_free (matcher->first);
  g_free (matcher->next);
  g_free (matcher);
}

static gdouble
common_length (gdouble a, gdouble a_size, gdouble b, gdouble b_size)
{
  const gdouble length = MIN (a + a_size, b + b_size) - MAX (a, b);

  return MAX (length, 0);
}

static gboolean
overlap_enough (ConvArea a, ConvArea b)
{
  const gdouble both = common_length (a.x, a.width, b.x, b.width) *
      common_length (a.y, a.height, b.y, b.height);

  return both / (a.width * a.height + b.width * b.height - both) >= MIN_IOU;
}

static gint
search_cell (
    const ConvMatcher *matcher, const ConvDetection *earlier, Slot x, Slot y)
{
  gint index = matcher->first[bucket_of (matcher, earlier->label, x, y)];

  for (gint i = 0; index != CONV_NO_MATCH && i < MAX_TRIES_PER_CELL; i++) {
    const ConvDetection *later = detection_at (matcher, index);

    if (later->label == earlier->label &&
        overlap_enough (later->area, earlier->area))
      return index;
    index = matcher->next[index];
  }
  return CONV_NO_MATCH;
}

static gint
search_grid (const ConvMatcher *matcher, const ConvDetection *earlier,
    gint x_level, gint y_level)
{
  const ConvArea *area = &earlier->area;
  const Slots across = slots_near (area->x, area->width, x_level);
  const Slots down = slots_near (area->y, area->height, y_level);
  gint match = CONV_NO_MATCH;

  for (gint64 y = down.first; match == CONV_NO_MATCH && y <= down.last; y++) {
    for (gint64 x = across.first; match == CONV_NO_MATCH && x <= across.last;
        x++)
      match = search_cell (
          matcher, earlier, (Slot) { x_level, x }, (Slot) { y_level, y });
  }
  return match;
}

static gint
search_by_overlap (const ConvMatcher *matcher, const ConvDetection *earlier)
{
  const ConvArea *area = &earlier->area;
  const gint lowest_y = level_of (area->height * MIN_IOU);
  const gint highest_y = level_of (area->height / MIN_IOU);
  const gint highest_x = level_of (area->width / MIN_IOU);
  gint match = CONV_NO_MATCH;

  for (gint x = level_of (area->width * MIN_IOU); x <= highest_x; x++) {
    for (gint y = lowest_y; match == CONV_NO_MATCH && y <= highest_y; y++) {
      if (matcher->height_levels[x] >> y & 1)
        match = search_grid (matcher, earlier, x, y);
    }
  }
  return match;
}

gint
conv_matcher_find (const ConvMatcher *matcher, const ConvDetection *earlier)
{
  const ConvDetection *tracked = earlier->has_tracking_id
      ? g_hash_table_lookup (matcher->by_tracking_id, &earlier->tracking_id)
      : NULL;

  return tracked ? (gint) (tracked - detection_at (matcher, 0))
                 : search_by_overlap (matcher, earlier);
}
