/* SPDX-License-Identifier: MIT */

/* Convolves one tile of a plain matrix. */
#pragma once

#include "core/matrix/backend.h"
#include "cpu/dsp/dsp.h"
#include "cpu/scratch.h"

/* A matrix as lines, along which the vector loops run. They are its rows, or
 * its columns if the rows are too short to fill a vector. */
typedef struct {
  guint8 *data;
  gssize step, stride; /* to the next number of a line, and to the next line */
  gssize plane_stride;
  gint length, count;
} ConvLines;

/* Here x counts along the lines, and y across them. */
typedef struct {
  ConvMacFunc mac;
  gsize bytes; /* of a number */
  ConvLines in, out;
  gboolean is_transposed;
  ConvBorder border;
  ConvRect extent; /* what the output at (0, 0) reads */

  /* The taps as the filter has them. A separable one has a first pass along
   * each line; otherwise `first` has no taps. */
  ConvMatrixFilter first, second;
} ConvMatrixConvolution;

/* `in` and `out` do not overlap. */
ConvMatrixConvolution conv_matrix_convolution (const ConvDsp *dsp,
    const ConvMatrixFilter *filter, const ConvMatrix *in,
    const ConvMatrix *out);

/* In the first plane. */
gboolean conv_matrix_convolve_tile (const ConvMatrixConvolution *job,
    ConvRect tile, ConvScratch *scratch, GError **error);
