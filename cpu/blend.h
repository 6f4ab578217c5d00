/* SPDX-License-Identifier: MIT */

/* The blend on the CPU. */
#pragma once

#include "core/base/stop.h"
#include "cpu/weights.h"

#define CONV_BLEND_BAND_ROWS CONV_NEAR_TILE_HEIGHT

/* Blends as much of the window as lies in the band of pixels that starts at row
 * `top`, a multiple of its height. */
gboolean conv_cpu_blend_band (const ConvBlend *blend, const ConvMask *mask,
    gint top, const ConvStop *stop, GError **error);
