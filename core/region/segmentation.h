/* SPDX-License-Identifier: MIT */

/* The pixels that a segmentation model has marked, at the model's own size. */
#pragma once

#include "core/region/mask.h"

/* For a size that conv_mask_check_picture allows. */
ConvSegmentation *conv_segmentation_new (ConvSize size);

ConvSegmentation *conv_segmentation_ref (ConvSegmentation *segmentation);
void conv_segmentation_unref (ConvSegmentation *segmentation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvSegmentation, conv_segmentation_unref)

/* Takes the rows from the top down, with a byte for each pixel that is 0 unless
 * it is marked. It fails beyond CONV_MASK_MAX_RUNS. */
gboolean conv_segmentation_add_row (
    ConvSegmentation *segmentation, const guint8 *marks, GError **error);

gboolean conv_segmentation_is_empty (const ConvSegmentation *segmentation);

/* Where the bounds of the marked pixels lie, if all of it is stretched over
 * `area`.
 */
ConvArea conv_segmentation_place (
    const ConvSegmentation *segmentation, ConvArea area);

/* Stretches those bounds over the area. Each marked pixel then grows by the
 * shape's padding, and by `travel`. */
void conv_mask_add_segmentation (ConvMask *mask,
    const ConvSegmentation *segmentation, ConvArea area, ConvVector travel);
