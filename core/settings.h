/* SPDX-License-Identifier: MIT */

/* What the user asks for. docs/element.md defines each field. */
#pragma once

#include <glib.h>

#include "core/sample.h"

#define CONV_MAX_SIGMA 1024.0
#define CONV_MAX_RADIUS 3072
#define CONV_MAX_AMOUNT 16.0

/* The values are public: they are those of the `alpha-mode` property. */
typedef enum {
  CONV_ALPHA_BLUR,
  CONV_ALPHA_KEEP,
} ConvAlphaMode;

typedef struct {
  gdouble sigma, sigma_y;
  gint radius;
  gdouble amount;
  ConvBorder border;
  ConvAlphaMode alpha_mode;
} ConvSettings;

ConvSettings conv_settings_default (void);

gboolean conv_settings_equal (const ConvSettings *a, const ConvSettings *b);

gdouble conv_settings_sigma_x (const ConvSettings *settings);
gdouble conv_settings_sigma_y (const ConvSettings *settings);

/* Whether every frame would come out as it went in. */
gboolean conv_settings_are_neutral (const ConvSettings *settings);
