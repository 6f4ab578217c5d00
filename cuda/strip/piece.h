/* SPDX-License-Identifier: MIT */

/* Tells the kernels that walk down strips how to read, filter and write some
 * channels of an operation. */
#pragma once

#include "core/plan/steps.h"
#include "cuda/common/path.h"
#include "cuda/strip/params.h"

typedef struct {
  guint channels;             /* of the operation, as bits */
  gdouble alpha_floor;        /* as a share of opaque, if alpha is a weight */
  gdouble blur_scale;         /* that the path's blurred terms still lack */
  gboolean has_float_weights; /* or else the region's are halves */
  gboolean has_ties; /* results may be exact, and halfway between codes */
  gboolean has_residuals;
} ConvStripWish;

typedef struct {
  ConvStripPiece params;
  const ConvOperation *op;
  gint n_inputs;
  /* A component in each of the source's planes, or NULL for the region's. */
  const ConvComponent *in[CONV_STRIP_MAX_PLANES + 1];
  const ConvComponent *out[CONV_STRIP_MAX_PLANES];
  const ConvOperation *chroma; /* that it fills, and its planes as bits */
  guint chroma_planes;
} ConvStripHostPiece;

/* Everything but the frames and the layout of shared memory. */
void conv_strip_piece_describe (ConvStripHostPiece *piece,
    const ConvSteps *steps, const ConvStripWish *wish);

/* Takes constant chroma along with the piece's luma. */
void conv_strip_piece_add_chroma (ConvStripHostPiece *piece,
    const ConvPlan *plan, const ConvOperation *chroma);

/* Lays out shared memory, for a source of that many columns and for that many
 * rows of the output at once. Only single steps have a window. */
void conv_strip_piece_lay_out (ConvStripPiece *params, gint columns, gint rows);

/* `weights` are the region's, if the piece reads those. */
void conv_strip_piece_bind (
    ConvStripHostPiece *piece, const ConvCudaJob *job, ConvRows weights);
