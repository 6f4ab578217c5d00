/* SPDX-License-Identifier: MIT */

/* The element's properties as tests hold them, with enums by their nicks. */
#pragma once

#include "tests/support/boxes.h"

/* What follows the blur. */
typedef struct {
  gint columns, rows;     /* 0 without a kernel */
  gdouble *taps;          /* row by row, as written; or NULL for these two: */
  gdouble *across, *down; /* kernel-x and kernel-y */
  gboolean normalize, correlate;
  gint anchor_x, anchor_y;
  const gchar *shape, *response;
  gdouble gain, bias;
} Kernel;

typedef struct {
  gdouble sigma, sigma_y;
  gint radius;
  gdouble amount;
  const gchar *border, *alpha_mode;
  const Kernel *kernel; /* NULL for the defaults */
  const gchar *color;   /* NULL for none */
  gdouble threshold;
  const gchar *format;        /* that downstream asks for, or NULL */
  const Boxes *boxes;         /* NULL for the whole frame */
  const gchar *region_effect; /* NULL for `filter`, or else with these: */
  gint cells;
  guint32 fill_color;
} Effect;

/* The defaults, with this sigma, this kernel or this color. But they have
 * alpha-mode=blur: alpha is noise in most tests, and as a weight it would keep
 * them from the paths that take none. */
Effect blur_with_sigma (gdouble sigma);
Effect effect_with_kernel (const Kernel *kernel);
Effect effect_with_color (const gchar *color);

/* The defaults, with this region-effect. */
Effect effect_named (const gchar *region_effect);

/* What the element does if only sigma is set. */
Effect blur_by_default (gdouble sigma);

/* Never NULL. */
const Kernel *effect_kernel (const Effect *effect);

/* Whether it has a blur that can change a picture. */
gboolean effect_blurs (const Effect *effect);

/* As the manual defines it. */
gboolean effect_smooths (const Effect *effect);

gchar *effect_describe (const Effect *effect);

/* The defaults, with a copy of these taps. Without them, the taps are 0. */
Kernel *kernel_new (gint columns, gint rows, const gdouble *taps);

/* Seeded taps of both signs that sum to 1, as a matrix or as two axes. */
Kernel *kernel_new_noise (gint columns, gint rows);
Kernel *kernel_new_noise_axes (gint columns, gint rows);

/* Normalized: all taps alike, or only those within a circle. */
Kernel *kernel_new_box (gint side);
Kernel *kernel_new_disk (gint radius);

/* Turns two axes into the matrix that is their product. */
Kernel *kernel_multiply_out (Kernel *kernel);

void kernel_free (Kernel *kernel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Kernel, kernel_free)

gdouble kernel_tap (const Kernel *kernel, gint x, gint y);

/* What `normalize` divides the taps by. */
gdouble kernel_divisor (const Kernel *kernel);

/* The output's length on an axis that has that many taps. */
gint kernel_output_length (const Kernel *kernel, gint length, gint taps);

/* As a kernel text, with all digits. NULL for no taps. */
gchar *taps_to_text (const gdouble *taps, gint columns, gint rows);
