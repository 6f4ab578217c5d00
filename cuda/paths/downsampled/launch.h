/* SPDX-License-Identifier: MIT */

/* The path's state, and its launches. */
#pragma once

#include "cuda/paths/downsampled/params.h"
#include "cuda/strip/batch.h"

/* How a piece is blurred. The launches have no grid yet. */
typedef struct {
  ConvDownsampledGrid grid;
  guint first_taps[2];   /* in the pool: across, and down */
  gboolean has_tile_set; /* whatever the window */
  ConvCudaLaunch reading, writing;
  gint terms_at_once; /* that a launch reads, as far as shared memory allows */
} ConvDownsampledBlur;

typedef struct {
  ConvStripState parent;
  ConvDownsampledBlur blurs[CONV_MAX_OPERATIONS]; /* by the pieces */
  gsize grid_floats, filtered_floats;             /* for the whole frame */
  GArray *taps;                                   /* of floats */
  ConvCudaUpload upload, fragments;
  gboolean is_uploaded, has_fragments;
} ConvDownsampledState;

/* Whether the grids of that many pieces lie in the residuals' frame, all but
 * the filtered cells. A region's weights leave little other room. */
gboolean conv_downsampled_borrows (
    const ConvCudaState *state, gint n_pieces, gsize grid_floats);

/* As in ConvCudaPath. */
gboolean conv_downsampled_launch (
    ConvCudaState *state, const ConvCudaJob *job, GError **error);
