/* SPDX-License-Identifier: MIT */

#include "tests/bench/opencv.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

static cv::Mat
wrap (const OpencvFrames *frames, guint8 *data)
{
  return { frames->height, frames->width, CV_8UC (frames->channels), data,
    (gsize) frames->stride };
}

const gchar *
opencv_version (void)
{
  return CV_VERSION;
}

void
opencv_set_threads (gint n_threads)
{
  cv::setNumThreads (n_threads);
}

void
opencv_blur (const OpencvFrames *frames, gdouble sigma)
{
  const gint side = 2 * (gint) std::ceil (3 * sigma) + 1;

  cv::GaussianBlur (wrap (frames, frames->in), wrap (frames, frames->out),
      { side, side }, sigma, sigma, cv::BORDER_REPLICATE);
}

#define HAS_STACK_BLUR (CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 407)

gboolean
opencv_has_stack_blur (void)
{
  return HAS_STACK_BLUR;
}

/* A triangle of radius r has the variance r (r + 2) / 6. Its sums overflow past
 * a side of 255, which is a sigma of 52. */
void
opencv_stack_blur (
    [[maybe_unused]] const OpencvFrames *frames, [[maybe_unused]] gdouble sigma)
{
#if HAS_STACK_BLUR
  const gint radius =
      (gint) std::lround (std::sqrt (6 * sigma * sigma + 1) - 1);
  const gint side = std::min (2 * radius + 1, 255);

  cv::stackBlur (
      wrap (frames, frames->in), wrap (frames, frames->out), { side, side });
#endif
}

/* filter2D correlates, so the taps and the anchor are flipped. */
void
opencv_convolve (
    const OpencvFrames *frames, const gdouble *taps, gint columns, gint rows)
{
  const cv::Point anchor ((columns - 1) / 2, (rows - 1) / 2);
  cv::Mat_<gfloat> flipped (rows, columns);

  std::reverse_copy (taps, taps + flipped.total (), flipped.begin ());
  cv::filter2D (wrap (frames, frames->in), wrap (frames, frames->out), -1,
      flipped, anchor, 0, cv::BORDER_REPLICATE);
}
