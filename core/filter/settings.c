/* SPDX-License-Identifier: MIT */

#include "core/filter/settings.h"

/* A kernel whose sum is at most this share of its magnitudes sums to zero. */
#define ZERO_SUM 1e-6

/* One whose sum is this near to 1 sums to 1. */
#define UNIT_SUM 1e-6

ConvSettings
conv_settings_default (void)
{
  return (ConvSettings) {
    .color_threshold = 0.1,
    .sigma_y = -1,
    .radius = -1,
    .amount = 1,
    .anchor_x = -1,
    .anchor_y = -1,
    .alpha_mode = CONV_ALPHA_AUTO,
    .gain = 1,
    .effect = { .cells = 4, .color = 0xff000000 },
  };
}

gboolean
conv_settings_yield_to_effect (ConvSettings *settings)
{
  if (!conv_settings_have_effect (settings))
    return FALSE;

  g_auto (ConvSettings) replaced = *settings;

  *settings = conv_settings_default ();
  settings->effect = replaced.effect;
  replaced.effect.kind = CONV_EFFECT_FILTER;
  return !conv_settings_are_neutral (&replaced);
}

void
conv_settings_copy (ConvSettings *to, const ConvSettings *from)
{
  g_autoptr (ConvKernel) previous = to->kernel;

  *to = *from;
  if (to->kernel)
    conv_kernel_ref (to->kernel);
}

void
conv_settings_clear (ConvSettings *settings)
{
  g_clear_pointer (&settings->kernel, conv_kernel_unref);
}

gboolean
conv_settings_equal (const ConvSettings *a, const ConvSettings *b)
{
  return a->color == b->color && a->color_threshold == b->color_threshold &&
      a->sigma == b->sigma && a->sigma_y == b->sigma_y &&
      a->radius == b->radius && a->amount == b->amount &&
      a->kernel == b->kernel && a->normalize == b->normalize &&
      a->correlate == b->correlate && a->anchor_x == b->anchor_x &&
      a->anchor_y == b->anchor_y && a->shape == b->shape &&
      a->border == b->border && a->response == b->response &&
      a->gain == b->gain && a->bias == b->bias &&
      a->alpha_mode == b->alpha_mode && a->effect.kind == b->effect.kind &&
      a->effect.cells == b->effect.cells && a->effect.color == b->effect.color;
}

gdouble
conv_settings_sigma_x (const ConvSettings *settings)
{
  return fabs (settings->sigma);
}

gdouble
conv_settings_sigma_y (const ConvSettings *settings)
{
  return settings->sigma_y < 0 ? fabs (settings->sigma) : settings->sigma_y;
}

static gboolean
blurs (const ConvSettings *settings)
{
  return settings->amount != 0 && settings->radius != 0 &&
      (settings->sigma != 0 || settings->sigma_y > 0);
}

/* Even without a filter, `absolute` removes the color from YUV, and
 * `premultiply` that of invisible pixels. */
gboolean
conv_settings_are_neutral (const ConvSettings *settings)
{
  return settings->color == CONV_COLOR_NONE && !blurs (settings) &&
      !settings->kernel && settings->response == CONV_RESPONSE_LINEAR &&
      settings->gain == 1 && settings->bias == 0 &&
      settings->alpha_mode != CONV_ALPHA_PREMULTIPLY &&
      !conv_settings_have_effect (settings);
}

gdouble
conv_settings_divisor (const ConvSettings *settings)
{
  const ConvKernel *kernel = settings->kernel;

  return settings->normalize &&
          fabs (kernel->sum) > ZERO_SUM * kernel->absolute_sum
      ? kernel->sum
      : 1;
}

static gboolean
kernel_averages (const ConvSettings *settings)
{
  const ConvKernel *kernel = settings->kernel;

  return !kernel->has_both_signs &&
      fabs (kernel->sum / conv_settings_divisor (settings) - 1) <= UNIT_SUM;
}

gboolean
conv_settings_smooth (const ConvSettings *settings)
{
  return settings->sigma >= 0 && settings->amount <= 1 &&
      settings->response == CONV_RESPONSE_LINEAR &&
      (settings->kernel ? kernel_averages (settings) : blurs (settings));
}

/* Whether the blur is visible: a neighbour can change a pixel by a whole code
 * of 8 bits. */
static gboolean
softens (const ConvSettings *settings)
{
  const gdouble sigma = MAX (settings->sigma, settings->sigma_y);

  return blurs (settings) && settings->sigma >= 0 &&
      255 * settings->amount * exp (-0.5 / (sigma * sigma)) >= 1;
}

gboolean
conv_settings_lose_filter (
    const ConvSettings *before, const ConvSettings *after)
{
  if (conv_settings_have_effect (after))
    return FALSE;
  return conv_settings_have_effect (before) ||
      (softens (before) && !softens (after)) ||
      (conv_kernel_spreads (before->kernel) &&
          !conv_kernel_spreads (after->kernel)) ||
      (!conv_settings_are_neutral (before) &&
          conv_settings_are_neutral (after));
}

gint
conv_settings_color_channels (const ConvSettings *settings)
{
  return settings->color == CONV_COLOR_RGBY
      ? 3
      : settings->color != CONV_COLOR_NONE;
}

ConvSize
conv_settings_size_change (const ConvSettings *settings)
{
  const ConvKernel *kernel = settings->kernel;
  const gint sign = settings->shape == CONV_SHAPE_FULL ? 1 : -1;

  if (!kernel || settings->shape == CONV_SHAPE_SAME)
    return (ConvSize) { 0, 0 };
  return (ConvSize) { sign * (kernel->columns - 1), sign * (kernel->rows - 1) };
}

gboolean
conv_settings_flip (const ConvSettings *settings)
{
  return !settings->correlate || settings->kernel->is_named;
}

gint
conv_shape_origin (ConvShape shape, gint taps, gint anchor, gboolean flip)
{
  const gint tap = anchor < 0 ? taps / 2 : anchor;

  if (shape != CONV_SHAPE_SAME)
    return shape == CONV_SHAPE_FULL ? 1 - taps : 0;
  return flip ? tap + 1 - taps : -tap;
}

ConvPoint
conv_settings_origin (const ConvSettings *settings)
{
  const ConvKernel *kernel = settings->kernel;
  const ConvShape shape = settings->shape;
  const gboolean flip = conv_settings_flip (settings);

  return (ConvPoint) {
    conv_shape_origin (shape, kernel->columns, settings->anchor_x, flip),
    conv_shape_origin (shape, kernel->rows, settings->anchor_y, flip),
  };
}

/* Where tap floor (N / 2) is, once the kernel lies on the picture. */
static gint
middle_tap (const ConvSettings *settings, gint taps)
{
  return conv_settings_flip (settings) ? (taps - 1) / 2 : taps / 2;
}

ConvPoint
conv_settings_shift (const ConvSettings *settings)
{
  if (!settings->kernel || settings->shape == CONV_SHAPE_SAME)
    return (ConvPoint) { 0, 0 };

  const ConvPoint origin = conv_settings_origin (settings);

  return (
      ConvPoint) { origin.x + middle_tap (settings, settings->kernel->columns),
    origin.y + middle_tap (settings, settings->kernel->rows) };
}
