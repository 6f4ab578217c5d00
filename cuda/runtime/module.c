/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/module.h"

#define DEPENDENT_LAUNCH_CAPABILITY 90

typedef struct {
  CUfunction function;
  gboolean has_dependent_launch; /* see cuda/common/dependent_launch.cuh */
  gint max_shared_bytes;         /* that the driver has been asked to allow */
  /* The latest count of resident blocks, and the launch that it is for. */
  gint blocks, counted_threads, counted_shared_bytes;
} Kernel;

void
conv_cuda_launch_include (
    ConvCudaLaunch *launch, ConvRect window, ConvSize block)
{
  launch->grid[0] = MAX (launch->grid[0],
      conv_cells_touched (window.x, window.x + window.width, block.width));
  launch->grid[1] = MAX (launch->grid[1],
      conv_cells_touched (window.y, window.y + window.height, block.height));
}

gboolean
conv_cuda_module_load (ConvCudaModule *module, GError **error)
{
  const ConvCudaDevice *device = module->device;

  if (module->kernels)
    return TRUE;
  if (!CONV_CUDA_CALL (device->driver, error, cuModuleLoadData, &module->handle,
          module->fatbin)) {
    g_prefix_error (error,
        "cannot load the kernels on a GPU of compute capability %d.%d: ",
        device->capability / 10, device->capability % 10);
    return FALSE;
  }
  module->kernels =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return TRUE;
}

void
conv_cuda_module_clear (ConvCudaModule *module)
{
  if (module->kernels)
    module->device->driver->cuModuleUnload (module->handle);
  g_clear_pointer (&module->kernels, g_hash_table_unref);
}

static Kernel *
add_kernel (ConvCudaModule *module, const gchar *name, GError **error)
{
  const ConvCudaDriver *driver = module->device->driver;
  g_autofree Kernel *kernel = g_new0 (Kernel, 1);
  gint compiled_for = 0;

  if (!CONV_CUDA_CALL (driver, error, cuModuleGetFunction, &kernel->function,
          module->handle, name) ||
      !CONV_CUDA_CALL (driver, error, cuFuncGetAttribute, &compiled_for,
          CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel->function))
    return NULL;
  /* What counts is what the code was compiled for: a new card may run old code.
   */
  kernel->has_dependent_launch = compiled_for >= DEPENDENT_LAUNCH_CAPABILITY;
  g_hash_table_insert (module->kernels, g_strdup (name), kernel);
  return g_steal_pointer (&kernel);
}

/* The launch's kernel, ready to take its shared memory. */
static Kernel *
find_kernel (
    ConvCudaModule *module, const ConvCudaLaunch *launch, GError **error)
{
  if (!conv_cuda_module_load (module, error))
    return NULL;

  Kernel *kernel = g_hash_table_lookup (module->kernels, launch->kernel);

  if (!kernel)
    kernel = add_kernel (module, launch->kernel, error);
  if (!kernel || launch->shared_bytes <= kernel->max_shared_bytes)
    return kernel;
  if (!CONV_CUDA_CALL (module->device->driver, error, cuFuncSetAttribute,
          kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          launch->shared_bytes))
    return NULL;
  kernel->max_shared_bytes = launch->shared_bytes;
  return kernel;
}

gboolean
conv_cuda_module_count_blocks (ConvCudaModule *module,
    const ConvCudaLaunch *launch, gint *blocks, GError **error)
{
  Kernel *kernel = find_kernel (module, launch, error);

  if (!kernel)
    return FALSE;
  if (kernel->counted_threads != launch->threads ||
      kernel->counted_shared_bytes != launch->shared_bytes) {
    if (!CONV_CUDA_CALL (module->device->driver, error,
            cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks,
            kernel->function, launch->threads, launch->shared_bytes))
      return FALSE;
    kernel->blocks = *blocks * module->device->multiprocessors;
    kernel->counted_threads = launch->threads;
    kernel->counted_shared_bytes = launch->shared_bytes;
  }
  *blocks = kernel->blocks;
  return TRUE;
}

gboolean
conv_cuda_module_launch (ConvCudaModule *module, const ConvCudaLaunch *launch,
    gpointer params, GError **error)
{
  const Kernel *kernel = find_kernel (module, launch, error);

  if (!kernel)
    return FALSE;

  CUlaunchAttribute dependent_launch = {
    .id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
    .value.programmaticStreamSerializationAllowed = 1,
  };
  const CUlaunchConfig config = {
    .gridDimX = MAX (launch->grid[0], 1),
    .gridDimY = MAX (launch->grid[1], 1),
    .gridDimZ = MAX (launch->grid[2], 1),
    .blockDimX = launch->threads,
    .blockDimY = 1,
    .blockDimZ = 1,
    .sharedMemBytes = launch->shared_bytes,
    .hStream = module->device->stream,
    .attrs = &dependent_launch,
    .numAttrs = kernel->has_dependent_launch ? 1 : 0,
  };

  return CONV_CUDA_CALL (module->device->driver, error, cuLaunchKernelEx,
      &config, kernel->function, &params, NULL);
}
