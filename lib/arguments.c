/* SPDX-License-Identifier: MIT */

#include "lib/arguments.h"

#include <string.h>

/* With these, a row's bytes and the number of tiles fit an int. */
#define MAX_SIDE ((gsize) 1 << 27)
#define MAX_ELEMENTS ((guint64) 1 << 36)

/* More than an address space holds, and safe to add to. */
#define MAX_SPAN ((gint64) 1 << 56)

/* A field that went into padding would not change `size`. */
#define ASSERT_NO_PADDING_AFTER(Type, last) \
  G_STATIC_ASSERT ( \
      offsetof (Type, last) + G_SIZEOF_MEMBER (Type, last) == sizeof (Type))

ASSERT_NO_PADDING_AFTER (CudaconvContextParams, threads);
ASSERT_NO_PADDING_AFTER (CudaconvConvParams, reserved);
ASSERT_NO_PADDING_AFTER (CudaconvGaussianParams, border);
ASSERT_NO_PADDING_AFTER (CudaconvOpponencyParams, hi);

gboolean
conv_check_range (const gchar *name, gdouble value, gdouble least, gdouble most,
    GError **error)
{
  return conv_require (value >= least && value <= most, error,
      "%s is %.10g, but must be from %.10g to %.10g", name, value, least, most);
}

/* When a release adds fields to a struct, this must also accept its earlier
 * sizes. */
gboolean
conv_read_params (gpointer defaults, gconstpointer params, GError **error)
{
  const gsize known = *(const gsize *) defaults;
  const gsize size = params ? *(const gsize *) params : 0;

  if (!params)
    return TRUE;
  if (!conv_require (size == known, error,
          "params.size is %zu, where this library has %zu: start from the struct's _INIT macro, in a header no newer than the library",
          size, known))
    return FALSE;
  memcpy (defaults, params, size);
  return TRUE;
}

static gboolean
check_type (CudaconvType type, CudaconvType wanted, GError **error)
{
  static const gchar *const names[] = { "CUDACONV_FLOAT32", "CUDACONV_FLOAT64",
    "CUDACONV_INT32", "CUDACONV_RGB_FLOAT32" };

  return conv_check_range ("type", type, 0, CUDACONV_RGB_FLOAT32, error) &&
      conv_require (type == wanted, error, "type is %s, but must be %s",
          names[type], names[wanted]);
}

static gboolean
check_fields (const CudaconvMatrix *given, CudaconvType type, GError **error)
{
  return check_type (given->type, type, error) &&
      conv_check_range (
          "memory", given->memory, 0, CUDACONV_MEMORY_DEVICE, error) &&
      conv_check_range ("width", (gdouble) given->width, 0, MAX_SIDE, error) &&
      conv_check_range (
          "height", (gdouble) given->height, 0, MAX_SIDE, error) &&
      conv_require ((guint64) given->width * given->height <= MAX_ELEMENTS,
          error, "%zux%zu is more than 2^36 elements", given->width,
          given->height);
}

static gboolean
check_rows (const ConvMatrix *matrix, GError **error)
{
  const gint bytes = conv_number_bytes (matrix->number);
  const gint64 row = conv_matrix_row_bytes (matrix);
  const gint64 stride = matrix->stride;
  const gint64 most = MAX_SPAN / matrix->height;

  return conv_check_given ("data", matrix->data, error) &&
      conv_require ((guintptr) matrix->data % bytes == 0, error,
          "data is not aligned to %d bytes", bytes) &&
      conv_require (stride >= -most && stride <= most, error,
          "a stride of %" G_GINT64_FORMAT " bytes fits no memory", stride) &&
      conv_require (ABS (stride) >= row && stride % bytes == 0, error,
          "stride is %" G_GINT64_FORMAT
          ", but counts bytes: it must be a multiple of %d, and hold a row of %" G_GINT64_FORMAT,
          stride, bytes, row);
}

static ConvMatrix
describe (const CudaconvMatrix *given)
{
  const gboolean is_rgb = given->type == CUDACONV_RGB_FLOAT32;
  ConvMatrix matrix = {
    .data = given->data,
    .stride = given->stride,
    .width = (gint) given->width,
    .height = (gint) given->height,
    .number = is_rgb ? CONV_NUMBER_FLOAT32 : (ConvNumber) given->type,
    .channels = is_rgb ? 3 : 1,
    .is_on_device = given->memory == CUDACONV_MEMORY_DEVICE,
  };

  if (matrix.stride == 0 || matrix.height == 1)
    matrix.stride = conv_matrix_row_bytes (&matrix);
  return matrix;
}

static gboolean
read_fields (ConvMatrixBackend *backend, const CudaconvMatrix *given,
    CudaconvType type, ConvMatrix *matrix, GError **error)
{
  if (!check_fields (given, type, error))
    return FALSE;
  *matrix = describe (given);
  if (matrix->width > 0 && matrix->height > 0)
    return check_rows (matrix, error) &&
        backend->funcs->check (backend, matrix, error);
  matrix->data = NULL;
  return TRUE;
}

gboolean
conv_read_matrix (const CudaconvContext *context, const gchar *name,
    const CudaconvMatrix *given, CudaconvType type, ConvMatrix *matrix,
    GError **error)
{
  if (!conv_check_given ("context", context, error) ||
      !conv_check_given (name, given, error))
    return FALSE;
  if (read_fields (context->backend, given, type, matrix, error))
    return TRUE;
  g_prefix_error (error, "%s: ", name);
  return FALSE;
}

gboolean
conv_check_size (const gchar *name, const ConvMatrix *matrix, gsize width,
    gsize height, GError **error)
{
  const gboolean matches = matrix->data
      ? (gsize) matrix->width == width && (gsize) matrix->height == height
      : width == 0 || height == 0;

  return conv_require (matches, error,
      "%s is %d wide and %d high, but must be %zu wide and %zu high", name,
      matrix->width, matrix->height, width, height);
}
