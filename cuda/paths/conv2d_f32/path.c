/* SPDX-License-Identifier: MIT */

/* Launches of the small and the separable kernel. */

#include <float.h>

#include "cuda/common/tiled_launch.h"

/* Scales taps whose magnitudes have that sum nearly as far as a float goes. */
static gint
find_tap_exponent (gdouble magnitudes)
{
  gint exponent = 0;

  frexp (magnitudes, &exponent);
  return FLT_MAX_EXP - 8 - exponent;
}

static void
place_small_taps (gfloat (*square)[CONV_2D_F32_MAX_SIDE], gint radius,
    const ConvSum *sum, gint exponent)
{
  g_autoptr (ConvTaps) taps = conv_sum_to_taps (sum);

  for (gint y = taps->top; y < taps->top + taps->rows; y++) {
    for (gint x = taps->left; x < taps->left + taps->columns; x++) {
      square[radius + y][radius + x] =
          (gfloat) ldexp (*conv_taps_at (taps, x, y), exponent);
    }
  }
}

/* Chroma's taps count whole pairs, so the reach is an even number of pixels, as
 * the widths must be. */
static void
add_pairs (ConvTiledLaunch *launch, const ConvPlaneOperation *fusion,
    gint radius, gint exponent)
{
  ConvTiledPlane *plane = &launch->params.plane;
  const gboolean starts_with_luma = fusion->geometry.offset == 0;

  plane->packing =
      starts_with_luma ? CONV_422_LUMA_FIRST : CONV_422_CHROMA_FIRST;
  plane->extent.x = -2 * conv_chroma_radius (radius);
  plane->extent.width = 1 - 2 * plane->extent.x;
  place_small_taps (
      launch->params.small.chroma_taps, radius, &fusion->chroma, exponent);
  g_snprintf (launch->name, sizeof launch->name, "f32_%s_radius%d",
      starts_with_luma ? "yuyv" : "uyvy", radius);
}

gboolean
conv_tiled_launch_small (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion, gint max_radius)
{
  const ConvRect square = conv_tiled_find_square (fusion);
  const gint radius = -square.x;
  const gint exponent = find_tap_exponent (conv_sum_whole_gain (&fusion->sum));

  if (radius > max_radius || !conv_plane_keeps_in_place (fusion) ||
      (fusion->has_cross && (radius > 1 || fusion->channels == 2)) ||
      (fusion->is_packed_422 &&
          (fusion->in.width | fusion->out.width) % 2 != 0))
    return FALSE;

  *launch = (ConvTiledLaunch) {
    .kind = CONV_DENSE_SMALL,
    .threads = 32 * CONV_SQUARE_WARPS,
    .tile_bytes = CONV_SQUARE_TILE_BYTES,
    .tile_rows = CONV_SQUARE_WARPS * conv_2d_f32_warp_rows (radius),
    .params.small.plane = conv_tiled_describe_plane (fusion, square,
        conv_sum_flat_gain (&fusion->sum), exponent + CONV_SUBNORMAL_EXPONENT),
  };
  place_small_taps (launch->params.small.taps, radius, &fusion->sum, exponent);
  place_small_taps (
      launch->params.small.cross_taps, radius, &fusion->cross, exponent);
  if (fusion->is_packed_422)
    add_pairs (launch, fusion, radius, exponent);
  else if (fusion->has_cross)
    g_snprintf (launch->name, sizeof launch->name, "f32_channels%d_magnitude",
        fusion->channels);
  else
    g_snprintf (launch->name, sizeof launch->name, "f32_channels%d_radius%d",
        fusion->channels, radius);
  return TRUE;
}

/* The least that dense_separable.cu has instances for, or 0. */
static gint
find_separable_radius (const ConvPlaneOperation *fusion)
{
  static const gint radii[] = { 3, 6, 9, 12, 16,
    CONV_SEPARABLE_F32_MAX_RADIUS };
  const gint reach = -conv_tiled_find_square (fusion).x;

  for (gsize i = 0; i < G_N_ELEMENTS (radii); i++) {
    if (reach <= radii[i])
      return radii[i];
  }
  return 0;
}

static void
place_axis (gfloat *centre, const ConvStencil *axis, gdouble gain)
{
  for (gint i = 0; i < conv_stencil_count (axis); i++)
    centre[axis->left + axis->top + i] = (gfloat) (gain * axis->weights[i]);
}

gboolean
conv_tiled_launch_separable (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion)
{
  const ConvSum *sum = &fusion->sum;
  const gint radius = find_separable_radius (fusion);
  const ConvRect square = { -radius, -radius, 2 * radius + 1, 2 * radius + 1 };
  ConvSeparableF32Params *params = &launch->params.separable;
  const gint exponent = find_tap_exponent (conv_sum_whole_gain (sum));
  const gint down_exponent =
      find_tap_exponent (conv_stencil_absolute_sum (&sum->down));

  if (radius == 0 || !conv_sum_is_separable (sum) || fusion->has_cross ||
      !conv_plane_keeps_in_place (fusion))
    return FALSE;

  *launch = (ConvTiledLaunch) {
    .kind = CONV_DENSE_SEPARABLE,
    .threads = CONV_SEPARABLE_F32_THREADS,
    .tile_bytes = conv_separable_f32_strip (fusion->channels, radius),
    .tile_rows = CONV_SEPARABLE_F32_TILE_ROWS,
    .params.separable = { conv_tiled_describe_plane (fusion, square,
                              conv_sum_flat_gain (sum),
                              exponent + CONV_SUBNORMAL_EXPONENT),
        .source_gain = ldexpf (sum->source_gain, exponent) },
  };
  place_axis (params->down + radius, &sum->down, ldexp (1, down_exponent));
  place_axis (params->across + radius, &sum->across,
      ldexp (sum->gain, exponent - down_exponent));
  g_snprintf (launch->name, sizeof launch->name,
      "separable_channels%d_radius%d", fusion->channels, radius);
  return TRUE;
}
