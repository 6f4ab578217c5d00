/* SPDX-License-Identifier: MIT */

#include "core/filter/settings.h"
#include "lib/arguments.h"

/* Past this a tap is under 1e-17 of the peak, and soon a subnormal float, which
 * is slow on many CPUs. */
#define MOST_SIGMAS 9

static gboolean
check (const CudaconvStack *in, const CudaconvGaussianParams *params,
    GError **error)
{
  return conv_check_given ("in", in, error) &&
      conv_require (
          in->first.type != CUDACONV_INT32 && in->first.type != CUDACONV_INT64,
          error,
          "in: a Gaussian's taps are no integers, so type cannot be CUDACONV_INT32 or CUDACONV_INT64") &&
      conv_check_range ("sigma", params->sigma, 0, CONV_MAX_SIGMA, error) &&
      conv_check_range (
          "sigma_y", params->sigma_y, -INFINITY, CONV_MAX_SIGMA, error) &&
      conv_check_range ("radius", params->radius, -1, CONV_MAX_RADIUS, error);
}

/* On an axis of one element, all taps meet that element or a zero. */
static gdouble
sum_over_one_element (const ConvTaps *taps, CudaconvBorder border)
{
  return border == CUDACONV_BORDER_ZERO ? taps->weights[taps->columns / 2] : 1;
}

/* The caller frees the result's data with g_free. */
static CudaconvMatrix
make_vector (const ConvTaps *taps, gdouble scale, CudaconvType type)
{
  const gsize count = taps->columns;
  gpointer data = g_malloc_n (count, sizeof (gdouble));

  for (gsize i = 0; i < count; i++) {
    if (type == CUDACONV_FLOAT64)
      ((gdouble *) data)[i] = taps->weights[i] * scale;
    else
      ((gfloat *) data)[i] = (gfloat) (taps->weights[i] * scale);
  }
  return (CudaconvMatrix) {
    .data = data, .width = count, .height = 1, .type = type
  };
}

/* A signal, in a row or in a column, needs one pass. */
static CudaconvStatus
blur (CudaconvContext *context, const CudaconvStack *in, const ConvTaps *across,
    const ConvTaps *down, CudaconvBorder border, const CudaconvStack *out)
{
  const CudaconvType type = in->first.type;
  const gboolean is_row = in->first.height == 1;
  const gboolean is_column = in->first.width == 1 && !is_row;
  const CudaconvMatrix row = make_vector (
      across, is_row ? sum_over_one_element (down, border) : 1, type);
  const CudaconvMatrix column = make_vector (
      down, is_column ? sum_over_one_element (across, border) : 1, type);
  CudaconvConvParams same = CUDACONV_CONV_PARAMS_INIT;

  same.shape = CUDACONV_SHAPE_SAME;
  same.border = border;

  const CudaconvStatus status = cudaconv_conv2_separable_stack (context, in,
      is_column ? NULL : &row, is_row ? NULL : &column, &same, out);

  g_free (row.data);
  g_free (column.data);
  return status;
}

CudaconvStatus
cudaconv_gaussian_stack (CudaconvContext *context, const CudaconvStack *in,
    const CudaconvGaussianParams *params, const CudaconvStack *out)
{
  CudaconvGaussianParams wanted = CUDACONV_GAUSSIAN_PARAMS_INIT;
  GError *error = NULL;

  if (!conv_read_params (&wanted, params, &error) ||
      !check (in, &wanted, &error))
    return conv_status_take (error);

  const gdouble sigma_y = wanted.sigma_y < 0 ? wanted.sigma : wanted.sigma_y;
  g_autoptr (ConvTaps) across =
      conv_taps_new_gaussian_within (wanted.sigma, wanted.radius, MOST_SIGMAS);
  g_autoptr (ConvTaps) down =
      conv_taps_new_gaussian_within (sigma_y, wanted.radius, MOST_SIGMAS);

  return blur (context, in, across, down, wanted.border, out);
}

CudaconvStatus
cudaconv_gaussian (CudaconvContext *context, const CudaconvMatrix *in,
    const CudaconvGaussianParams *params, const CudaconvMatrix *out)
{
  return cudaconv_gaussian_stack (
      context, CONV_ONE_PLANE (in), params, CONV_ONE_PLANE (out));
}
