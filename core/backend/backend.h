/* SPDX-License-Identifier: MIT */

/* What every backend does. One thread at a time may use a backend; separate
 * backends share nothing that changes. */
#pragma once

#include "core/backend/path.h"
#include "core/base/stop.h"
#include "core/effect/cells.h"

typedef struct ConvBackend ConvBackend;

/* Weights cancel where all that the taps read are the same, and most paths take
 * none. So a frame is filtered in up to two sweeps. */
typedef enum {
  CONV_SWEEP_EVEN,   /* has only the weights that cost nothing */
  CONV_SWEEP_UNEVEN, /* has all, and goes where the others are uneven */
  CONV_N_SWEEPS,
} ConvSweepKind;

typedef struct {
  /* NULL if the sweep is not needed. The uneven one's reach includes the even
   * one's halo. */
  ConvPlan *plan;
  gboolean writes_residuals;
  const ConvPath *chosen[CONV_MAX_OPERATIONS]; /* by the plan's operations */
} ConvSweep;

/* The output as the sweep writes it: without residuals, unless it needs them.
 */
ConvFrame conv_sweep_frame (const ConvSweep *sweep, const ConvFrame *out);

typedef struct {
  const ConvPath *const *paths; /* its table, with NULL after the last row */
  /* Forgets the operations that its paths have accepted for a sweep. */
  void (*reset) (ConvBackend *backend, ConvSweepKind sweep);
  /* Asks the path in that row to take an operation of the sweep's plan. */
  gboolean (*accept) (ConvBackend *backend, ConvSweepKind sweep, gint row,
      const ConvOperation *op, const gchar **reason);
  /* The pixels that those paths may read beyond the plan's reach. */
  ConvSize (*halo) (const ConvBackend *backend, ConvSweepKind sweep);
  gboolean (*run) (ConvBackend *backend, const ConvFrame *in,
      const ConvFrame *out, ConvRect window, GError **error);
  /* Takes the place of `run` for an effect. */
  gboolean (*paint) (ConvBackend *backend, const ConvFrame *in,
      const ConvFrame *out, ConvRect window, GError **error);
  void (*free) (ConvBackend *backend);
} ConvBackendFuncs;

/* The first member of each backend's own struct. */
struct ConvBackend {
  const ConvBackendFuncs *funcs;
  ConvHardware hardware;
  const ConvPath *forced; /* the only one to try before the last, or NULL */

  /* For the caller to set. */
  ConvStop stop; /* only the CPU heeds it */
  ConvPathLog log;

  ConvPlan *plan;
  ConvMask *mask; /* or NULL */
  ConvSweep sweeps[CONV_N_SWEEPS];
  ConvCells *cells; /* of an effect, from its first frame with this mask on */
};

/* For backends, whose struct starts zeroed. If CUDACONV_PATH names one of the
 * paths, that one is forced. */
void conv_backend_init (
    ConvBackend *backend, const ConvBackendFuncs *funcs, ConvHardware hardware);

/* For backends: the weights that only the second sweep has. */
ConvWeights conv_backend_uneven_weights (const ConvBackend *backend);

/* Chooses a path for each of the plan's operations. */
void conv_backend_set_plan (ConvBackend *backend, ConvPlan *plan);

/* The filter applies by the mask's weights from now on, or everywhere for NULL.
 * Such a plan's output must have the layout of its input, as must an effect's.
 * For region=outside they also weight the samples, if the plan smooths. */
void conv_backend_set_mask (ConvBackend *backend, ConvMask *mask);

/* Writes `window`, in pixels of the output, and no other byte. The bytes are
 * the same however a frame is cut into windows. `in` and `out` must not
 * overlap. Host memory is free for other use on return; work on device memory
 * may be only queued. */
gboolean conv_backend_run (ConvBackend *backend, const ConvFrame *in,
    const ConvFrame *out, ConvRect window, GError **error);

void conv_backend_free (ConvBackend *backend);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvBackend, conv_backend_free)
