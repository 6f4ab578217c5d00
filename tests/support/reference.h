/* SPDX-License-Identifier: MIT */

/* The blur as the manual defines it, in double precision. It includes nothing
 * of the product, so that no mistake can be in both. */
#pragma once

#include <gst/video/video.h>

/* The element's properties, with enums by their nicks. */
typedef struct {
  gdouble sigma, sigma_y;
  gint radius;
  gdouble amount;
  const gchar *border, *alpha_mode;
} Blur;

/* In codes. */
typedef struct {
  gdouble worst;
  gdouble nearest_share;
  gdouble drift; /* the mean difference from exact or from rounded values */
} Accuracy;

/* The defaults, with this sigma. */
Blur blur_with_sigma (gdouble sigma);

gchar *blur_describe (const Blur *blur);

/* Compares every row_step-th row of `out`, and the last, with the exact blur of
 * `in`. */
Accuracy reference_compare (const Blur *blur, const GstVideoFrame *in,
    const GstVideoFrame *out, gint row_step);

gboolean accuracy_is_within_a_code (Accuracy accuracy);

/* The whole promise, which is made for noisy pictures. */
gboolean accuracy_holds_on_noise (Accuracy accuracy);
