/* SPDX-License-Identifier: MIT */

/* The host code that the conv2d paths share. They launch once
 * for each plane, and a block takes some tiles, one below the other.
 */
#pragma once

#include "cuda/common/binding.h"
#include "cuda/common/tiled_params.h"
#include "cuda/runtime/upload.h"

typedef struct {
  ConvCudaLaunch launch; /* without a grid */
  ConvSize tile;         /* in bytes and rows */
  /* The kernel's parameters, which start with this. They lack the frames, and
   * where the fragments lie on the device. It is freed with g_free. */
  ConvTiledPlane *params;
  GArray *fragments; /* taps that are yet to be uploaded, or NULL */
} ConvTiledLaunch;

/* Both arrays go by the accepted operations. */
typedef struct {
  ConvCudaState parent;
  ConvTiledLaunch launches[CONV_MAX_OPERATIONS];
  ConvCudaUpload uploads[CONV_MAX_OPERATIONS];
} ConvTiledState;

/* The members of a ConvCudaPath that these paths have in common. */
#define CONV_TILED_PATH \
  .state_size = sizeof (ConvTiledState), \
  .alignment = { CONV_CUDA_PLANE_ALIGNMENT, CONV_CUDA_PLANE_ALIGNMENT }, \
  .launch = conv_tiled_launch, .reset = conv_tiled_reset, \
  .free = conv_tiled_free

gboolean conv_tiled_launch (
    ConvCudaState *state, const ConvCudaJob *job, GError **error);
void conv_tiled_reset (ConvCudaState *state);
void conv_tiled_free (ConvCudaState *state);

/* For `accept` to fill in, once it is sure to accept. */
static inline ConvTiledLaunch *
conv_tiled_next_launch (ConvCudaState *state)
{
  return &((ConvTiledState *) state)->launches[state->n_operations];
}

/* `flat` is the sum of the taps, and the kernel's sums are scaled by 2 to the
 * `exponent`. */
ConvTiledPlane conv_tiled_describe_plane (
    const ConvPlaneOperation *op, ConvRect extent, gdouble flat, gint exponent);

/* Of the least square around the output that holds the taps: 1 or more. */
gint conv_tiled_find_radius (const ConvPlaneOperation *op);

static inline ConvRect
conv_tiled_square (gint radius)
{
  return (ConvRect) { -radius, -radius, 2 * radius + 1, 2 * radius + 1 };
}

/* For the float32 kernels: scales taps whose magnitudes have that sum nearly as
 * far as a float goes. */
gint conv_tiled_find_exponent (gdouble magnitudes);
