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
} ConvDenseKind;

/* All but the frames, and where the fragments lie on the device. */
typedef struct {
  ConvDenseKind kind;
  gchar name[32];
  gint threads, shared_bytes;
  gint tile_bytes, tile_rows;
  GArray *fragments; /* the taps that do not travel with the launch, or NULL */
  union {
    ConvDensePlane plane; /* the first member of each */
    ConvSmallParams small;
    ConvSeparableParams separable;
    ConvLargeParams large;
  } params;
} ConvDenseLaunch;

/* Each returns FALSE, and leaves `launch` alone, if its kernel will not do. */
gboolean conv_dense_launch_small (
    ConvDenseLaunch *launch, const ConvFusion *fusion, gint max_radius);
gboolean conv_dense_launch_separable (
    ConvDenseLaunch *launch, const ConvFusion *fusion);
gboolean conv_dense_launch_half (
    ConvDenseLaunch *launch, const ConvFusion *fusion);
gboolean conv_dense_launch_large (
    ConvDenseLaunch *launch, const ConvFusion *fusion);

/* For those. `flat` is the sum of the taps, and `exponent` scales the kernel's
 * sums. */
ConvDensePlane conv_dense_describe_plane (
    const ConvFusion *fusion, ConvRect reach, gdouble flat, gint exponent);

/* The least square around the output that holds the taps, of at least 3x3. */
ConvRect conv_dense_find_square (const ConvFusion *fusion);
