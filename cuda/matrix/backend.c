/* SPDX-License-Identifier: MIT */

/* Brings plain matrices to the kernels and back. */

#include "cuda/backend.h"
#include "core/base/error.h"
#include "cuda/matrix/launch.h"
#include "cuda/runtime/transfer.h"

typedef struct {
  ConvMatrixBackend parent;
  ConvCudaDevice device;
  ConvMatrixKernels kernels;
  ConvCudaBuffer in, outs[CONV_MAX_MATRIX_OUTPUTS]; /* staging buffers */
} CudaMatrices;

/* One call: a convolution if it has a filter, or else the map. Either way the
 * map holds the caller's matrices. */
typedef struct {
  const ConvMatrixFilter *filter;
  ConvMatrixMap map;
} Job;

typedef struct {
  guint type; /* 0 for memory that the driver does not know */
  guint is_managed;
  CUdeviceptr on_device; /* for the current context */
} Whereabouts;

static gboolean
locate (const ConvCudaDevice *device, guintptr address, Whereabouts *where,
    GError **error)
{
  CUpointer_attribute attributes[] = { CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
    CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_DEVICE_POINTER };
  gpointer results[] = { &where->type, &where->is_managed, &where->on_device };

  return CONV_CUDA_CALL (device->driver, error, cuPointerGetAttributes,
      G_N_ELEMENTS (attributes), attributes, results, address);
}

/* A kernel that touches a wrong address spoils the context for all its users.
 */
static gboolean
check_byte (const ConvCudaDevice *device, const ConvMatrix *matrix,
    guintptr address, const gchar *which, GError **error)
{
  Whereabouts where = { 0 };

  if (!locate (device, address, &where, error))
    return FALSE;
  if (matrix->is_on_device && (where.type == 0 || where.on_device == 0)) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "its %s byte is not in device memory that this context reaches", which);
    return FALSE;
  }
  if (!matrix->is_on_device && where.type == CU_MEMORYTYPE_DEVICE &&
      !where.is_managed) {
    g_set_error_literal (error, CONV_ERROR, CONV_ERROR_INVALID,
        "it lies in device memory, but is marked as host memory");
    return FALSE;
  }
  return TRUE;
}

static gboolean
check (ConvMatrixBackend *backend, const ConvMatrix *matrix, GError **error)
{
  const ConvCudaDevice *device = &((CudaMatrices *) backend)->device;
  const ConvExtent extent = conv_matrix_extent (matrix);

  if (!conv_cuda_device_enter (device, error))
    return FALSE;

  const gboolean ok =
      check_byte (device, matrix, extent.first, "first", error) &&
      (!matrix->is_on_device ||
          check_byte (device, matrix, extent.last, "last", error));

  conv_cuda_device_leave (device);
  return ok;
}

static ConvFrame
as_frame (const ConvMatrix *matrix, gint plane)
{
  return (ConvFrame) {
    matrix->is_on_device ? CONV_MEMORY_DEVICE : CONV_MEMORY_HOST,
    { matrix->data + plane * matrix->plane_stride },
    { matrix->stride },
  };
}

/* Does nothing if they are the same. */
static gboolean
queue_copy (const ConvCudaDevice *device, const ConvMatrix *from,
    const ConvMatrix *to, GError **error)
{
  const ConvRect bytes = { 0, 0, (gint) conv_matrix_row_bytes (from),
    from->height };

  for (gint z = 0; from->data != to->data && z < from->planes; z++) {
    const ConvCopy copy = { NULL, as_frame (from, z), as_frame (to, z) };

    if (!conv_cuda_plane_copy (device, &copy, 0, bytes, device->stream, error))
      return FALSE;
  }
  return TRUE;
}

/* It waits after a failure too, since copies may still use host memory. */
static gboolean
wait_and_leave (const ConvCudaDevice *device, gboolean ok, GError **error)
{
  const gboolean is_done = conv_cuda_device_wait (device, ok ? error : NULL);

  conv_cuda_device_leave (device);
  return ok && is_done;
}

static gboolean
fetch (ConvMatrixBackend *backend, const ConvMatrix *from, const ConvMatrix *to,
    GError **error)
{
  const ConvCudaDevice *device = &((CudaMatrices *) backend)->device;

  if (!from->is_on_device) {
    conv_matrix_copy (from, to);
    return TRUE;
  }
  return conv_cuda_device_enter (device, error) &&
      wait_and_leave (device, queue_copy (device, from, to, error), error);
}

/* Replaces the matrices that the kernels cannot use where they are. */
static gboolean
stage_matrices (CudaMatrices *self, ConvMatrixMap *map, GError **error)
{
  const ConvCudaDevice *device = &self->device;

  for (gint i = 0; i < CONV_MAX_MATRIX_OUTPUTS; i++) {
    ConvMatrix *out = &map->outs[i];

    if (out->data && !out->is_on_device &&
        !conv_cuda_matrix_reserve (device, &self->outs[i], out, error))
      return FALSE;
  }
  return (map->in.is_on_device &&
             !conv_matrix_overlaps (
                 &map->in, map->outs, CONV_MAX_MATRIX_OUTPUTS)) ||
      conv_cuda_matrix_reserve (device, &self->in, &map->in, error);
}

static gboolean
queue_job (CudaMatrices *self, const Job *job, GError **error)
{
  const ConvCudaDevice *device = &self->device;
  ConvMatrixMap used = job->map;
  gboolean ok = stage_matrices (self, &used, error) &&
      queue_copy (device, &job->map.in, &used.in, error) &&
      (job->filter ? conv_matrix_kernels_convolve (&self->kernels, *job->filter,
                         &used.in, used.outs, error)
                   : conv_matrix_kernels_map (&self->kernels, used, error));

  for (gint i = 0; ok && i < CONV_MAX_MATRIX_OUTPUTS; i++)
    ok = queue_copy (device, &used.outs[i], &job->map.outs[i], error);
  return ok;
}

static gboolean
uses_host_memory (const ConvMatrixMap *map)
{
  gboolean uses = !map->in.is_on_device;

  for (gint i = 0; i < CONV_MAX_MATRIX_OUTPUTS; i++)
    uses |= map->outs[i].data && !map->outs[i].is_on_device;
  return uses;
}

static gboolean
run (CudaMatrices *self, const Job *job, GError **error)
{
  const ConvCudaDevice *device = &self->device;

  if (!conv_cuda_device_enter (device, error))
    return FALSE;

  const gboolean ok = queue_job (self, job, error);

  if (device->stream == device->own_stream || uses_host_memory (&job->map))
    return wait_and_leave (device, ok, error);
  conv_cuda_device_leave (device);
  return ok;
}

static gboolean
convolve (ConvMatrixBackend *backend, const ConvMatrixFilter *filter,
    const ConvMatrix *in, const ConvMatrix *out, GError **error)
{
  const Job job = { filter, { .in = *in, .outs = { *out } } };

  return run ((CudaMatrices *) backend, &job, error);
}

static gboolean
map_colors (
    ConvMatrixBackend *backend, const ConvMatrixMap *map, GError **error)
{
  const Job job = { NULL, *map };

  return run ((CudaMatrices *) backend, &job, error);
}

static gboolean
set_stream (ConvMatrixBackend *backend, gpointer stream, GError **error)
{
  return conv_cuda_device_set_stream (
      &((CudaMatrices *) backend)->device, stream, error);
}

/* It waits for the whole context: the caller's stream may be gone by now. */
static void
release_resources (CudaMatrices *self)
{
  const ConvCudaDevice *device = &self->device;
  const gboolean entered = conv_cuda_device_enter (device, NULL);

  if (entered && device->stream != device->own_stream)
    device->driver->cuCtxSynchronize ();
  for (gint i = 0; i < CONV_MAX_MATRIX_OUTPUTS; i++)
    conv_cuda_buffer_clear (&self->outs[i], device);
  conv_cuda_buffer_clear (&self->in, device);
  conv_matrix_kernels_clear (&self->kernels);
  if (entered)
    conv_cuda_device_leave (device);
}

static void
free_backend (ConvMatrixBackend *backend)
{
  CudaMatrices *self = (CudaMatrices *) backend;

  /* What a child has inherited stays its parent's. */
  if (conv_cuda_driver_check_process (NULL)) {
    if (self->kernels.device)
      release_resources (self);
    conv_cuda_device_close (&self->device);
  }
  g_free (self);
}

static gboolean
load_kernels (CudaMatrices *self, GError **error)
{
  if (!conv_cuda_device_enter (&self->device, error))
    return FALSE;

  const gboolean ok =
      conv_matrix_kernels_init (&self->kernels, &self->device, error);

  conv_cuda_device_leave (&self->device);
  return ok;
}

ConvMatrixBackend *
conv_cuda_matrix_backend_new (ConvCudaContext *context, GError **error)
{
  static const ConvMatrixFuncs funcs = { check, fetch, convolve, map_colors,
    set_stream, free_backend };
  CudaMatrices *self = g_new0 (CudaMatrices, 1);

  self->parent.funcs = &funcs;
  if (conv_cuda_device_open (&self->device, context, error) &&
      load_kernels (self, error))
    return &self->parent;
  free_backend (&self->parent);
  return NULL;
}
