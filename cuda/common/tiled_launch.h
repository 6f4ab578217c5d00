/* SPDX-License-Identifier: MIT */

/* Turns a fusion into a launch of one of the kernels for matrices. */
#pragma once

#include "core/plan/plane.h"
#include "cuda/common/tiled_params.h"

typedef enum {
  CONV_DENSE_SMALL,
  CONV_DENSE_SEPARABLE,
  CONV_DENSE_HALF, /* from here on they need tensor cores */
  CONV_DENSE_LARGE,
  CONV_DENSE_N_KINDS,
} ConvTiledKind;

/* All but the frames, and where the fragments lie on the device. */
typedef struct {
  ConvTiledKind kind;
  gchar name[32];
  gint threads, shared_bytes;
  gint tile_bytes, tile_rows;
  GArray *fragments; /* the taps that do not travel with the launch, or NULL */
  union {
    ConvTiledPlane plane; /* the first member of each */
    Conv2dF32Params small;
    ConvSeparableF32Params separable;
    ConvMmaI8Params large;
  } params;
} ConvTiledLaunch;

/* Each returns FALSE, and leaves `launch` alone, if its kernel will not do. */
gboolean conv_tiled_launch_small (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion, gint max_radius);
gboolean conv_tiled_launch_separable (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion);
gboolean conv_tiled_launch_half (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion);
gboolean conv_tiled_launch_large (
    ConvTiledLaunch *launch, const ConvPlaneOperation *fusion);

/* For those. `flat` is the sum of the taps, and `exponent` scales the kernel's
 * sums. */
ConvTiledPlane conv_tiled_describe_plane (const ConvPlaneOperation *fusion,
    ConvRect extent, gdouble flat, gint exponent);

/* The least square around the output that holds the taps, of at least 3x3. */
ConvRect conv_tiled_find_square (const ConvPlaneOperation *fusion);
