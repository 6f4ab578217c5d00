/* SPDX-License-Identifier: MIT */

/* The weights of a mask's pixels, a tile at a time. */
#pragma once

#include "core/region/mask.h"
#include "core/weights/plane.h"

/* Small, since only tiles on the edge of a shape are done sample by sample. */
#define CONV_NEAR_TILE_WIDTH 32
#define CONV_NEAR_TILE_HEIGHT 16

/* The parts that matter to a tile, as conv_part_matters defines them. */
typedef struct {
  const ConvMask *mask;
  gboolean finds_owners; /* so a covered tile still lists the higher shapes */
  ConvPart *parts;       /* in the mask's order */
  guint count;
  gint bound; /* every pixel of the tile is within this of some part */
  gint owner; /* the highest shape that covers the tile, or CONV_NO_SHAPE */
} ConvNear;

/* Finds those for each tile in a band of rows. */
typedef struct {
  ConvNear in_band, in_tile;
} ConvNearSearch;

void conv_near_search_init (
    ConvNearSearch *search, const ConvMask *mask, gboolean finds_owners);
void conv_near_search_clear (ConvNearSearch *search);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (ConvNearSearch, conv_near_search_clear)

void conv_near_enter_band (ConvNearSearch *search, ConvBox band);

/* The first tile of the band, from the one at `x` on, that may have a weight
 * above 0. It may lie past the frame. */
gint conv_near_skip_clear (const ConvNearSearch *search, gint x);

/* The result holds until the next call. */
const ConvNear *conv_near_find (ConvNearSearch *search, ConvBox tile);

/* Whether the whole tile has that weight. */
static inline gboolean
conv_near_is_even (const ConvNear *near, gfloat weight)
{
  return near->count == 0 &&
      conv_blend_weight_at (&near->mask->weighting, near->bound) == weight;
}

void conv_near_weigh (
    gfloat weights[CONV_NEAR_TILE_HEIGHT][CONV_NEAR_TILE_WIDTH],
    const ConvNear *near, ConvBox tile);

/* Writes floats. */
void conv_cpu_weigh (const ConvMask *mask, const ConvWeightPlane *plane);
