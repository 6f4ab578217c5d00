/* SPDX-License-Identifier: MIT */

#include "core/matrix/backend.h"

#include <string.h>

ConvExtent
conv_matrix_extent (const ConvMatrix *matrix)
{
  const guintptr corner = (guintptr) matrix->data;
  const gint64 down = (matrix->height - 1) * matrix->stride;
  const gint64 back = (matrix->planes - 1) * matrix->plane_stride;

  return (ConvExtent) { corner + MIN (down, 0) + MIN (back, 0),
    corner + MAX (down, 0) + MAX (back, 0) + conv_matrix_row_bytes (matrix) -
        1 };
}

gboolean
conv_matrix_overlaps (const ConvMatrix *in, const ConvMatrix *outs, gint n_outs)
{
  const ConvExtent read = conv_matrix_extent (in);

  for (gint i = 0; i < n_outs; i++) {
    const ConvExtent written = conv_matrix_extent (&outs[i]);

    if (outs[i].data && written.first <= read.last &&
        read.first <= written.last)
      return TRUE;
  }
  return FALSE;
}

ConvMatrix
conv_matrix_planes (const ConvMatrix *matrix, gint first, gint count)
{
  ConvMatrix part = *matrix;

  part.data += first * matrix->plane_stride;
  part.planes = MIN (count, matrix->planes - first);
  return part;
}

gsize
conv_matrix_lay_out (ConvMatrix *matrix, gint64 stride)
{
  matrix->stride = stride;
  matrix->plane_stride = stride * matrix->height;
  return matrix->plane_stride * matrix->planes;
}

void
conv_matrix_copy (const ConvMatrix *from, const ConvMatrix *to)
{
  for (gint z = 0; z < from->planes; z++) {
    for (gint y = 0; y < from->height; y++) {
      memcpy (conv_matrix_row (to, y) + z * to->plane_stride,
          conv_matrix_row (from, y) + z * from->plane_stride,
          conv_matrix_row_bytes (from));
    }
  }
}

gsize
conv_matrix_filter_count_taps (const ConvMatrixFilter *filter)
{
  return filter->is_separable ? (gsize) filter->columns + filter->rows
                              : (gsize) filter->columns * filter->rows;
}

ConvMatrixFilter
conv_matrix_filter_row (const ConvMatrixFilter *filter)
{
  return (ConvMatrixFilter) {
    .taps = filter->taps,
    .columns = filter->columns,
    .rows = 1,
    .left = filter->left,
    .top = 0,
    .border = filter->border,
  };
}

ConvMatrixFilter
conv_matrix_filter_column (const ConvMatrixFilter *filter, gint bytes)
{
  return (ConvMatrixFilter) {
    .taps = filter->taps + (gsize) filter->columns * bytes,
    .columns = 1,
    .rows = filter->rows,
    .left = 0,
    .top = filter->top,
    .border = filter->border,
  };
}
