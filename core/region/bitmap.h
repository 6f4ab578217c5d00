/* SPDX-License-Identifier: MIT */

/* A picture of weights that is stretched over the frame: the `mask` property.
 */
#pragma once

#include "core/region/mask.h"

typedef struct {
  GBytes
      *codes; /* rows without padding, which never change; or NULL for none */
  ConvSize size; /* that conv_mask_check_picture allows */
} ConvBitmap;

/* A mask takes one bitmap at most. */
void conv_mask_add_bitmap (ConvMask *mask, const ConvBitmap *bitmap);
