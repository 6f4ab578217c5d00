/* SPDX-License-Identifier: MIT */

#include "tests/support/painted.h"

#include <math.h>

struct Painted {
  const Effect *effect;
  const Coverage *coverage;
  Component in;
  gdouble fill;
  GHashTable *means; /* those needed so far, by shape, row and column */
};

static gdouble
fill_signal (const GstVideoInfo *info, gint index, guint32 argb)
{
  const gdouble r = (argb >> 16 & 0xff) / 255.0;
  const gdouble g = (argb >> 8 & 0xff) / 255.0;
  const gdouble b = (argb & 0xff) / 255.0;
  const gdouble rgba[] = { r, g, b, (argb >> 24) / 255.0 };
  gdouble kr = 0.299;
  gdouble kb = 0.114;

  if (GST_VIDEO_INFO_IS_RGB (info) || index == GST_VIDEO_COMP_A)
    return rgba[index];
  if (GST_VIDEO_INFO_IS_YUV (info))
    gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &kr, &kb);

  const gdouble y = kr * r + (1 - kr - kb) * g + kb * b;
  const gdouble ycbcr[] = { y, 0.5 * (b - y) / (1 - kb),
    0.5 * (r - y) / (1 - kr) };

  return ycbcr[index];
}

Painted *
painted_new (const Effect *effect, const Coverage *coverage,
    const GstVideoFrame *in, gint index)
{
  const Painted painted = {
    .effect = effect,
    .coverage = coverage,
    .in = component_of ((Field) { in, 0, 1 }, index),
    .fill = fill_signal (&in->info, index, effect->fill_color),
    .means = g_hash_table_new_full (NULL, NULL, NULL, g_free),
  };

  return g_memdup2 (&painted, sizeof painted);
}

void
painted_free (Painted *painted)
{
  g_hash_table_unref (painted->means);
  g_free (painted);
}

static Box
box_samples (Box box, const Component *component)
{
  const gint x = box.x >> component->x_shift;
  const gint y = box.y >> component->y_shift;

  return (Box) { x, y, ((box.x + box.width - 1) >> component->x_shift) + 1 - x,
    ((box.y + box.height - 1) >> component->y_shift) + 1 - y };
}

static gint
edge_at (gint length, gint cells, gint index)
{
  return MIN (index * length / MIN (cells, length), length);
}

Box
cell_samples (
    Box box, const Component *component, gint cells, gint column, gint row)
{
  const Box all = box_samples (box, component);
  const gint x = edge_at (all.width, cells, column);
  const gint y = edge_at (all.height, cells, row);

  return (Box) { all.x + x, all.y + y,
    edge_at (all.width, cells, column + 1) - x,
    edge_at (all.height, cells, row + 1) - y };
}

static gdouble
find_mean (Painted *painted, guint shape, gint column, gint row)
{
  gpointer key =
      GSIZE_TO_POINTER (((gsize) shape << 20) + ((gsize) row << 10) + column);
  gdouble *mean = g_hash_table_lookup (painted->means, key);

  if (mean)
    return *mean;

  const Box cell =
      cell_samples (g_array_index (painted->coverage->shapes, Box, shape),
          &painted->in, painted->effect->cells, column, row);

  mean = g_new0 (gdouble, 1);
  for (gint y = cell.y; y < cell.y + cell.height; y++) {
    for (gint x = cell.x; x < cell.x + cell.width; x++)
      *mean += component_code (&painted->in, x, y);
  }
  *mean /= (gdouble) cell.width * cell.height;
  g_hash_table_insert (painted->means, key, mean);
  return *mean;
}

/* On one axis: the number of a cell, plus the share of the next one. */
static gdouble
locate (const Effect *effect, gint position, gint length)
{
  const gint cells = MIN (effect->cells, length);
  const gdouble centres =
      CLAMP ((position + 0.5) * cells / length - 0.5, 0, cells - 1);
  const gdouble ramp = centres - floor (centres);
  gint cell = 0;

  if (g_str_equal (effect->region_effect, "obscure"))
    return floor (centres) + 3 * ramp * ramp - 2 * ramp * ramp * ramp;
  while (cell + 1 < cells && edge_at (length, cells, cell + 1) <= position)
    cell++;
  return cell;
}

static gdouble
along_row (Painted *painted, guint shape, gdouble u, gint row)
{
  const gdouble share = u - floor (u);

  return (1 - share) * find_mean (painted, shape, (gint) floor (u), row) +
      share * find_mean (painted, shape, (gint) ceil (u), row);
}

gdouble
painted_signal (Painted *painted, guint shape, gint x, gint y)
{
  if (g_str_equal (painted->effect->region_effect, "fill"))
    return painted->fill;

  const Box all = box_samples (
      g_array_index (painted->coverage->shapes, Box, shape), &painted->in);
  const gdouble u = locate (painted->effect, x - all.x, all.width);
  const gdouble v = locate (painted->effect, y - all.y, all.height);
  const gdouble share = v - floor (v);
  const gdouble code =
      (1 - share) * along_row (painted, shape, u, (gint) floor (v)) +
      share * along_row (painted, shape, u, (gint) ceil (v));

  return (code - painted->in.black) / painted->in.range;
}
