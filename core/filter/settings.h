/* SPDX-License-Identifier: MIT */

/* What the user asks for. docs/element.md defines each field. */
#pragma once

#include "core/effect/effect.h"
#include "core/filter/kernel.h"
#include "core/picture/frame.h"

#define CONV_MAX_SIGMA 1024.0
#define CONV_MAX_RADIUS 3072
#define CONV_MAX_AMOUNT 16.0
#define CONV_MAX_GAIN 1000.0

/* The values are public: they are those of the `alpha-mode` property. */
typedef enum {
  CONV_ALPHA_BLUR,
  CONV_ALPHA_KEEP,
  CONV_ALPHA_FILTER,
  CONV_ALPHA_PREMULTIPLY,
  CONV_ALPHA_AUTO,
} ConvAlphaMode;

/* The values are public: they are those of the `shape` property. */
typedef enum {
  CONV_SHAPE_SAME,
  CONV_SHAPE_FULL,
  CONV_SHAPE_VALID,
} ConvShape;

/* The values are public: they are those of the `color` property. */
typedef enum {
  CONV_COLOR_NONE,
  CONV_COLOR_LUMINANCE,
  CONV_COLOR_LUMINANCE_NTSC,
  CONV_COLOR_LUMA,
  CONV_COLOR_RED,
  CONV_COLOR_GREEN,
  CONV_COLOR_BLUE,
  CONV_COLOR_RG,
  CONV_COLOR_BY,
  CONV_COLOR_RGBY,
} ConvColor;

typedef struct {
  gdouble color_threshold;
  ConvColor color;
  gint radius;
  gdouble sigma, sigma_y;
  gdouble amount;
  ConvKernel *kernel; /* or NULL */
  gboolean normalize, correlate;
  gint anchor_x, anchor_y;
  ConvShape shape;
  ConvBorder border;
  ConvResponse response;
  ConvAlphaMode alpha_mode;
  gdouble gain, bias;
  ConvEffect effect;
} ConvSettings;

ConvSettings conv_settings_default (void);

/* Whether an effect takes the place of the color step and the filter. */
static inline gboolean
conv_settings_have_effect (const ConvSettings *settings)
{
  return settings->effect.kind != CONV_EFFECT_FILTER;
}

/* Resets all that an effect replaces, if there is one. Other functions expect
 * that. Returns whether it has dropped a color step or a filter. */
gboolean conv_settings_yield_to_effect (ConvSettings *settings);

/* `to` gets its own reference to the kernel, and drops the one that it had. A
 * plain assignment only borrows the kernel. */
void conv_settings_copy (ConvSettings *to, const ConvSettings *from);
void conv_settings_clear (ConvSettings *settings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ConvSettings, conv_settings_clear)

gboolean conv_settings_equal (const ConvSettings *a, const ConvSettings *b);

gdouble conv_settings_sigma_x (const ConvSettings *settings);
gdouble conv_settings_sigma_y (const ConvSettings *settings);

/* Whether every frame would come out as it went in. */
gboolean conv_settings_are_neutral (const ConvSettings *settings);

/* Whether each result is a weighted mean of samples, before gain and bias. Only
 * then can samples have weights of their own. */
gboolean conv_settings_smooth (const ConvSettings *settings);

/* What the kernel's taps are divided by. There must be a kernel. */
gdouble conv_settings_divisor (const ConvSettings *settings);

/* Whether `after` lacks a blur or a kernel that `before` has, or has no filter
 * left at all. Sharpening does not count as a blur, nor does a blur that is too
 * faint to see. An effect counts as either. */
gboolean conv_settings_lose_filter (
    const ConvSettings *before, const ConvSettings *after);

/* How many color channels the color step makes: 0, 1 or 3. */
gint conv_settings_color_channels (const ConvSettings *settings);

/* How much larger the output is than the input. */
ConvSize conv_settings_size_change (const ConvSettings *settings);

/* Whether the kernel is rotated by 180 degrees before it is laid on the
 * picture. */
gboolean conv_settings_flip (const ConvSettings *settings);

/* The offset that the first tap reads, once the kernel lies on the picture: on
 * one axis, and on both. */
gint conv_shape_origin (ConvShape shape, gint taps, gint anchor, gboolean flip);
ConvPoint conv_settings_origin (const ConvSettings *settings);

/* From a pixel of the output to the pixel of the input that it stands for. */
ConvPoint conv_settings_shift (const ConvSettings *settings);
