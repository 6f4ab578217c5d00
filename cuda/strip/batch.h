/* SPDX-License-Identifier: MIT */

/* What the paths that walk down strips share on the host: their pieces, the
 * region's weights, and the grid of a launch. */
#pragma once

#include "cuda/blend/weight_planes.h"
#include "cuda/strip/forms.h"
#include "cuda/strip/piece.h"

/* Of rows, for samples of one byte and of two. */
#define CONV_STRIP_ALIGNMENTS { 4, 16 }

/* What both paths list. */
#define CONV_STRIP_FEATURES \
  (CONV_FEATURE_TWO_FILTERS | CONV_FEATURE_CONVERSION | \
      CONV_FEATURE_CONSTANTS | CONV_FEATURE_PART_OF_PLANE | \
      CONV_FEATURE_UNLIKE_CHANNELS | CONV_FEATURE_WORDS | \
      CONV_FEATURE_PACKED_422 | CONV_FEATURE_MATRIX | CONV_FEATURE_ABSOLUTE | \
      CONV_FEATURE_MAGNITUDE | CONV_FEATURE_ALPHA_WEIGHTS | \
      CONV_FEATURE_REGION_WEIGHTS | CONV_FEATURE_GRAY_MIX | \
      CONV_FEATURE_RESIDUALS)

/* The first member of such a path's state. */
typedef struct {
  ConvCudaState parent;
  gint n_pieces;
  ConvStripHostPiece pieces[CONV_MAX_OPERATIONS];
  ConvCudaWeights weights[CONV_MAX_FIELDS];
  gboolean follows_piece; /* whether the latest launch was a piece's */
} ConvStripState;

/* These two are as in ConvCudaPath. */
void conv_strip_reset (ConvCudaState *state);
void conv_strip_free (ConvCudaState *state);

/* Finds the steps of an operation that has computed channels, or declines. */
gboolean conv_strip_find_steps (const ConvStripState *state,
    const ConvOperation *op, ConvSteps *steps, const gchar **reason);

/* With what does not depend on the path. */
ConvStripWish conv_strip_wish (const ConvSteps *steps);

/* Constant chroma saves a launch if it goes with the piece before it. */
gboolean conv_strip_accept_constants (
    ConvStripState *state, const ConvOperation *op, const gchar **reason);

/* Counts in the piece that the path has described behind the others. */
void conv_strip_add_piece (ConvStripState *state, const ConvSteps *steps);

/* Brings the weights up to date, and binds all pieces. */
gboolean conv_strip_bind (
    ConvStripState *state, const ConvCudaJob *job, GError **error);

/* Launches a piece, whose kernel, threads and shared memory are set. Its blur
 * takes `warm_up` steps before it gives any. The parameters start with `walk`,
 * which this fills in. */
gboolean conv_strip_launch (ConvStripState *state, gint index, gint warm_up,
    const ConvCudaJob *job, ConvCudaLaunch launch, ConvStripWalk *walk,
    GError **error);

/* The device memory that the weights of the plan's region take. */
gdouble conv_strip_weights_bytes (const ConvPlan *plan);
