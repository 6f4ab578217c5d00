/* SPDX-License-Identifier: MIT */

/* The pixels that a segmentation model has marked, at the model's own size. */
#pragma once

#include "core/region/mask.h"

/* For a size that conv_mask_check_picture allows. */
ConvSegmentation *conv_segmentation_new (ConvSize size);

ConvSegmentation *conv_segmentation_ref (ConvSegmentation *segmentation);
void conv_segmentation_unref (ConvSegmentation *segmentation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvSegmentation, conv_segmentation_unref)

/* Takes the rows from the top down, with an id for each pixel that is 0 unless
 * it is marked. It fails beyond CONV_MASK_MAX_RUNS. */
gboolean conv_segmentation_add_row (
    ConvSegmentation *segmentation, const guint16 *ids, GError **error);

gboolean conv_segmentation_is_empty (const ConvSegmentation *segmentation);

/* Until this call, all marked pixels count as one island. */
void conv_segmentation_split (ConvSegmentation *segmentation);

guint conv_segmentation_count_islands (const ConvSegmentation *segmentation);

/* Where the bounds of an island lie, if the whole segmentation is stretched
 * over `area`. */
ConvArea conv_segmentation_place (
    const ConvSegmentation *segmentation, guint island, ConvArea area);

typedef struct {
  guint island;
  ConvArea area;     /* that its bounds are stretched over */
  ConvVector travel; /* that it may since have moved by */
} ConvIslandPlace;

/* Adds some of the islands as one shape, which is padded as a whole. */
void conv_mask_add_segmentation (ConvMask *mask,
    const ConvSegmentation *segmentation, const ConvIslandPlace *places,
    guint count);
