/* SPDX-License-Identifier: MIT */

/* Brings a mask to the kernels. Calls need the context entered. */
#pragma once

#include "core/region/mask.h"
#include "cuda/blend/params.h"
#include "cuda/runtime/module.h"
#include "cuda/runtime/upload.h"

static const ConvSize conv_cuda_tile_size = { CONV_BLEND_TILE_WIDTH,
  CONV_BLEND_TILE_HEIGHT };

/* Start it zeroed. */
typedef struct {
  ConvPartList list;
  ConvMask *mask; /* that the list is of, or NULL */
  ConvCudaUpload table;
  ConvCudaUpload bitmap;
  GBytes *codes; /* that `bitmap` holds, or NULL */
  ConvTileOrder order;
  ConvRect ordered; /* the tiles that `order` is of, or none */
} ConvCudaParts;

/* Uploads nothing that is on the device already. */
gboolean conv_cuda_parts_update (ConvCudaParts *parts,
    const ConvCudaDevice *device, ConvMask *mask, GError **error);

/* The order of the tiles that a window touches. It also sets the grid and the
 * threads of a kernel that takes them so, with `sharers` blocks for each listed
 * one. */
const ConvTileOrder *conv_cuda_parts_order (ConvCudaParts *parts,
    ConvRect pixels, gint sharers, ConvCudaLaunch *launch);

/* Lists the window's tiles that lie on an edge of the mask, and those that are
 * of another kind in `before`, which may be NULL. Returns their number, or 0 if
 * they are too many. */
gint conv_cuda_list_tiles (const ConvMask *mask, const ConvMask *before,
    ConvRect pixels, ConvBlendTile *list);

void conv_cuda_parts_clear (ConvCudaParts *parts, const ConvCudaDevice *device);
