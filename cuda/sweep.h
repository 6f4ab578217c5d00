/* SPDX-License-Identifier: MIT */

/* One sweep on the GPU: the state of each path, and their launches. */
#pragma once

#include "core/backend/backend.h"
#include "cuda/common/path.h"

typedef struct {
  const ConvSweep *work;
  ConvCudaState **states; /* by the table's rows */
  guint alignment;        /* that the chosen paths need of rows */
  ConvSize halo;          /* the largest of theirs */
} ConvCudaSweep;

void conv_cuda_sweep_init (
    ConvCudaSweep *sweep, const ConvSweep *work, const ConvCudaDevice *device);

/* These two are as in ConvBackendFuncs. */
void conv_cuda_sweep_reset (ConvCudaSweep *sweep, gboolean blend_is_soft);
gboolean conv_cuda_sweep_accept (ConvCudaSweep *sweep, gint row,
    const ConvOperation *op, const gchar **reason);

/* Whether the general path has any of its operations. */
gboolean conv_cuda_sweep_is_general (const ConvCudaSweep *sweep);

/* That its paths may hold in planes of a region's weights. */
gdouble conv_cuda_sweep_weights_bytes (const ConvCudaSweep *sweep);

/* These two need the context entered. */
gboolean conv_cuda_sweep_launch (
    ConvCudaSweep *sweep, const ConvCudaJob *job, GError **error);
void conv_cuda_sweep_clear (ConvCudaSweep *sweep);
