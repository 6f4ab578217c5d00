/* SPDX-License-Identifier: MIT */

/* Turns the caller's kernels and parameters into a filter for a backend. */

#include <math.h>
#include <string.h>

#include "core/filter/settings.h"
#include "lib/arguments.h"

/* The public values are the element's. */
G_STATIC_ASSERT ((gint) CUDACONV_SHAPE_VALID == CONV_SHAPE_VALID &&
    (gint) CUDACONV_BORDER_WRAP == CONV_BORDER_WRAP &&
    (gint) CUDACONV_INT32 == CONV_NUMBER_INT32);

typedef struct {
  CudaconvContext *context;
  CudaconvConvParams params;
  CudaconvType type;
  ConvMatrix in, out;
  /* The kernel, or its row and its column. */
  ConvMatrix kernels[2];
  gint n_kernels;
  gint columns, rows;
  /* The kernel is one matrix, so it can change places with the input. */
  gboolean may_swap;
} Call;

size_t
cudaconv_output_length (size_t input, size_t kernel, CudaconvShape shape)
{
  const gsize overhang = MAX (kernel, 1) - 1;

  if (shape == CUDACONV_SHAPE_FULL)
    return input > 0 ? input + overhang : kernel;
  if (shape == CUDACONV_SHAPE_VALID)
    return input > overhang ? input - overhang : 0;
  return input;
}

static gboolean
begin (Call *call, const CudaconvMatrix *in, const CudaconvConvParams *params,
    const CudaconvMatrix *out, GError **error)
{
  const CudaconvContext *context = call->context;

  call->params = (CudaconvConvParams) CUDACONV_CONV_PARAMS_INIT;
  call->type = in ? in->type : CUDACONV_FLOAT32;
  return conv_read_matrix (context, "in", in, call->type, &call->in, error) &&
      conv_require (call->in.channels == 1, error,
          "in: RGB cannot be convolved; cudaconv_split_rgb gives its components") &&
      conv_read_matrix (context, "out", out, call->type, &call->out, error) &&
      conv_read_params (&call->params, params, error);
}

static gboolean
add_kernel (
    Call *call, const gchar *name, const CudaconvMatrix *given, GError **error)
{
  return conv_read_matrix (call->context, name, given, call->type,
      &call->kernels[call->n_kernels++], error);
}

static gboolean
add_vector (Call *call, const gchar *name, const CudaconvMatrix *given,
    gint *length, GError **error)
{
  const ConvMatrix *vector = &call->kernels[call->n_kernels];

  *length = 1;
  if (!given)
    return TRUE;
  if (!add_kernel (call, name, given, error) ||
      !conv_require (vector->width <= 1 || vector->height <= 1, error,
          "%s is %dx%d, but must be one row or one column", name, vector->width,
          vector->height))
    return FALSE;
  *length = vector->width * vector->height;
  return TRUE;
}

static gboolean
check_params (const Call *call, GError **error)
{
  const CudaconvConvParams *params = &call->params;

  return conv_check_range (
             "shape", params->shape, 0, CUDACONV_SHAPE_VALID, error) &&
      conv_check_range (
          "border", params->border, 0, CUDACONV_BORDER_WRAP, error) &&
      conv_check_range (
          "anchor_x", params->anchor_x, -1, call->columns - 1, error) &&
      conv_check_range (
          "anchor_y", params->anchor_y, -1, call->rows - 1, error) &&
      conv_check_range ("reserved", params->reserved, 0, 0, error) &&
      conv_check_size ("out", &call->out,
          cudaconv_output_length (call->in.width, call->columns, params->shape),
          cudaconv_output_length (call->in.height, call->rows, params->shape),
          error);
}

static void
reverse (guint8 *numbers, gsize size, gsize bytes)
{
  guint8 held[sizeof (gdouble)];

  for (guint8 *last = numbers + size - bytes; numbers < last;
      numbers += bytes, last -= bytes) {
    memcpy (held, numbers, bytes);
    memcpy (numbers, last, bytes);
    memcpy (last, held, bytes);
  }
}

/* Packs the kernels one after the other, as they lie on the input. */
static gboolean
lay_taps (const Call *call, ConvMatrixFilter *filter, GError **error)
{
  ConvMatrixBackend *backend = call->context->backend;
  const gsize bytes = conv_number_bytes (call->in.number);
  guint8 *taps = conv_scratch_reserve (&call->context->taps,
      conv_matrix_filter_count_taps (filter) * bytes, error);

  filter->taps = taps;
  for (gint i = 0; taps && i < call->n_kernels; i++) {
    const ConvMatrix *kernel = &call->kernels[i];
    const ConvMatrix packed = {
      .data = taps,
      .stride = conv_matrix_row_bytes (kernel),
      .width = kernel->width,
      .height = kernel->height,
      .number = kernel->number,
      .channels = 1,
    };
    const gsize size = packed.stride * packed.height;

    if (!backend->funcs->fetch (backend, kernel, &packed, error))
      return FALSE;
    if (!call->params.correlate)
      reverse (taps, size, bytes);
    taps += size;
  }
  return taps != NULL;
}

/* An empty input or kernel gives zeros. The backend writes them, since the
 * output may be on the device. */
static gboolean
write_zeros (const Call *call, GError **error)
{
  ConvMatrixBackend *backend = call->context->backend;
  _Alignas (gdouble) guint8 zero[sizeof (gdouble)] = { 0 };
  const ConvMatrix in = {
    .data = zero,
    .stride = sizeof zero,
    .width = 1,
    .height = 1,
    .number = call->in.number,
    .channels = 1,
  };
  const ConvMatrixFilter filter = { .taps = zero, .columns = 1, .rows = 1 };

  return backend->funcs->convolve (backend, &filter, &in, &call->out, error);
}

static gboolean
is_packed_column (const ConvMatrix *matrix)
{
  return matrix->width == 1 && matrix->stride == conv_matrix_row_bytes (matrix);
}

static ConvMatrix
as_row (ConvMatrix column)
{
  column.width = column.height;
  column.height = 1;
  column.stride = conv_matrix_row_bytes (&column);
  return column;
}

/* The backends work along rows, and a signal often comes as a column. */
static gboolean
convolve (const Call *call, const ConvMatrixFilter *filter, GError **error)
{
  ConvMatrixBackend *backend = call->context->backend;

  if (filter->columns > 1 || filter->is_separable ||
      !is_packed_column (&call->in) || !is_packed_column (&call->out))
    return backend->funcs->convolve (
        backend, filter, &call->in, &call->out, error);

  const ConvMatrix in = as_row (call->in);
  const ConvMatrix out = as_row (call->out);
  const ConvMatrixFilter along = {
    .taps = filter->taps,
    .columns = filter->rows,
    .rows = 1,
    .left = filter->top,
    .top = 0,
    .border = filter->border,
  };

  return backend->funcs->convolve (backend, &along, &in, &out, error);
}

static gboolean
make_filter (const Call *call, ConvMatrixFilter *filter, GError **error)
{
  const CudaconvConvParams *params = &call->params;
  const ConvShape shape = (ConvShape) params->shape;
  const gboolean flip = !params->correlate;

  *filter = (ConvMatrixFilter) {
    .taps = NULL,
    .columns = call->columns,
    .rows = call->rows,
    .left = conv_shape_origin (shape, call->columns, params->anchor_x, flip),
    .top = conv_shape_origin (shape, call->rows, params->anchor_y, flip),
    .border = (ConvBorder) params->border,
    .is_separable = call->n_kernels == 2,
  };
  return lay_taps (call, filter, error);
}

static gdouble
count_elements (const ConvMatrix *matrix)
{
  return (gdouble) matrix->width * matrix->height;
}

/* A full convolution with a zero border commutes, and its cost grows with the
 * kernel, so the smaller matrix should be the kernel. But an input on the
 * device does not replace a kernel on the host, since fetching it would wait
 * for the stream. */
static gboolean
gains_by_swapping (const Call *call)
{
  const ConvMatrix *kernel = &call->kernels[0];

  return call->may_swap && call->params.shape == CUDACONV_SHAPE_FULL &&
      call->params.border == CUDACONV_BORDER_ZERO && !call->params.correlate &&
      count_elements (kernel) > count_elements (&call->in) &&
      (kernel->is_on_device || !call->in.is_on_device);
}

static Call
swap_operands (Call call)
{
  const ConvMatrix in = call.in;

  call.in = call.kernels[0];
  call.kernels[0] = in;
  call.columns = in.width;
  call.rows = in.height;
  return call;
}

static gboolean
has_finite_taps (const ConvMatrixFilter *filter, ConvNumber number)
{
  const gsize count = conv_matrix_filter_count_taps (filter);
  gconstpointer taps = filter->taps;

  for (gsize i = 0; i < count && number != CONV_NUMBER_INT32; i++) {
    if (!isfinite (number == CONV_NUMBER_FLOAT32 ? ((const gfloat *) taps)[i]
                                                 : ((const gdouble *) taps)[i]))
      return FALSE;
  }
  return TRUE;
}

static gboolean
run (const Call *call, GError **error)
{
  ConvMatrixFilter filter;

  if (!call->out.data)
    return TRUE;
  if (!call->in.data || call->columns == 0 || call->rows == 0)
    return write_zeros (call, error);
  if (gains_by_swapping (call)) {
    const Call swapped = swap_operands (*call);

    if (!make_filter (&swapped, &filter, error))
      return FALSE;
    /* As a tap, a NaN would multiply the border's zeros and spread to every
     * output. */
    if (has_finite_taps (&filter, call->in.number))
      return convolve (&swapped, &filter, error);
  }
  return make_filter (call, &filter, error) && convolve (call, &filter, error);
}

CudaconvStatus
cudaconv_conv2 (CudaconvContext *context, const CudaconvMatrix *in,
    const CudaconvMatrix *kernel, const CudaconvConvParams *params,
    const CudaconvMatrix *out)
{
  Call call = { .context = context };
  GError *error = NULL;

  if (begin (&call, in, params, out, &error) &&
      add_kernel (&call, "kernel", kernel, &error)) {
    call.columns = call.kernels[0].width;
    call.rows = call.kernels[0].height;
    call.may_swap = TRUE;
    if (check_params (&call, &error))
      run (&call, &error);
  }
  return conv_status_take (error);
}

CudaconvStatus
cudaconv_conv2_separable (CudaconvContext *context, const CudaconvMatrix *in,
    const CudaconvMatrix *row, const CudaconvMatrix *column,
    const CudaconvConvParams *params, const CudaconvMatrix *out)
{
  Call call = { .context = context };
  GError *error = NULL;

  if (begin (&call, in, params, out, &error) &&
      conv_require (row || column, &error, "row and column are both NULL") &&
      add_vector (&call, "row", row, &call.columns, &error) &&
      add_vector (&call, "column", column, &call.rows, &error) &&
      check_params (&call, &error))
    run (&call, &error);
  return conv_status_take (error);
}
