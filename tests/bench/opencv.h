/* SPDX-License-Identifier: MIT */

/* The same filters by OpenCV, as a baseline, with the replicate border. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Two pictures of interleaved bytes, laid out alike. */
typedef struct {
  guint8 *in, *out;
  gint width, height, channels, stride;
} OpencvFrames;

/* NULL if OpenCV was not found at build time. No filter may then be called.
 */
const gchar *opencv_version (void);

/* For all later calls. */
void opencv_set_threads (gint n_threads);

/* cv::GaussianBlur, with ceil (3 sigma) taps on each side. */
void opencv_blur (const OpencvFrames *frames, gdouble sigma);

/* It came with OpenCV 4.7. */
gboolean opencv_has_stack_blur (void);

/* cv::stackBlur, with the triangle that is nearest to that Gaussian. */
void opencv_stack_blur (const OpencvFrames *frames, gdouble sigma);

/* cv::filter2D, as the element's `kernel` with its default anchor. */
void opencv_convolve (
    const OpencvFrames *frames, const gdouble *taps, gint columns, gint rows);

G_END_DECLS
