/* SPDX-License-Identifier: MIT */

/* Plain matrices for libcudaconv, in memory of exactly their size, so that the
 * sanitizers see any access outside it. */
#pragma once

#include <glib.h>

#include "lib/cudaconv.h"

typedef struct {
  gint gap; /* numbers after each row but the last, and before the first */
  gboolean is_upside_down;
} Spacing;

typedef struct {
  CudaconvMatrix view; /* to pass on: `host`, or its copy on the device */
  CudaconvMatrix host;
  guint8 *memory, *device_memory;
  gsize size;
} Matrix;

/* All bytes are poison. */
Matrix *matrix_new (
    CudaconvType type, gint width, gint height, Spacing spacing);
Matrix *matrix_new_from (
    CudaconvType type, gint width, gint height, const gdouble *values);
void matrix_free (Matrix *matrix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Matrix, matrix_free)

/* Returns the matrix. */
Matrix *matrix_fill_noise (
    Matrix *matrix, GRand *rand, gdouble least, gdouble most);

gsize matrix_number_bytes (CudaconvType type);

/* `i` counts numbers along the row, of which RGB has three for each element. */
gint matrix_row_length (const Matrix *matrix);
long double matrix_get (const Matrix *matrix, gint i, gint y);
void matrix_set (Matrix *matrix, gint i, gint y, gdouble value);

gboolean matrix_gaps_are_untouched (const Matrix *matrix);

/* These two wait, and do nothing for a matrix without elements. The second also
 * does nothing for one that was not moved. */
void matrix_move_to_device (Matrix *matrix);
void matrix_read_back (Matrix *matrix);

/* Asserts success. */
#define assert_ok(call) \
  G_STMT_START \
  { \
    if ((call) != CUDACONV_OK) \
      g_error ("%s: %s", G_STRLOC, cudaconv_error_message ()); \
  } \
  G_STMT_END

CudaconvContext *matrix_context_new (CudaconvBackend backend, gsize threads);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CudaconvContext, cudaconv_context_free)
