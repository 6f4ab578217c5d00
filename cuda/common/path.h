/* SPDX-License-Identifier: MIT */

/* What the CUDA backend asks of a path. docs/design.md says how to add one. */
#pragma once

#include "core/backend/path.h"
#include "cuda/blend/blend.h"

/* The first member of a path's state, which the backend allocates zeroed, and
 * keeps from plan to plan. The backend fills in this part. */
typedef struct {
  const ConvCudaDevice *device;
  ConvCudaModule module;
  const ConvPlan *plan;
  gboolean blend_is_soft;    /* as the mask has a soft edge */
  gboolean writes_residuals; /* as this sweep reaches that edge */
  gint n_operations;         /* that the path has accepted of this plan */
  const ConvOperation *operations[CONV_MAX_OPERATIONS];
  ConvSize halo; /* for `accept` to widen: the pixels read beyond the taps */
} ConvCudaState;

/* Both frames are in device memory, with rows aligned as the path needs. */
typedef struct {
  const ConvFrame *in, *out;
  ConvRect pixels;
  const ConvMask *mask; /* or NULL. Samples of weight 0 may be left out. */
  /* With a mask: the window, around `pixels`, for which to choose what is left
   * out. Jobs with the same scope leave out the same. */
  ConvRect scope;

  /* For a plan with the weight of the region: its mask, and what writes that to
   * planes. `mask` then says where the weights are uneven. */
  ConvMask *weights;
  ConvCudaBlend *blend;
  gdouble
      weights_bytes; /* that paths of either sweep may hold in such planes */

  /* All paths share it, so nothing in it outlasts a path's `launch`. */
  ConvCudaBuffer *scratch;
} ConvCudaJob;

/* Only `launch` and `free` have the context entered. */
typedef struct {
  ConvPath parent;
  const ConvCudaImage *images; /* its kernels */
  gsize state_size; /* of its state, if that is more than a ConvCudaState */
  /* Of rows, in bytes, for samples of one byte and of two. The backend copies
   * other frames to aligned rows. */
  guint alignment[2];
  /* Whether one launch for the window around all boxes suits it. It may then
   * skip what the mask leaves out. Other paths may get several smaller windows.
   */
  gboolean follows_mask;

  /* Prepares the operation's launch, or declines. */
  gboolean (*accept) (
      ConvCudaState *state, const ConvOperation *op, const gchar **reason);
  /* Queues the kernels for all operations that it has accepted. */
  gboolean (*launch) (
      ConvCudaState *state, const ConvCudaJob *job, GError **error);

  /* The others may be NULL. */
  /* Forgets the operations. It comes before the first `accept` of each plan. */
  void (*reset) (ConvCudaState *state);
  /* Frees what the state holds. */
  void (*free) (ConvCudaState *state);
} ConvCudaPath;
