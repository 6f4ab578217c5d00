/* SPDX-License-Identifier: MIT */

/* How rows of floats lie in scratch memory. */
#pragma once

#include "core/picture/frame.h"

/* Rows of a work plane are padded to this many floats, and as many follow the
 * plane, so that vector code needs no tail. */
#define CONV_WORK_PADDING 16

/* In floats. An odd number of cache lines, or a column's rows would evict each
 * other. */
static inline gint64
conv_work_pitch (gint width)
{
  return (gint64) (conv_divide_up (width, CONV_WORK_PADDING) | 1) *
      CONV_WORK_PADDING;
}
