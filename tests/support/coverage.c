/* SPDX-License-Identifier: MIT */

#include "tests/support/coverage.h"

#include <math.h>
#include <string.h>

/* An outline that only grazes a pixel by less does not cover it. */
#define GRAZE 1e-6

static gint
area_of (const Coverage *coverage, guint shape)
{
  const Box box = g_array_index (coverage->shapes, Box, shape);

  return box.width * box.height;
}

/* Whether a weight from that shape would take the pixel. Rounding must not
 * decide between equal weights. */
static gboolean
wins (const Coverage *coverage, gdouble weight, guint shape, gsize pixel)
{
  const guint owner = coverage->owners[pixel];

  if (fabs (weight - coverage->weights[pixel]) > 1e-12 ||
      coverage->weights[pixel] == 0)
    return weight > coverage->weights[pixel];
  return area_of (coverage, shape) == area_of (coverage, owner)
      ? shape > owner
      : area_of (coverage, shape) > area_of (coverage, owner);
}

/* For the last shape. */
static void
claim (Coverage *coverage, gint x, gint y, gdouble weight)
{
  const gsize pixel = (gsize) y * coverage->width + x;

  if (wins (coverage, weight, coverage->shapes->len - 1, pixel)) {
    coverage->weights[pixel] = weight;
    coverage->owners[pixel] = coverage->shapes->len - 1;
  }
}

static void
add_shape (Coverage *coverage, Box box)
{
  const gint x = CLAMP (box.x, 0, coverage->width - 1);
  const gint y = CLAMP (box.y, 0, coverage->height - 1);
  const Box cut = { x, y, CLAMP (box.x + box.width, 1, coverage->width) - x,
    CLAMP (box.y + box.height, 1, coverage->height) - y };

  g_array_append_val (coverage->shapes, cut);
}

typedef gdouble (*DistanceFunc) (Box box, gint x, gint y);

static gdouble
box_distance (Box box, gint x, gint y)
{
  return hypot (x - CLAMP (x, box.x, box.x + box.width - 1),
      y - CLAMP (y, box.y, box.y + box.height - 1));
}

/* It bisects for the angle at which the outline's normal meets the pixel. */
static gdouble
ellipse_distance (Box box, gint x, gint y)
{
  const gdouble a = box.width / 2.0;
  const gdouble b = box.height / 2.0;
  const gdouble u = fabs (x + 0.5 - box.x - a);
  const gdouble v = fabs (y + 0.5 - box.y - b);
  gdouble angle = G_PI / 4;

  if (hypot (u / a, v / b) <= 1 + 1e-12)
    return 0;
  for (gint i = 3; i < 30; i++) {
    const gdouble along = (u - a * cos (angle)) * -a * sin (angle) +
        (v - b * sin (angle)) * b * cos (angle);

    angle += copysign (ldexp (G_PI, -i), along);
  }
  return hypot (u - a * cos (angle), v - b * sin (angle)) + 0.5;
}

static void
claim_around (
    Coverage *coverage, Box box, gint feather, DistanceFunc distance_of)
{
  const gint right = MIN (box.x + box.width + feather, coverage->width);
  const gint bottom = MIN (box.y + box.height + feather, coverage->height);

  for (gint y = MAX (box.y - feather, 0); y < bottom; y++) {
    for (gint x = MAX (box.x - feather, 0); x < right; x++) {
      const gdouble distance = distance_of (box, x, y);

      claim (coverage, x, y,
          feather ? 1 - distance / (feather + 1) : distance == 0);
    }
  }
}

static void
add_box (Coverage *coverage, const Boxes *boxes, Box box)
{
  const gint across = (gint) ceil (boxes->padding_ratio * box.width - 1e-6);
  const gint down = (gint) ceil (boxes->padding_ratio * box.height - 1e-6);
  const Box padded = { box.x - across, box.y - down, box.width + 2 * across,
    box.height + 2 * down };

  if (box.width == 0 || box.height == 0)
    return;
  add_shape (coverage, padded);
  claim_around (coverage, padded, boxes->feather,
      boxes->are_ellipses ? ellipse_distance : box_distance);
}

static Corner
corner_at (const GArray *polygon, guint index)
{
  return g_array_index (polygon, Corner, index % polygon->len);
}

static gboolean
winds_around (const GArray *polygon, Corner point)
{
  gint winding = 0;

  for (guint i = 0; i < polygon->len; i++) {
    const Corner a = corner_at (polygon, i);
    const Corner b = corner_at (polygon, i + 1);

    if ((a.y <= point.y) != (b.y <= point.y) &&
        a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) > point.x)
      winding += b.y > a.y ? 1 : -1;
  }
  return winding != 0;
}

gdouble
polygon_distance (const GArray *polygon, Corner point)
{
  gdouble least = winds_around (polygon, point) ? 0 : INFINITY;

  for (guint i = 0; least > 0 && i < polygon->len; i++) {
    const Corner a = corner_at (polygon, i);
    const Corner b = corner_at (polygon, i + 1);
    const Corner edge = { b.x - a.x, b.y - a.y };
    const gdouble along =
        ((point.x - a.x) * edge.x + (point.y - a.y) * edge.y) /
        (edge.x * edge.x + edge.y * edge.y);
    const gdouble share = fmin (fmax (along, 0), 1);

    least = fmin (least,
        hypot (a.x + share * edge.x - point.x, a.y + share * edge.y - point.y));
  }
  return least;
}

/* Whether no axis separates the edge from the pixel's square. */
static gboolean
passes_through (Corner a, Corner b, Corner centre)
{
  const gdouble half = 0.5 - GRAZE;
  const Corner edge = { b.x - a.x, b.y - a.y };

  return fabs ((a.x + b.x) / 2 - centre.x) <= half + fabs (edge.x) / 2 &&
      fabs ((a.y + b.y) / 2 - centre.y) <= half + fabs (edge.y) / 2 &&
      fabs ((centre.x - a.x) * edge.y - (centre.y - a.y) * edge.x) <=
      half * (fabs (edge.x) + fabs (edge.y));
}

static gboolean
overlaps (const GArray *polygon, gint x, gint y)
{
  const Corner centre = { x + 0.5, y + 0.5 };

  for (guint i = 0; i < polygon->len; i++) {
    if (passes_through (
            corner_at (polygon, i), corner_at (polygon, i + 1), centre))
      return TRUE;
  }
  return winds_around (polygon, centre);
}

static Box
polygon_bounds (const GArray *polygon)
{
  Corner low = corner_at (polygon, 0);
  Corner high = low;

  for (guint i = 1; i < polygon->len; i++) {
    const Corner at = corner_at (polygon, i);

    low = (Corner) { fmin (low.x, at.x), fmin (low.y, at.y) };
    high = (Corner) { fmax (high.x, at.x), fmax (high.y, at.y) };
  }
  return (Box) { (gint) floor (low.x), (gint) floor (low.y),
    (gint) (ceil (high.x) - floor (low.x)),
    (gint) (ceil (high.y) - floor (low.y)) };
}

/* Each run of covered pixels has the feather of a box. */
static void
add_polygon (Coverage *coverage, const GArray *polygon, gint feather)
{
  const Box box = polygon_bounds (polygon);
  const gint right = MIN (box.x + box.width, coverage->width + feather);
  const gint bottom = MIN (box.y + box.height, coverage->height + feather);

  add_shape (coverage, box);
  for (gint y = MAX (box.y, -feather); y < bottom; y++) {
    for (gint x = MAX (box.x, -feather); x < right; x++) {
      const gint begin = x;

      while (x < right && overlaps (polygon, x, y))
        x++;
      if (x > begin)
        claim_around (
            coverage, (Box) { begin, y, x - begin, 1 }, feather, box_distance);
    }
  }
}

static gdouble
matte_position (gint position, gint frame_length, gint length)
{
  return CLAMP ((position + 0.5) * length / frame_length - 0.5, 0, length - 1);
}

static gdouble
matte_row (const Matte *matte, gdouble u, gdouble row)
{
  const guint8 *codes = matte->codes + (gsize) row * matte->width;
  const gdouble left = codes[(gint) floor (u)];

  return left + (u - floor (u)) * (codes[(gint) ceil (u)] - left);
}

static gdouble
matte_weight (const Coverage *coverage, const Matte *matte, gint x, gint y)
{
  const gdouble u = matte_position (x, coverage->width, matte->width);
  const gdouble v = matte_position (y, coverage->height, matte->height);
  const gdouble upper = matte_row (matte, u, floor (v));

  return (upper + (v - floor (v)) * (matte_row (matte, u, ceil (v)) - upper)) /
      255;
}

/* Its box holds the pixels that lie less than one of the matte's from the box
 * around the codes above 0. */
static void
add_matte (Coverage *coverage, const Matte *matte)
{
  const gdouble x_scale = (gdouble) coverage->width / matte->width;
  const gdouble y_scale = (gdouble) coverage->height / matte->height;
  Corner low = { G_MAXINT16, G_MAXINT16 };
  Corner high = { 0, 0 };

  for (gint y = 0; y < matte->height; y++) {
    for (gint x = 0; x < matte->width; x++) {
      if (!matte->codes[y * matte->width + x])
        continue;
      low.x = fmin (low.x, floor ((x - 0.5) * x_scale + 0.5 + 1e-9));
      low.y = fmin (low.y, floor ((y - 0.5) * y_scale + 0.5 + 1e-9));
      high.x = fmax (high.x, ceil ((x + 1.5) * x_scale - 0.5 - 1e-9));
      high.y = fmax (high.y, ceil ((y + 1.5) * y_scale - 0.5 - 1e-9));
    }
  }
  add_shape (coverage,
      (Box) { (gint) low.x, (gint) low.y, (gint) (high.x - low.x),
          (gint) (high.y - low.y) });
  for (gint y = 0; y < coverage->height; y++) {
    for (gint x = 0; x < coverage->width; x++)
      claim (coverage, x, y, matte_weight (coverage, matte, x, y));
  }
}

/* The frame becomes the only box. */
static void
invert (Coverage *coverage, gsize count)
{
  g_array_set_size (coverage->shapes, 0);
  add_shape (coverage, (Box) { 0, 0, coverage->width, coverage->height });
  memset (coverage->owners, 0, count * sizeof *coverage->owners);
  for (gsize i = 0; i < count; i++)
    /* It holds that many. NOLINTNEXTLINE(clang-analyzer-security.ArrayBound) */
    coverage->weights[i] = 1 - coverage->weights[i];
}

Coverage *
coverage_new (const Boxes *boxes, const GstVideoInfo *info)
{
  const gsize count = (gsize) info->width * info->height;
  Coverage coverage = { info->width, info->height, g_new0 (gdouble, count),
    g_new0 (guint, count), g_array_new (FALSE, FALSE, sizeof (Box)) };

  for (guint i = 0; boxes && i < boxes->polygons->len; i++)
    add_polygon (&coverage, boxes->polygons->pdata[i], boxes->feather);
  for (guint i = 0; boxes && i < boxes->list->len; i++)
    add_box (&coverage, boxes, g_array_index (boxes->list, Box, i));
  if (boxes && boxes->matte.codes)
    add_matte (&coverage, &boxes->matte);
  if (!boxes || g_str_equal (boxes->region, "outside"))
    invert (&coverage, count);
  return g_memdup2 (&coverage, sizeof coverage);
}

void
coverage_free (Coverage *coverage)
{
  g_free (coverage->weights);
  g_free (coverage->owners);
  g_array_unref (coverage->shapes);
  g_free (coverage);
}

gsize
coverage_find_pixel (const Coverage *coverage, Field field,
    const Component *component, gint x, gint y)
{
  gssize best = -1;

  for (gint j = 0; j <= component->y_shift; j++) {
    for (gint i = 0; i <= component->x_shift; i++) {
      const gint column = (x << component->x_shift) + i;
      const gint row =
          field.first + field.count * ((y << component->y_shift) + j);
      const gssize pixel = (gssize) row * coverage->width + column;

      if (column < coverage->width && row < coverage->height &&
          (best < 0 ||
              wins (coverage, coverage->weights[pixel], coverage->owners[pixel],
                  best)))
        best = pixel;
    }
  }
  return best;
}
