/* SPDX-License-Identifier: MIT */

/* Compares a picture with what the manual defines. */
#pragma once

#include <gst/video/video.h>

#include "tests/support/effect.h"

/* In codes. */
typedef struct {
  gdouble worst;
  gdouble nearest_share;
  gdouble drift; /* the mean difference from exact or from rounded values */
} Accuracy;

/* The format that the effect must give. */
const gchar *reference_format (const Effect *effect, const GstVideoInfo *in);

/* Compares every row_step-th row of `out`, and the last, with the exact effect
 * on `in`. Samples for which nothing is promised are left out. Those of
 * weight 0 must be the input's, bit for bit, and count for nothing else. */
Accuracy reference_compare (const Effect *effect, const GstVideoFrame *in,
    const GstVideoFrame *out, gint row_step);

gboolean accuracy_is_within_a_code (Accuracy accuracy);

/* The whole promise, which is made for noisy pictures. */
gboolean accuracy_holds_on_noise (Accuracy accuracy);
