/* SPDX-License-Identifier: MIT */

#include "cuda/runtime/module.h"

#include "core/base/error.h"

/* See cuda/common/dependent_launch.cuh. */
#define DEPENDENT_LAUNCH_CAPABILITY 90

typedef struct {
  const ConvCudaDriver *driver;
  CUmodule handle;
  CUfunction function;
  gint static_bytes;     /* of shared memory */
  gint compiled_for;     /* a new card may run code for an old one */
  gint max_shared_bytes; /* that the driver has been asked to allow */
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

static void
kernel_free (Kernel *kernel)
{
  if (kernel->handle)
    kernel->driver->cuModuleUnload (kernel->handle);
  g_free (kernel);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Kernel, kernel_free)

void
conv_cuda_module_clear (ConvCudaModule *module)
{
  g_clear_pointer (&module->kernels, g_hash_table_unref);
}

/* A card without machine code gets PTX, and only the driver knows whether it
 * can read that. */
static gboolean
load_image (const ConvCudaDevice *device, const ConvCudaImage *image,
    CUmodule *handle, GError **error)
{
  CUmodule loaded = NULL;
  const CUresult result =
      device->driver->cuModuleLoadData (&loaded, image->fatbin);

  if (result == CUDA_SUCCESS) {
    *handle = loaded;
    return TRUE;
  }
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    g_set_error (error, CONV_ERROR, CONV_ERROR_UNAVAILABLE,
        "this build has no machine code for it, and its PTX needs a driver for CUDA %d.%d. Update the NVIDIA driver, or build with -Dcuda-archs=%d",
        CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10, device->capability);
  else
    conv_cuda_check (device->driver, result, "cuModuleLoadData", error);
  g_prefix_error (error,
      "cannot load the kernels on a GPU of compute capability %d.%d: ",
      device->capability / 10, device->capability % 10);
  return FALSE;
}

static Kernel *
kernel_new (
    const ConvCudaDevice *device, const ConvCudaImage *image, GError **error)
{
  const ConvCudaDriver *driver = device->driver;
  g_autoptr (Kernel) kernel = g_new0 (Kernel, 1);

  kernel->driver = driver;
  if (!load_image (device, image, &kernel->handle, error) ||
      !CONV_CUDA_CALL (driver, error, cuModuleGetFunction, &kernel->function,
          kernel->handle, image->kernel) ||
      !CONV_CUDA_CALL (driver, error, cuFuncGetAttribute, &kernel->static_bytes,
          CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel->function) ||
      !CONV_CUDA_CALL (driver, error, cuFuncGetAttribute, &kernel->compiled_for,
          CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel->function))
    return NULL;
  return g_steal_pointer (&kernel);
}

static Kernel *
find_kernel (ConvCudaModule *module, const gchar *name, GError **error)
{
  if (!module->kernels)
    module->kernels = g_hash_table_new_full (
        g_str_hash, g_str_equal, NULL, (GDestroyNotify) kernel_free);

  Kernel *kernel = g_hash_table_lookup (module->kernels, name);
  const ConvCudaImage *image = module->images;

  if (kernel)
    return kernel;
  while (image->kernel && !g_str_equal (image->kernel, name))
    image++;
  if (!image->kernel) {
    g_set_error (
        error, CONV_ERROR, CONV_ERROR_CUDA, "there is no kernel %s", name);
    return NULL;
  }
  kernel = kernel_new (module->device, image, error);
  if (kernel)
    g_hash_table_insert (module->kernels, (gpointer) image->kernel, kernel);
  return kernel;
}

gint
conv_cuda_module_probe (ConvCudaModule *module, GError **error)
{
  const Kernel *kernel = find_kernel (module, module->images->kernel, error);

  return kernel ? kernel->compiled_for : 0;
}

/* The launch's kernel, ready to take `shared_bytes` of dynamic shared memory.
 */
static Kernel *
prepare_kernel (ConvCudaModule *module, const ConvCudaLaunch *launch,
    gint *shared_bytes, GError **error)
{
  const ConvCudaDevice *device = module->device;
  Kernel *kernel = find_kernel (module, launch->kernel, error);

  if (!kernel)
    return NULL;

  const gint bytes = kernel->static_bytes + launch->shared_bytes;

  if (bytes > device->max_shared_bytes) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_CUDA,
        "the kernel %s needs %d bytes of shared memory, and the GPU has %d",
        launch->kernel, bytes, device->max_shared_bytes);
    return NULL;
  }
  *shared_bytes = conv_cuda_device_pad_block (device, launch->threads, bytes) -
      kernel->static_bytes;
  if (*shared_bytes <= kernel->max_shared_bytes)
    return kernel;
  if (!CONV_CUDA_CALL (device->driver, error, cuFuncSetAttribute,
          kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          *shared_bytes))
    return NULL;
  kernel->max_shared_bytes = *shared_bytes;
  return kernel;
}

gboolean
conv_cuda_module_count_blocks (ConvCudaModule *module,
    const ConvCudaLaunch *launch, gint *blocks, GError **error)
{
  gint shared_bytes = 0;
  Kernel *kernel = prepare_kernel (module, launch, &shared_bytes, error);

  if (!kernel)
    return FALSE;
  if (kernel->counted_threads != launch->threads ||
      kernel->counted_shared_bytes != shared_bytes) {
    if (!CONV_CUDA_CALL (module->device->driver, error,
            cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks,
            kernel->function, launch->threads, shared_bytes))
      return FALSE;
    kernel->blocks = *blocks * module->device->multiprocessors;
    kernel->counted_threads = launch->threads;
    kernel->counted_shared_bytes = shared_bytes;
  }
  *blocks = kernel->blocks;
  return TRUE;
}

gboolean
conv_cuda_module_launch (ConvCudaModule *module, const ConvCudaLaunch *launch,
    gpointer params, GError **error)
{
  gint shared_bytes = 0;
  const Kernel *kernel = prepare_kernel (module, launch, &shared_bytes, error);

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
    .sharedMemBytes = shared_bytes,
    .hStream = module->device->stream,
    .attrs = &dependent_launch,
    .numAttrs = kernel->compiled_for >= DEPENDENT_LAUNCH_CAPABILITY ? 1 : 0,
  };

  return CONV_CUDA_CALL (module->device->driver, error, cuLaunchKernelEx,
      &config, kernel->function, &params, NULL);
}
