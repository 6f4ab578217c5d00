/* SPDX-License-Identifier: MIT */

#include "python/dlpack.h"

#include <glib.h>

#include "lib/cudaconv.h"

/* The layout of DLPack's DLTensor, with which a capsule named "dltensor"
 * starts. */
typedef struct {
  guint8 *data;
  gint32 device_type, device_id;
  gint32 ndim;
  guint8 code, bits;
  guint16 lanes;
  const gint64 *shape;
  const gint64 *strides; /* in numbers. NULL: packed. */
  guint64 byte_offset;
} Tensor;

enum {
  DEVICE_CPU = 1,
  DEVICE_CUDA = 2,
  DEVICE_CUDA_HOST = 3,
  DEVICE_CUDA_MANAGED = 13
};

enum {
  CODE_INT = 0,
  CODE_FLOAT = 2
};

static gboolean
require (gboolean condition, const gchar *message)
{
  if (!condition)
    PyErr_SetString (PyExc_BufferError, message);
  return condition;
}

static gboolean
is_packed (const Tensor *tensor)
{
  gint64 count = 1;
  gboolean packed = TRUE;

  for (gint i = tensor->ndim - 1; tensor->strides && i >= 0; i--) {
    packed &= tensor->shape[i] == 1 || tensor->strides[i] == count;
    count *= tensor->shape[i];
  }
  return packed || count == 0;
}

static gboolean
read_type (const Tensor *tensor, CudaconvType *type)
{
  const gboolean is_long = tensor->bits == 64;

  if (tensor->code == CODE_FLOAT)
    *type = is_long ? CUDACONV_FLOAT64 : CUDACONV_FLOAT32;
  else
    *type = is_long ? CUDACONV_INT64 : CUDACONV_INT32;
  return require ((tensor->code == CODE_FLOAT || tensor->code == CODE_INT) &&
          (is_long || tensor->bits == 32) && tensor->lanes == 1,
      "the array is not of float32, float64, int32 or int64");
}

static gboolean
read_memory (const Tensor *tensor, CudaconvMemory *memory)
{
  const gint device = tensor->device_type;
  const gboolean is_host = device == DEVICE_CPU || device == DEVICE_CUDA_HOST;

  *memory = is_host ? CUDACONV_MEMORY_HOST : CUDACONV_MEMORY_DEVICE;
  return require (
      is_host || device == DEVICE_CUDA || device == DEVICE_CUDA_MANAGED,
      "the array is neither on the CPU nor on an NVIDIA GPU");
}

int
conv_py_read_stack (PyObject *capsule, void *stack)
{
  const Tensor *tensor = PyCapsule_GetPointer (capsule, "dltensor");
  CudaconvStack *read = stack;

  if (!tensor || !require (tensor->ndim >= 2, "the array has no two axes") ||
      !require (is_packed (tensor), "the array is not packed in C order"))
    return FALSE;
  *read = (CudaconvStack) {
    .first = {
      .data = tensor->data ? tensor->data + tensor->byte_offset : NULL,
      .width = tensor->shape[tensor->ndim - 1],
      .height = tensor->shape[tensor->ndim - 2],
    },
    .planes = 1,
  };
  for (gint i = 0; i < tensor->ndim - 2; i++)
    read->planes *= tensor->shape[i];
  return read_type (tensor, &read->first.type) &&
      read_memory (tensor, &read->first.memory);
}

int
conv_py_read_matrix (PyObject *capsule, void *matrix)
{
  CudaconvStack stack;

  if (!conv_py_read_stack (capsule, &stack))
    return FALSE;
  *(CudaconvMatrix *) matrix = stack.first;
  return require (stack.planes == 1, "the array is not one matrix");
}

int
conv_py_read_rgb (PyObject *capsule, void *matrix)
{
  CudaconvStack rows;

  if (!conv_py_read_stack (capsule, &rows))
    return FALSE;
  *(CudaconvMatrix *) matrix = (CudaconvMatrix) {
    .data = rows.first.data,
    .width = rows.first.height,
    .height = rows.planes,
    .type = CUDACONV_RGB_FLOAT32,
    .memory = rows.first.memory,
  };
  return require (rows.first.width == 3 && rows.first.type == CUDACONV_FLOAT32,
      "the array is not RGB of float32");
}
