/* SPDX-License-Identifier: MIT */

/* The CUDA driver API, loaded at run time, so that the plugin links no CUDA
 * library and loads where there is none. */
#pragma once

#include <cuda.h>
#include <glib.h>

/* Functions are listed by their versioned names: the plain ones are older and
 * incompatible. */
#define CONV_CUDA_DRIVER_FUNCTIONS(F) \
  F (cuInit) \
  F (cuDriverGetVersion) \
  F (cuGetErrorName) \
  F (cuDeviceGetCount) \
  F (cuDeviceGet) \
  F (cuDeviceGetAttribute) \
  F (cuDevicePrimaryCtxRetain) \
  F (cuDevicePrimaryCtxRelease_v2) \
  F (cuCtxPushCurrent_v2) \
  F (cuCtxPopCurrent_v2) \
  F (cuCtxGetDevice) \
  F (cuCtxSynchronize) \
  F (cuStreamCreate) \
  F (cuStreamDestroy_v2) \
  F (cuStreamSynchronize) \
  F (cuStreamWaitEvent) \
  F (cuEventCreate) \
  F (cuEventDestroy_v2) \
  F (cuEventQuery) \
  F (cuEventRecord) \
  F (cuEventSynchronize) \
  F (cuModuleLoadData) \
  F (cuModuleUnload) \
  F (cuModuleGetFunction) \
  F (cuFuncGetAttribute) \
  F (cuFuncSetAttribute) \
  F (cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  F (cuLaunchKernelEx) \
  F (cuMemAlloc_v2) \
  F (cuMemFree_v2) \
  F (cuMemHostAlloc) \
  F (cuMemFreeHost) \
  F (cuPointerGetAttributes) \
  F (cuMemsetD8Async) \
  F (cuMemcpyHtoDAsync_v2) \
  F (cuMemcpyDtoHAsync_v2) \
  F (cuMemcpy2DAsync_v2)

typedef struct ConvCudaDriver {
#define CONV_CUDA_DRIVER_MEMBER(name) __typeof__ (name) *(name);
  CONV_CUDA_DRIVER_FUNCTIONS (CONV_CUDA_DRIVER_MEMBER)
#undef CONV_CUDA_DRIVER_MEMBER
} ConvCudaDriver;

/* The table, with the driver initialized and new enough for our kernels. Any
 * thread may call this. */
const ConvCudaDriver *conv_cuda_driver_get (GError **error);

/* Fails in a child of the process that initialized the driver. No call of the
 * driver is safe there, not even one that frees. */
gboolean conv_cuda_driver_check_process (GError **error);

/* For tests: backends made from now on use `driver`. NULL restores the real
 * one. */
void conv_cuda_driver_replace (const ConvCudaDriver *driver);

gboolean conv_cuda_check (const ConvCudaDriver *driver, CUresult result,
    const gchar *call, GError **error);

/* Calls a function of the table. A failure sets an error that names the call
 * and CUDA's name for the result. */
#define CONV_CUDA_CALL(driver, error, function, ...) \
  conv_cuda_check (driver, (driver)->function (__VA_ARGS__), #function, error)
