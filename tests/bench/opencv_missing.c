/* SPDX-License-Identifier: MIT */

/* Replaces opencv.cpp in a build without OpenCV. */

#include "tests/bench/opencv.h"

const gchar *
opencv_version (void)
{
  return NULL;
}

void
opencv_set_threads (gint n_threads)
{
  g_assert_not_reached ();
}

void
opencv_blur (const OpencvFrames *frames, gdouble sigma)
{
  g_assert_not_reached ();
}

gboolean
opencv_has_stack_blur (void)
{
  return FALSE;
}

void
opencv_stack_blur (const OpencvFrames *frames, gdouble sigma)
{
  g_assert_not_reached ();
}

void
opencv_convolve (
    const OpencvFrames *frames, const gdouble *taps, gint columns, gint rows)
{
  g_assert_not_reached ();
}
