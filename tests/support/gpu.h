/* SPDX-License-Identifier: MIT */

/* Pictures in device memory, with a context and stream for a backend to borrow.
 * A failing CUDA call ends the program. */
#pragma once

#include "cuda/backend.h"
#include "cuda/runtime/device.h"
#include "tests/support/direct.h"

/* Opens the first GPU and enters its context. */
ConvCudaDevice *gpu_open (void);
void gpu_close (ConvCudaDevice *gpu);

ConvBackend *gpu_lend_to_backend (const ConvCudaDevice *gpu);

/* For the driver's functions that the product has no use for. */
gpointer gpu_driver_symbol (const gchar *name);

void gpu_check (const ConvCudaDevice *gpu, CUresult result);

/* Holds a copy of `data`, unless that is NULL. */
ConvCudaBuffer gpu_buffer_new (
    const ConvCudaDevice *gpu, gconstpointer data, gsize size);

/* From device to host memory. Waits for the stream. */
void gpu_read (
    const ConvCudaDevice *gpu, gconstpointer from, gpointer to, gsize size);

/* A copy of a picture's whole memory, of exactly its size, so that
 * compute-sanitizer sees any access outside it. */
typedef struct {
  ConvCudaBuffer buffer;
  ConvFrame frame;
} GpuPicture;

GpuPicture gpu_upload (const ConvCudaDevice *gpu, const Picture *picture);

/* Waits for the stream. `picture` is laid out as the uploaded one. */
void gpu_download (
    const ConvCudaDevice *gpu, const GpuPicture *source, Picture *picture);

void gpu_picture_clear (const ConvCudaDevice *gpu, GpuPicture *picture);
