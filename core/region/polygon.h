/* SPDX-License-Identifier: MIT */

/* Adds polygons to a mask. */
#pragma once

#include "core/region/mask.h"

/* The shape has every pixel that the polygon overlaps. Where the outline
 * crosses itself, all that it winds around counts. Returns whether it covers a
 * pixel of the frame. */
gboolean conv_mask_add_polygon (
    ConvMask *mask, const ConvVector *corners, guint count);
