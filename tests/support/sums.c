/* SPDX-License-Identifier: MIT */

#include "tests/support/sums.h"

#include <math.h>

#include "tests/support/exact.h"
#include "tests/support/suite.h"

static Sums *
sums_new (gint width, gint height, gint row_step)
{
  const gsize count = (gsize) MAX (width, 0) * MAX (height, 0);
  Sums *sums = g_malloc0 (sizeof (Sums) + sizeof (long double) * count);

  sums->width = width;
  sums->height = height;
  sums->row_step = row_step;
  return sums;
}

static long double *
sums_row (const Sums *sums, gint y)
{
  return (long double *) sums->values + (gsize) y * sums->width;
}

/* NULL gives the single tap 1. */
static Sums *
sums_new_copy (const Matrix *matrix)
{
  Sums *sums = matrix
      ? sums_new ((gint) matrix->host.width, (gint) matrix->host.height, 1)
      : sums_new (1, 1, 1);

  for (gint y = 0; y < sums->height; y++) {
    for (gint x = 0; x < sums->width; x++)
      sums_row (sums, y)[x] = matrix ? matrix_get (matrix, x, y) : 1;
  }
  return sums;
}

static gint
count_outputs (const CudaconvConvParams *params, gint length, gint taps)
{
  if (params->shape == CUDACONV_SHAPE_SAME)
    return length;
  return params->shape == CUDACONV_SHAPE_FULL ? length + taps - 1
                                              : MAX (length - taps + 1, 0);
}

/* Where tap k reads for output i, or a negative number for a zero. */
static gint
find_input (const CudaconvConvParams *params, gint anchor, gint taps,
    gint length, gint i, gint k)
{
  const gint a = anchor < 0 ? taps / 2 : anchor;
  const gint convolved[] = { i + a - k, i - k, i + taps - 1 - k };
  const gint correlated[] = { i - a + k, i - (taps - 1) + k, i + k };
  const gint position =
      (params->correlate ? correlated : convolved)[params->shape];

  return position >= 0 && position < length
      ? position
      : exact_find_source (borders[params->border], position, length);
}

static void
add_tap_column (Sums *out, const Sums *in, const Sums *kernel,
    const CudaconvConvParams *params, gint i)
{
  g_autofree gint *columns = g_new (gint, out->width);

  for (gint x = 0; x < out->width; x++) {
    columns[x] =
        find_input (params, params->anchor_x, kernel->width, in->width, x, i);
  }
  for (gint y = 0; y < out->height; y += out->row_step) {
    for (gint j = 0; j < kernel->height; j++) {
      const gint row = find_input (
          params, params->anchor_y, kernel->height, in->height, y, j);
      const long double tap = sums_row (kernel, j)[i];

      for (gint x = 0; row >= 0 && x < out->width; x++) {
        if (columns[x] >= 0)
          sums_row (out, y)[x] += tap * sums_row (in, row)[columns[x]];
      }
    }
  }
}

static Sums *
convolve (const Sums *in, const Matrix *taps, const CudaconvConvParams *params,
    gint row_step)
{
  g_autoptr (Sums) kernel = sums_new_copy (taps);
  Sums *out = sums_new (count_outputs (params, in->width, kernel->width),
      count_outputs (params, in->height, kernel->height), row_step);

  for (gint i = 0; i < kernel->width; i++)
    add_tap_column (out, in, kernel, params, i);
  return out;
}

Sums *
sums_new_dense (const Matrix *in, const Matrix *kernel,
    const CudaconvConvParams *params, gint row_step)
{
  g_autoptr (Sums) samples = sums_new_copy (in);

  return convolve (samples, kernel, params, row_step);
}

Sums *
sums_new_separable (const Matrix *in, const Matrix *row, const Matrix *column,
    const CudaconvConvParams *params, gint row_step)
{
  CudaconvConvParams across = *params;
  CudaconvConvParams down = *params;

  across.anchor_y = down.anchor_x = 0;

  g_autoptr (Sums) between = sums_new_dense (in, column, &down, row_step);

  return convolve (between, row, &across, row_step);
}

gdouble
sums_compare (const Sums *sums, const Matrix *matrix)
{
  long double error = 0;
  long double norm = 0;

  g_assert_cmpint (sums->width, ==, matrix->host.width);
  g_assert_cmpint (sums->height, ==, matrix->host.height);
  for (gint y = 0; y < sums->height; y += sums->row_step) {
    for (gint x = 0; x < sums->width; x++) {
      const long double sum = sums_row (sums, y)[x];
      const long double exact = matrix->host.type == CUDACONV_INT32
          ? (gint32) (guint32) (gint64) sum
          : sum;
      const long double difference = matrix_get (matrix, x, y) - exact;

      error += difference * difference;
      norm += exact * exact;
    }
  }
  return error == 0 ? 0 : (gdouble) sqrtl (error / norm);
}

gdouble
sums_tolerance (CudaconvType type)
{
  static const gdouble by_type[] = { [CUDACONV_FLOAT32] = 1e-6,
    [CUDACONV_FLOAT64] = 1e-13,
    [CUDACONV_INT32] = 0,
    [CUDACONV_INT64] = 0 };

  return by_type[type];
}
