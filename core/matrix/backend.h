/* SPDX-License-Identifier: MIT */

/* The interface that each backend implements for the library's plain matrices.
 * No matrix is empty, and an output may overlap the input. Host memory is free
 * for other use on return. One thread at a time may use a backend. */
#pragma once

#include <glib.h>

#include "core/matrix/matrix.h"

typedef struct ConvMatrixBackend ConvMatrixBackend;

typedef struct {
  /* Whether the matrix is in the kind of memory that it claims, and the backend
   * can access it there. */
  gboolean (*check) (
      ConvMatrixBackend *backend, const ConvMatrix *matrix, GError **error);
  /* Copies a matrix to host memory. */
  gboolean (*fetch) (ConvMatrixBackend *backend, const ConvMatrix *from,
      const ConvMatrix *to, GError **error);
  /* Taps on the host are in pageable memory. */
  gboolean (*convolve) (ConvMatrixBackend *backend,
      const ConvMatrixFilter *filter, const ConvMatrix *in,
      const ConvMatrix *out, GError **error);
  gboolean (*map) (
      ConvMatrixBackend *backend, const ConvMatrixMap *map, GError **error);
  /* Without a stream, each call waits for its work. */
  gboolean (*set_stream) (
      ConvMatrixBackend *backend, gpointer stream, GError **error);
  void (*free) (ConvMatrixBackend *backend);
} ConvMatrixFuncs;

/* The first member of each backend's own struct. */
struct ConvMatrixBackend {
  const ConvMatrixFuncs *funcs;
};

/* The addresses of a matrix's lowest and highest bytes. */
typedef struct {
  guintptr first, last;
} ConvExtent;

ConvExtent conv_matrix_extent (const ConvMatrix *matrix);

/* Whether writing any of `outs` that has data might change `in`. */
gboolean conv_matrix_overlaps (
    const ConvMatrix *in, const ConvMatrix *outs, gint n_outs);

/* Up to `count` planes, from plane `first` on. */
ConvMatrix conv_matrix_planes (
    const ConvMatrix *matrix, gint first, gint count);

/* Gives `matrix` that stride, and planes without gaps. Returns its bytes. */
gsize conv_matrix_lay_out (ConvMatrix *matrix, gint64 stride);

/* Both are in host memory. */
void conv_matrix_copy (const ConvMatrix *from, const ConvMatrix *to);

gsize conv_matrix_filter_count_taps (const ConvMatrixFilter *filter);

/* The two passes of a separable filter. `bytes` is the size of a tap. */
ConvMatrixFilter conv_matrix_filter_row (const ConvMatrixFilter *filter);
ConvMatrixFilter conv_matrix_filter_column (
    const ConvMatrixFilter *filter, gint bytes);
