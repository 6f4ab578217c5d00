/* SPDX-License-Identifier: MIT */

/* The weights of a mask's pixels, a tile at a time. */
#pragma once

#include "core/region/mask.h"
#include "core/weights/plane.h"

/* Small, since only tiles on the edge of a box are done sample by sample. */
#define CONV_NEAR_TILE_WIDTH 32
#define CONV_NEAR_TILE_HEIGHT 16

/* The boxes that matter to a tile. Every pixel of the tile is within `bound` of
 * some box, so only the boxes that come nearer than that are listed. */
typedef struct {
  ConvBox *boxes;
  guint count;
  gint bound;
} ConvNear;

/* Lists all boxes, for the whole frame. */
static inline ConvNear
conv_near_all (const ConvMask *mask)
{
  return (ConvNear) {
    .boxes = (gpointer) mask->boxes->data,
    .count = mask->boxes->len,
    .bound = conv_blend_horizon (&mask->weighting),
  };
}

/* `tile` may have any size. `near` must have room for all candidates. */
void conv_near_find (ConvNear *near, const ConvNear *candidates, ConvBox tile);

void conv_near_weigh (
    gfloat weights[CONV_NEAR_TILE_HEIGHT][CONV_NEAR_TILE_WIDTH],
    ConvWeighting weighting, const ConvNear *near, ConvBox tile);

/* Writes floats. */
void conv_cpu_weigh (const ConvMask *mask, const ConvWeightPlane *plane);
