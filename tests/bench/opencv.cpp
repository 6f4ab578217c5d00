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
