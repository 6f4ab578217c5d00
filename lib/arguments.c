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

static const struct {
  const gchar *name;
  ConvNumber number;
  gint channels;
} types[] = {
  [CUDACONV_FLOAT32] = { "CUDACONV_FLOAT32", CONV_NUMBER_FLOAT32, 1 },
  [CUDACONV_FLOAT64] = { "CUDACONV_FLOAT64", CONV_NUMBER_FLOAT64, 1 },
  [CUDACONV_INT32] = { "CUDACONV_INT32", CONV_NUMBER_INT32, 1 },
  [CUDACONV_RGB_FLOAT32] = { "CUDACONV_RGB_FLOAT32", CONV_NUMBER_FLOAT32, 3 },
  [CUDACONV_INT64] = { "CUDACONV_INT64", CONV_NUMBER_INT64, 1 },
};

static gboolean
check_type (CudaconvType type, CudaconvType wanted, GError **error)
{
  return conv_check_range ("type", type, 0, CUDACONV_INT64, error) &&
      conv_require (type == wanted, error, "type is %s, but must be %s",
          types[type].name, types[wanted].name);
}

static gboolean
check_fields (const CudaconvStack *stack, CudaconvType type, GError **error)
{
  const CudaconvMatrix *given = &stack->first;
  const gdouble width = (gdouble) given->width;
  const gdouble height = (gdouble) given->height;
  const gdouble planes = (gdouble) stack->planes;

  return check_type (given->type, type, error) &&
      conv_check_range (
          "memory", given->memory, 0, CUDACONV_MEMORY_DEVICE, error) &&
      conv_check_range ("width", width, 0, MAX_SIDE, error) &&
      conv_check_range ("height", height, 0, MAX_SIDE, error) &&
      conv_check_range ("planes", planes, 0, MAX_SIDE, error) &&
      conv_require (width * height * planes <= MAX_ELEMENTS, error,
          "%zux%zux%zu is more than 2^36 elements", given->width, given->height,
          stack->planes);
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

/* Whether no two planes share a byte, in one of the two usual ways. */
static gboolean
keeps_planes_apart (const ConvMatrix *matrix)
{
  const gint64 row = conv_matrix_row_bytes (matrix);
  const gint64 down = ABS (matrix->stride);
  const gint64 back = ABS (matrix->plane_stride);

  return back >= (matrix->height - 1) * down + row ||
      (back >= row && down >= (matrix->planes - 1) * back + row);
}

/* Sets the stride from plane to plane. */
static gboolean
read_planes (gint64 given, ConvMatrix *matrix, GError **error)
{
  const gint bytes = conv_number_bytes (matrix->number);
  const gint64 most = MAX_SPAN / matrix->planes;
  const gint64 stride = given != 0 && matrix->planes > 1
      ? given
      : ABS (matrix->stride) * matrix->height;

  matrix->plane_stride = stride;
  return conv_require (stride >= -most && stride <= most, error,
             "planes that are %" G_GINT64_FORMAT " bytes apart fit no memory",
             stride) &&
      conv_require (stride % bytes == 0 && keeps_planes_apart (matrix), error,
          "the stack's stride is %" G_GINT64_FORMAT
          ", but counts bytes: it must be a multiple of %d, and keep the planes apart",
          stride, bytes);
}

static ConvMatrix
describe (const CudaconvStack *stack)
{
  const CudaconvMatrix *given = &stack->first;
  ConvMatrix matrix = {
    .data = given->data,
    .stride = given->stride,
    .width = (gint) given->width,
    .height = (gint) given->height,
    .planes = (gint) stack->planes,
    .number = types[given->type].number,
    .channels = types[given->type].channels,
    .is_on_device = given->memory == CUDACONV_MEMORY_DEVICE,
  };

  if (matrix.stride == 0 || matrix.height == 1)
    matrix.stride = conv_matrix_row_bytes (&matrix);
  return matrix;
}

static gboolean
read_fields (ConvMatrixBackend *backend, const CudaconvStack *given,
    CudaconvType type, ConvMatrix *matrix, GError **error)
{
  if (!check_fields (given, type, error))
    return FALSE;
  *matrix = describe (given);
  if (matrix->width > 0 && matrix->height > 0 && matrix->planes > 0)
    return check_rows (matrix, error) &&
        read_planes (given->stride, matrix, error) &&
        backend->funcs->check (backend, matrix, error);
  matrix->data = NULL;
  return TRUE;
}

gboolean
conv_read_stack (const CudaconvContext *context, const gchar *name,
    const CudaconvStack *given, CudaconvType type, ConvMatrix *matrix,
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
conv_read_matrix (const CudaconvContext *context, const gchar *name,
    const CudaconvMatrix *given, CudaconvType type, ConvMatrix *matrix,
    GError **error)
{
  return conv_read_stack (
      context, name, CONV_ONE_PLANE (given), type, matrix, error);
}

gboolean
conv_check_size (const gchar *name, const ConvMatrix *matrix, gsize width,
    gsize height, GError **error)
{
  const gboolean matches = matrix->data
      ? (gsize) matrix->width == width && (gsize) matrix->height == height
      : width == 0 || height == 0 || matrix->planes == 0;

  return conv_require (matches, error,
      "%s is %d wide and %d high, but must be %zu wide and %zu high", name,
      matrix->width, matrix->height, width, height);
}
