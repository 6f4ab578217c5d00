/* SPDX-License-Identifier: MIT */

/* The kernels of one .cu file. Each is loaded at its first use. Calls need the
 * context entered. */
#pragma once

#include "core/picture/frame.h"
#include "cuda/runtime/device.h"
#include "cuda/runtime/image.h"

#define CONV_CUDA_MAX_PARAM_BYTES 4096 /* of a launch, on every driver */

/* Start it with the first two members, and the others zeroed. */
typedef struct {
  const ConvCudaDevice *device;
  const ConvCudaImage *images;
  GHashTable *kernels; /* those loaded so far, by name */
} ConvCudaModule;

typedef struct {
  gchar kernel[48]; /* its name */
  gint grid[3];     /* a 0 counts as 1 */
  gint threads;
  gint shared_bytes; /* of dynamic shared memory */
} ConvCudaLaunch;

/* Widens the grid to hold the blocks of that size that a window touches. Blocks
 * start at multiples of their size. */
void conv_cuda_launch_include (
    ConvCudaLaunch *launch, ConvRect window, ConvSize block);

/* Loads one kernel now, to learn early whether this GPU can run our code.
 * Returns the compute capability that it was compiled for, or else 0. */
gint conv_cuda_module_probe (ConvCudaModule *module, GError **error);

/* No queued work may use it any more. */
void conv_cuda_module_clear (ConvCudaModule *module);

/* How many of the launch's blocks the whole GPU runs at once. */
gboolean conv_cuda_module_count_blocks (ConvCudaModule *module,
    const ConvCudaLaunch *launch, gint *blocks, GError **error);

/* `params` points at the kernel's one parameter. */
gboolean conv_cuda_module_launch (ConvCudaModule *module,
    const ConvCudaLaunch *launch, gpointer params, GError **error);
