/* SPDX-License-Identifier: MIT */

/* Lays a bundle's taps and rings out for its filtering kernel. */
#pragma once

#include "core/plan/bundle.h"
#include "cuda/paths/pixel/params.h"

/* Fills in all but the ends and the segments. Returns FALSE if the taps or the
 * terms are too many, for its memory, its precision or its speed. */
gboolean conv_pixel_terms (
    ConvPixelParams *params, const ConvBundle *bundle, gint *shared_bytes);
