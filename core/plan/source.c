/* SPDX-License-Identifier: MIT */

#include "core/plan/source.h"

/* Far below any color but black, and its inverse is still a float. */
#define LEAST_SUM 1e-20

const ConvRgb conv_mixes[] = {
  [CONV_COLOR_LUMINANCE] = { 1.0F / 3, 1.0F / 3, 1.0F / 3 },
  [CONV_COLOR_LUMINANCE_NTSC] = { 0.298936F, 0.587043F, 0.114021F },
  [CONV_COLOR_LUMA] = { 0.2126F, 0.7152F, 0.0722F },
  [CONV_COLOR_RED] = { 1, 0, 0 },
  [CONV_COLOR_GREEN] = { 0, 1, 0 },
  [CONV_COLOR_BLUE] = { 0, 0, 1 },
};

ConvSource
conv_source_for_component (const ConvLayout *layout, gint component)
{
  return (ConvSource) {
    .components = { component, component, component },
    .alpha = CONV_NO_COMPONENT,
    .white = layout->components[component].coding.range,
  };
}

static gboolean
is_gray (const ConvLayout *layout)
{
  return conv_layout_channels (layout) == 1;
}

static gboolean
is_yuv (const ConvLayout *layout)
{
  return !is_gray (layout) && layout->components[1].role == CONV_ROLE_CHROMA;
}

/* The channel that already is the map, or CONV_NO_COMPONENT. */
static gint
find_ready_map (const ConvLayout *layout, ConvColor color)
{
  if (color == CONV_COLOR_RG || color == CONV_COLOR_BY)
    return CONV_NO_COMPONENT;
  if (is_gray (layout) || (is_yuv (layout) && color == CONV_COLOR_LUMA))
    return 0;
  return !is_yuv (layout) && color >= CONV_COLOR_RED
      ? (gint) color - CONV_COLOR_RED
      : CONV_NO_COMPONENT;
}

static ConvYuvMatrix
yuv_matrix (const ConvLayout *layout)
{
  const gdouble chroma = layout->components[1].coding.range;
  const gdouble red_cr = 2 * (1 - layout->kr) / chroma;
  const gdouble blue_cb = 2 * (1 - layout->kb) / chroma;
  const gdouble kg = 1 - layout->kr - layout->kb;

  return (ConvYuvMatrix) {
    .luma = (gfloat) (1.0 / layout->components[0].coding.range),
    .red_cr = (gfloat) red_cr,
    .green_cb = (gfloat) (-blue_cb * layout->kb / kg),
    .green_cr = (gfloat) (-red_cr * layout->kr / kg),
    .blue_cb = (gfloat) blue_cb,
  };
}

static ConvSource
read_all_colors (const ConvLayout *layout, gint first)
{
  ConvSource source = conv_source_for_component (layout, first);

  for (gint i = 1; i < 3 && !is_gray (layout); i++) {
    /* A second field without any chroma takes that of the first. */
    source.components[i] =
        conv_layout_component_size (layout, first + i).height > 0 ? first + i
                                                                  : i;
  }
  if (is_yuv (layout)) {
    source.map.is_yuv = TRUE;
    source.map.matrix = yuv_matrix (layout);
    source.white = 1;
  }
  return source;
}

ConvSource
conv_source_for_color (
    const ConvLayout *layout, gint first, ConvColor color, gdouble threshold)
{
  const gint ready = find_ready_map (layout, color);

  if (ready != CONV_NO_COMPONENT)
    return conv_source_for_component (layout, first + ready);

  ConvSource source = read_all_colors (layout, first);

  if (color == CONV_COLOR_RG || color == CONV_COLOR_BY) {
    source.map.kind = color == CONV_COLOR_RG ? CONV_MAP_RG : CONV_MAP_BY;
    source.map.least_sum =
        (gfloat) MAX (3 * threshold * source.white, LEAST_SUM);
    source.white = 1;
  } else {
    source.map.kind = CONV_MAP_MIX;
    source.map.weights = conv_mixes[color];
  }
  return source;
}
