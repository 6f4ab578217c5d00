/* SPDX-License-Identifier: MIT */

/* What every backend offers. One thread at a time may use a backend; separate
 * backends share nothing that changes. */
#pragma once

#include "core/base/stop.h"
#include "core/plan/plan.h"
#include "core/region/mask.h"

typedef struct ConvBackend ConvBackend;

typedef struct {
  /* Prepares for backend->plan. Returns the stores that no tuned path takes
   * over, which are all unless `may_tune`. With a soft mask, a path must write
   * residuals. */
  ConvStageSet (*prepare) (ConvBackend *backend, gboolean may_tune);
  gboolean (*run) (ConvBackend *backend, const ConvFrame *in,
      const ConvFrame *out, ConvRect window, GError **error);
  void (*free) (ConvBackend *backend);
} ConvBackendFuncs;

/* The first member of each backend's own struct. */
struct ConvBackend {
  const ConvBackendFuncs *funcs;
  ConvPlan *plan;
  ConvMask *mask; /* or NULL */
  ConvStop stop;  /* for the caller to set. Only the CPU heeds it. */
  gboolean may_tune;
  ConvStageSet general_stores;
};

/* Plans stay on the general path if CUDACONV_PATH is "general" at the first. */
void conv_backend_set_plan (ConvBackend *backend, ConvPlan *plan);

/* The filter applies by the mask's weights from now on, or everywhere for NULL.
 * Such a plan's output must have the layout of its input. */
void conv_backend_set_mask (ConvBackend *backend, ConvMask *mask);

/* Writes `window`, in pixels of the output, and no other byte. The bytes are
 * the same however a frame is cut into windows. `in` and `out` must not
 * overlap. Host memory is free for other use on return; work on device memory
 * is only queued. */
gboolean conv_backend_run (ConvBackend *backend, const ConvFrame *in,
    const ConvFrame *out, ConvRect window, GError **error);

void conv_backend_free (ConvBackend *backend);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvBackend, conv_backend_free)
