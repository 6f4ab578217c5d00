/* SPDX-License-Identifier: MIT */

#include "tests/support/matrix.h"

#include <string.h>

#ifdef HAVE_CUDA
#include "tests/support/gpu.h"
#endif

#define POISON 0xff /* NaN in both kinds of float */

gsize
matrix_number_bytes (CudaconvType type)
{
  return type == CUDACONV_FLOAT64 || type == CUDACONV_INT64 ? sizeof (gdouble)
                                                            : sizeof (gfloat);
}

gint
matrix_row_length (const Matrix *matrix)
{
  return (gint) matrix->host.width *
      (matrix->host.type == CUDACONV_RGB_FLOAT32 ? 3 : 1);
}

Matrix *
matrix_new (CudaconvType type, gint width, gint height, Spacing spacing)
{
  Matrix *matrix = g_new0 (Matrix, 1);
  CudaconvMatrix *host = &matrix->host;
  const gsize gap = spacing.gap * matrix_number_bytes (type);

  *host = (CudaconvMatrix) {
    .data = NULL, .width = width, .height = height, .type = type
  };
  if (width > 0 && height > 0) {
    const gsize stride =
        matrix_row_length (matrix) * matrix_number_bytes (type) + gap;

    matrix->size = stride * height;
    matrix->memory = memset (g_malloc (matrix->size), POISON, matrix->size);
    host->data = matrix->memory + gap +
        (spacing.is_upside_down ? stride * (height - 1) : 0);
    host->stride = (gssize) stride * (spacing.is_upside_down ? -1 : 1);
  }
  matrix->view = *host;
  return matrix;
}

Matrix *
matrix_new_from (
    CudaconvType type, gint width, gint height, const gdouble *values)
{
  Matrix *matrix = matrix_new (type, width, height, (Spacing) { 0 });

  for (gint y = 0; y < height; y++) {
    for (gint i = 0; i < matrix_row_length (matrix); i++)
      matrix_set (matrix, i, y, *values++);
  }
  matrix->view.stride = 0;
  return matrix;
}

Matrix *
matrix_fill_noise (Matrix *matrix, GRand *rand, gdouble least, gdouble most)
{
  for (gint y = 0; y < (gint) matrix->host.height; y++) {
    for (gint i = 0; i < matrix_row_length (matrix); i++)
      matrix_set (matrix, i, y, g_rand_double_range (rand, least, most));
  }
  return matrix;
}

static gpointer
find_row (const Matrix *matrix, gint y)
{
  return (guint8 *) matrix->host.data + y * matrix->host.stride;
}

long double
matrix_get (const Matrix *matrix, gint i, gint y)
{
  if (matrix->host.type == CUDACONV_FLOAT64)
    return ((gdouble *) find_row (matrix, y))[i];
  if (matrix->host.type == CUDACONV_INT32)
    return ((gint32 *) find_row (matrix, y))[i];
  if (matrix->host.type == CUDACONV_INT64)
    return ((gint64 *) find_row (matrix, y))[i];
  return ((gfloat *) find_row (matrix, y))[i];
}

void
matrix_set (Matrix *matrix, gint i, gint y, gdouble value)
{
  if (matrix->host.type == CUDACONV_FLOAT64)
    ((gdouble *) find_row (matrix, y))[i] = value;
  else if (matrix->host.type == CUDACONV_INT32)
    ((gint32 *) find_row (matrix, y))[i] = (gint32) value;
  else if (matrix->host.type == CUDACONV_INT64)
    ((gint64 *) find_row (matrix, y))[i] = (gint64) value;
  else
    ((gfloat *) find_row (matrix, y))[i] = (gfloat) value;
}

gboolean
matrix_gaps_are_untouched (const Matrix *matrix)
{
  const gsize stride = ABS (matrix->host.stride);
  const gsize row =
      matrix_row_length (matrix) * matrix_number_bytes (matrix->host.type);

  for (gsize start = 0; start < matrix->size; start += stride) {
    for (gsize i = 0; i < stride - row; i++) {
      if (matrix->memory[start + i] != POISON)
        return FALSE;
    }
  }
  return TRUE;
}

#ifdef HAVE_CUDA

static ConvCudaDevice *
shared_gpu (void)
{
  static ConvCudaDevice *gpu;

  if (!gpu)
    gpu = gpu_open ();
  return gpu;
}

void
matrix_move_to_device (Matrix *matrix)
{
  if (!matrix->memory)
    return;
  matrix->device_memory =
      gpu_buffer_new (shared_gpu (), matrix->memory, matrix->size).data;
  g_assert_true (conv_cuda_device_wait (shared_gpu (), NULL));
  matrix->view.data =
      matrix->device_memory + ((guint8 *) matrix->host.data - matrix->memory);
  matrix->view.memory = CUDACONV_MEMORY_DEVICE;
}

void
matrix_read_back (Matrix *matrix)
{
  if (matrix->device_memory)
    gpu_read (
        shared_gpu (), matrix->device_memory, matrix->memory, matrix->size);
}

#else

void
matrix_move_to_device (Matrix *matrix)
{
  g_assert_not_reached ();
}

void
matrix_read_back (Matrix *matrix)
{
}

#endif

void
matrix_free (Matrix *matrix)
{
#ifdef HAVE_CUDA
  ConvCudaBuffer buffer = { matrix->device_memory, matrix->size };

  if (buffer.data)
    conv_cuda_buffer_clear (&buffer, shared_gpu ());
#endif
  g_free (matrix->memory);
  g_free (matrix);
}

CudaconvContext *
matrix_context_new (CudaconvBackend backend, gsize threads)
{
  CudaconvContextParams params = CUDACONV_CONTEXT_PARAMS_INIT;
  CudaconvContext *context = NULL;

  params.backend = backend;
  params.threads = threads;
  assert_ok (cudaconv_context_new (&params, &context));
  return context;
}
