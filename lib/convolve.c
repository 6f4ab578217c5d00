/* SPDX-License-Identifier: MIT */

/* Turns the caller's kernels and parameters into a filter for a backend. */

#include "lib/convolve.h"

#include <math.h>
#include <string.h>

#include "core/filter/settings.h"
#include "lib/arguments.h"

/* The public values are the element's. */
G_STATIC_ASSERT ((gint) CUDACONV_SHAPE_VALID == CONV_SHAPE_VALID &&
    (gint) CUDACONV_BORDER_WRAP == CONV_BORDER_WRAP);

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
  /* The caller keeps a kernel in device memory until the stream has read it. */
  gboolean lends_kernel;
  gint pair_sign; /* as in ConvMatrixFilter */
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
begin (Call *call, const CudaconvStack *in, const CudaconvConvParams *params,
    const CudaconvStack *out, GError **error)
{
  const CudaconvContext *context = call->context;

  call->params = (CudaconvConvParams) CUDACONV_CONV_PARAMS_INIT;
  call->type = in ? in->first.type : CUDACONV_FLOAT32;
  return conv_read_stack (context, "in", in, call->type, &call->in, error) &&
      conv_require (call->in.channels == 1, error,
          "in: RGB cannot be convolved; cudaconv_split_rgb gives its components") &&
      conv_read_stack (context, "out", out, call->type, &call->out, error) &&
      conv_require (call->out.planes == call->in.planes, error,
          "out has %d planes, but in has %d", call->out.planes,
          call->in.planes) &&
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
      .planes = 1,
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
    .planes = call->out.planes,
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
    .has_device_taps = filter->has_device_taps,
    .pair_sign = filter->pair_sign,
  };

  return backend->funcs->convolve (backend, &along, &in, &out, error);
}

static gboolean
can_read_kernel_in_place (const Call *call)
{
  const ConvMatrix *kernel = &call->kernels[0];

  return call->lends_kernel && kernel->is_on_device && call->params.correlate &&
      kernel->stride == conv_matrix_row_bytes (kernel) &&
      !conv_matrix_overlaps (kernel, &call->out, 1);
}

static gboolean
make_filter (const Call *call, ConvMatrixFilter *filter, GError **error)
{
  const CudaconvConvParams *params = &call->params;
  const ConvShape shape = (ConvShape) params->shape;
  const gboolean flip = !params->correlate;

  *filter = (ConvMatrixFilter) {
    .taps = call->kernels[0].data,
    .columns = call->columns,
    .rows = call->rows,
    .left = conv_shape_origin (shape, call->columns, params->anchor_x, flip),
    .top = conv_shape_origin (shape, call->rows, params->anchor_y, flip),
    .border = (ConvBorder) params->border,
    .is_separable = call->n_kernels == 2,
    .has_device_taps = can_read_kernel_in_place (call),
    .pair_sign = call->pair_sign,
  };
  return filter->has_device_taps || lay_taps (call, filter, error);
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

  if (number == CONV_NUMBER_INT32 || number == CONV_NUMBER_INT64)
    return TRUE;
  for (gsize i = 0; i < count; i++) {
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

static gboolean
check_pairs (const Call *call, GError **error)
{
  return conv_require (call->pair_sign == 0 ||
          (call->type == CUDACONV_FLOAT64 &&
              MIN (call->columns, call->rows) == 1 &&
              MAX (call->columns, call->rows) % 2 == 1),
      error,
      "a sum in pairs needs float64, and a row or a column of odd length");
}

static CudaconvStatus
run_dense (Call call, const CudaconvStack *in, const CudaconvMatrix *kernel,
    const CudaconvConvParams *params, const CudaconvStack *out)
{
  GError *error = NULL;

  if (begin (&call, in, params, out, &error) &&
      add_kernel (&call, "kernel", kernel, &error)) {
    call.columns = call.kernels[0].width;
    call.rows = call.kernels[0].height;
    call.may_swap = call.in.planes == 1 && call.pair_sign == 0;
    if (check_params (&call, &error) && check_pairs (&call, &error))
      run (&call, &error);
  }
  return conv_status_take (error);
}

CudaconvStatus
cudaconv_conv2 (CudaconvContext *context, const CudaconvMatrix *in,
    const CudaconvMatrix *kernel, const CudaconvConvParams *params,
    const CudaconvMatrix *out)
{
  return run_dense ((Call) { .context = context }, CONV_ONE_PLANE (in), kernel,
      params, CONV_ONE_PLANE (out));
}

CudaconvStatus
cudaconv_conv2_stack (CudaconvContext *context, const CudaconvStack *in,
    const CudaconvMatrix *kernel, const CudaconvConvParams *params,
    const CudaconvStack *out)
{
  return run_dense ((Call) { .context = context, .lends_kernel = TRUE }, in,
      kernel, params, out);
}

CudaconvStatus
conv_conv2_in_pairs (CudaconvContext *context, const CudaconvStack *in,
    const CudaconvMatrix *kernel, int sign, const CudaconvConvParams *params,
    const CudaconvStack *out)
{
  return run_dense ((Call) { .context = context, .pair_sign = sign }, in,
      kernel, params, out);
}

CudaconvStatus
cudaconv_conv2_separable (CudaconvContext *context, const CudaconvMatrix *in,
    const CudaconvMatrix *row, const CudaconvMatrix *column,
    const CudaconvConvParams *params, const CudaconvMatrix *out)
{
  return cudaconv_conv2_separable_stack (
      context, CONV_ONE_PLANE (in), row, column, params, CONV_ONE_PLANE (out));
}

CudaconvStatus
cudaconv_conv2_separable_stack (CudaconvContext *context,
    const CudaconvStack *in, const CudaconvMatrix *row,
    const CudaconvMatrix *column, const CudaconvConvParams *params,
    const CudaconvStack *out)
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
