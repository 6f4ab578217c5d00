/* SPDX-License-Identifier: MIT */

#include "core/settings.h"

ConvSettings
conv_settings_default (void)
{
  return (ConvSettings) { .sigma_y = -1, .radius = -1, .amount = 1 };
}

gboolean
conv_settings_equal (const ConvSettings *a, const ConvSettings *b)
{
  return a->sigma == b->sigma && a->sigma_y == b->sigma_y &&
      a->radius == b->radius && a->amount == b->amount &&
      a->border == b->border && a->alpha_mode == b->alpha_mode;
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

gboolean
conv_settings_are_neutral (const ConvSettings *settings)
{
  return settings->amount == 0 || settings->radius == 0 ||
      (settings->sigma == 0 && settings->sigma_y <= 0);
}
