/* SPDX-License-Identifier: MIT */

/* What the paths that walk down strips share on the host: their pieces, the
 * region's weights, and the grid of a launch. */
#pragma once

#include "cuda/blend/weight_planes.h"
#include "cuda/strip/piece.h"

/* A piece for each channel of each field, at most. */
#define CONV_STRIP_PLAN_PIECES CONV_MAX_COMPONENTS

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
  ConvStripHostPiece pieces[CONV_STRIP_PLAN_PIECES];
  ConvCudaWeights weights[CONV_MAX_FIELDS];
} ConvStripState;

/* These two are as in ConvCudaPath. */
void conv_strip_reset (ConvCudaState *state);
void conv_strip_free (ConvCudaState *state);

/* Finds the steps of an operation that has computed channels, or declines. */
gboolean conv_strip_find_steps (const ConvStripState *state,
    const ConvOperation *op, ConvSteps *steps, const gchar **reason);

/* For all channels, with what does not depend on the path. */
ConvStripWish conv_strip_wish (
    const ConvStripState *state, const ConvSteps *steps);

/* Constant chroma saves a launch if it goes with the piece before it. */
gboolean conv_strip_accept_constants (
    ConvStripState *state, const ConvOperation *op, const gchar **reason);

/* Counts in the pieces that the path has described behind the others. */
void conv_strip_add_pieces (
    ConvStripState *state, gint count, const ConvSteps *steps);

/* Brings the weights up to date, and binds all pieces. */
gboolean conv_strip_bind (
    ConvStripState *state, const ConvCudaJob *job, GError **error);

/* What the grid of a piece's launch depends on. All are numbers of steps. */
typedef struct {
  gint warm_up;  /* that a block takes before it writes any */
  gint multiple; /* that it takes at once */
  gint most;     /* that it may take */
} ConvStripPace;

/* Completes a launch whose kernel, threads and shared memory are set. Its grid
 * is empty if there is nothing to do. */
gboolean conv_strip_size_walk (ConvStripState *state, gint index,
    ConvStripPace pace, const ConvCudaJob *job, ConvStripWalk *walk,
    ConvCudaLaunch *launch, GError **error);

/* `params` start with the walk. `follows` starts false, and then says that the
 * launch before was another piece's. */
gboolean conv_strip_launch_walk (ConvStripState *state,
    const ConvCudaLaunch *launch, ConvStripWalk *params, gboolean *follows,
    GError **error);

/* The device memory that the weights of the plan's region take. */
gdouble conv_strip_weights_bytes (const ConvPlan *plan);
