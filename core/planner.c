/* SPDX-License-Identifier: MIT */

#include "core/planner.h"

#include "core/taps.h"

/* The two passes of a blur, each indexed by its axis's subsampling shift. */
typedef struct {
  ConvFilter across[2], down[2];
  gdouble strength; /* the result is x + strength * (blurred - x) */
} Blur;

static ConvFilter
add_row_filter (ConvPlan *plan, const ConvTaps *taps, ConvBorder border)
{
  return (ConvFilter) {
    .columns = taps->length,
    .rows = 1,
    .left = taps->first,
    .first_tap = conv_plan_add_taps (plan, taps->weights, taps->length),
    .border = border,
    .gain = 1,
  };
}

static ConvFilter
add_column_filter (ConvPlan *plan, const ConvTaps *taps, ConvBorder border)
{
  ConvFilter filter = add_row_filter (plan, taps, border);

  filter.rows = filter.columns;
  filter.top = filter.left;
  filter.columns = 1;
  filter.left = 0;
  return filter;
}

static Blur
add_blur_filters (ConvPlan *plan, const ConvSettings *settings)
{
  g_autoptr (ConvTaps) x = conv_taps_new_gaussian (
      conv_settings_sigma_x (settings), settings->radius);
  g_autoptr (ConvTaps) y = conv_taps_new_gaussian (
      conv_settings_sigma_y (settings), settings->radius);
  g_autoptr (ConvTaps) half_x = conv_taps_new_folded (x);
  g_autoptr (ConvTaps) half_y = conv_taps_new_folded (y);
  Blur blur = {
    .strength = settings->sigma < 0 ? -settings->amount : settings->amount,
  };

  blur.across[0] = add_row_filter (plan, x, settings->border);
  blur.across[1] = add_row_filter (plan, half_x, settings->border);
  blur.down[0] = add_column_filter (plan, y, settings->border);
  blur.down[1] = add_column_filter (plan, half_y, settings->border);
  return blur;
}

/* Returns the work plane that holds the result. */
static gint
add_blur (ConvPlan *plan, const Blur *blur, const ConvComponent *component,
    gint source)
{
  const ConvFilter *across = &blur->across[component->x_shift];
  const ConvFilter *down = &blur->down[component->y_shift];
  const gboolean blurs_across = across->columns > 1;
  const gboolean blurs_down = down->rows > 1;
  ConvFilter last = blurs_down ? *down : *across;
  gint input = source;

  if (blur->strength == 0 || (!blurs_across && !blurs_down))
    return source;
  if (blurs_across && blurs_down)
    input = conv_plan_add_convolve (plan, source, across, CONV_NO_STAGE);

  last.gain = (gfloat) blur->strength;
  last.addend_gain = (gfloat) (1 - blur->strength);
  return conv_plan_add_convolve (
      plan, input, &last, blur->strength == 1 ? CONV_NO_STAGE : source);
}

ConvPlan *
conv_plan_new_for_settings (
    const ConvSettings *settings, const ConvLayout *layout)
{
  ConvPlan *plan = conv_plan_new (layout, layout);
  const Blur blur = add_blur_filters (plan, settings);

  for (gint i = 0; i < layout->n_components; i++) {
    const ConvComponent *component = &layout->components[i];
    gint signal = conv_plan_add_load (plan, i);

    if (!component->is_alpha || settings->alpha_mode != CONV_ALPHA_KEEP)
      signal = add_blur (plan, &blur, component, signal);
    conv_plan_add_store (plan, signal, i);
  }
  return plan;
}
