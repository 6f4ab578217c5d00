/* SPDX-License-Identifier: MIT */

/* Turns a fusion into a launch of kernels/dense_small.cu or dense_large.cu. */
#pragma once

#include "core/fusion.h"
#include "cuda/kernels/dense_params.h"

/* All but the frames, and where the fragments lie on the device. */
typedef struct {
  gchar name[32];
  gint threads, shared_bytes;
  gint tile_bytes, tile_rows;
  GArray *fragments; /* of ConvFragment, for the large kernel only */
  union {
    ConvDensePlane plane; /* the first member of both */
    ConvSmallParams small;
    ConvLargeParams large;
  } params;
} ConvDenseLaunch;

/* Each returns FALSE, and leaves `launch` alone, if its kernel will not do. */
gboolean conv_dense_launch_small (
    ConvDenseLaunch *launch, const ConvFusion *fusion);
gboolean conv_dense_launch_large (
    ConvDenseLaunch *launch, const ConvFusion *fusion);
