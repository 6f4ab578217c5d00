/* SPDX-License-Identifier: MIT */

/* Tells the kernels that walk down strips how to read, filter and write an
 * operation. */
#pragma once

#include "core/plan/steps.h"
#include "cuda/common/path.h"
#include "cuda/strip/params.h"

typedef struct {
  gdouble alpha_floor;        /* as a share of opaque, if alpha is a weight */
  gdouble blur_scale;         /* that the path's blurred terms still lack */
  gboolean has_float_weights; /* or else the region's are halves */
} ConvStripWish;

typedef struct {
  ConvStripPiece params;
  const ConvOperation *op;
  /* A component in each plane. */
  const ConvComponent *in[CONV_STRIP_MAX_PLANES], *out[CONV_STRIP_MAX_PLANES];
  const ConvOperation *chroma; /* that it fills, and its planes as bits */
  guint chroma_planes;
} ConvStripHostPiece;

/* Everything but the frames and the layout of shared memory. */
void conv_strip_piece_describe (ConvStripHostPiece *piece,
    const ConvSteps *steps, const ConvStripWish *wish);

/* Takes constant chroma along with the piece's luma. */
void conv_strip_piece_add_chroma (ConvStripHostPiece *piece,
    const ConvPlan *plan, const ConvOperation *chroma);

/* Sets the width of its strips, and returns the bytes of its windows. Their
 * rows have `padding` more floats, against bank conflicts. */
gint conv_strip_piece_lay_out (
    ConvStripPiece *params, gint width, gint padding);

/* `weights` are the region's, if the piece reads those. `soft` holds the pixels
 * that need residuals. */
void conv_strip_piece_bind (ConvStripHostPiece *piece, const ConvCudaJob *job,
    ConvRows weights, ConvRect soft);
