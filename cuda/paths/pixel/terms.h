/* SPDX-License-Identifier: MIT */

/* Lays an operation's taps and rings out for pixel_filter.cu. */
#pragma once

#include "core/backend/path.h"
#include "cuda/paths/pixel/params.h"

/* Fills in all but the ends, the border and the segments. It
 * declines what is too much for the kernel's memory, precision or speed. */
gboolean conv_pixel_lay_out_terms (ConvPixelParams *params,
    const ConvOperation *op, gint *shared_bytes, const gchar **reason);
