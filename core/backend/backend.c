/* SPDX-License-Identifier: MIT */

#include "core/backend/backend.h"

#include "core/base/error.h"
#include "core/plan/planner.h"

void
conv_backend_init (
    ConvBackend *backend, const ConvBackendFuncs *funcs, ConvHardware hardware)
{
  const gchar *name = g_getenv ("CUDACONV_PATH");

  backend->funcs = funcs;
  backend->hardware = hardware;
  for (const ConvPath *const *path = funcs->paths; *path; path++) {
    if (g_strcmp0 ((*path)->name, name) == 0)
      backend->forced = *path;
  }
}

static gboolean
try_path (ConvBackend *backend, ConvSweepKind sweep, gint row,
    const ConvOperation *op, const gchar **reason)
{
  const ConvPath *const *paths = backend->funcs->paths;
  const ConvPath *path = paths[row];
  const ConvHardware missing = path->needs & ~backend->hardware;
  const ConvFeatures features = op->features |
      (backend->sweeps[sweep].writes_residuals ? CONV_FEATURE_RESIDUALS : 0);

  if (backend->forced && path != backend->forced && paths[row + 1])
    return conv_decline (reason, "CUDACONV_PATH names another path");
  if (features & ~path->handles)
    return conv_decline (
        reason, conv_features_explain (features & ~path->handles));
  if (missing)
    return conv_decline (reason,
        "it needs AVX2, which the processor lacks or CUDACONV_CPU turns off");
  return backend->funcs->accept (backend, sweep, row, op, reason);
}

static void
log_answer (const ConvBackend *backend, ConvSweepKind sweep,
    const ConvOperation *op, const ConvPath *path, const gchar *reason)
{
  if (backend->log.func)
    backend->log.func (
        backend->log.data, backend->sweeps[sweep].plan, op, path, reason);
}

/* Asks only the paths for which those weights are cheap. So it finds one unless
 * there are any. */
static const ConvPath *
choose_path (ConvBackend *backend, ConvSweepKind sweep, const ConvOperation *op,
    ConvWeights cheap)
{
  for (gint row = 0; backend->funcs->paths[row]; row++) {
    const ConvPath *path = backend->funcs->paths[row];
    const gchar *reason = NULL;

    if (cheap & ~path->weighs_cheaply)
      continue;
    if (try_path (backend, sweep, row, op, &reason))
      return path;
    log_answer (backend, sweep, op, path, reason);
  }
  return NULL;
}

static gboolean
choose_paths (ConvBackend *backend, ConvSweepKind sweep, ConvWeights cheap)
{
  const ConvPlan *plan = backend->sweeps[sweep].plan;
  const ConvPath *path = NULL;

  for (gint i = 0; i < plan->n_operations; i++) {
    const ConvOperation *op = &plan->operations[i];
    /* A path for whole planes has taken packed chroma along with its luma. */
    const gboolean is_taken =
        path && (op->features & ~path->handles & CONV_FEATURE_PART_OF_PLANE);

    if (!is_taken)
      path = choose_path (backend, sweep, op, cheap);
    if (!path)
      return FALSE;
    backend->sweeps[sweep].chosen[i] = path;
    log_answer (backend, sweep, op, path, NULL);
  }
  return TRUE;
}

/* Takes the plan, which may be NULL. */
static void
start_sweep (ConvBackend *backend, ConvSweepKind sweep, ConvPlan *plan,
    gboolean writes_residuals)
{
  ConvSweep *own = &backend->sweeps[sweep];
  g_autoptr (ConvPlan) previous = own->plan;

  own->plan = plan;
  own->writes_residuals = writes_residuals;
  if (plan || previous)
    backend->funcs->reset (backend, sweep);
}

static ConvPlan *
with_weights (ConvPlan *plan, ConvWeights weights)
{
  return weights == plan->weights ? conv_plan_ref (plan)
                                  : conv_plan_new_with_weights (plan, weights);
}

static gboolean
is_outside (const ConvMask *mask)
{
  return mask && mask->weighting.is_outside;
}

/* Returns FALSE if the plan smooths with weights that are not cheap. */
static gboolean
try_even_sweep (ConvBackend *backend, ConvPlan *plan, gboolean is_soft)
{
  start_sweep (backend, CONV_SWEEP_EVEN, conv_plan_ref (plan), is_soft);
  return choose_paths (
      backend, CONV_SWEEP_EVEN, plan->smooths ? plan->weights : 0);
}

/* The even sweep must not read an uneven weight even faintly, or that pixel
 * would lend it color. So the uneven one takes over as far as it reads. */
static ConvPlan *
with_even_halo (const ConvBackend *backend, ConvPlan *plan)
{
  const ConvSize halo = backend->funcs->halo (backend, CONV_SWEEP_EVEN);

  if (halo.width == 0 && halo.height == 0)
    return conv_plan_ref (plan);

  ConvPlan *wider = conv_plan_new_with_weights (plan, plan->weights);

  wider->reach = conv_size_add (wider->reach, halo);
  return wider;
}

static void
choose_sweeps (ConvBackend *backend)
{
  ConvPlan *plan = backend->plan;
  const gboolean is_soft = conv_mask_is_soft (backend->mask);
  const ConvWeights region =
      plan->smooths && is_outside (backend->mask) ? CONV_WEIGHT_REGION : 0;
  /* If the mask is a weight, all of its soft edge is uneven. */
  const gboolean even_is_soft = is_soft && !region;
  g_autoptr (ConvPlan) weighted = with_weights (plan, plan->weights | region);

  start_sweep (backend, CONV_SWEEP_UNEVEN, NULL, FALSE);
  if (try_even_sweep (backend, weighted, is_soft))
    return;
  if (!region || !try_even_sweep (backend, plan, even_is_soft)) {
    g_autoptr (ConvPlan) plain = with_weights (plan, 0);

    try_even_sweep (backend, plain, even_is_soft);
  }
  start_sweep (
      backend, CONV_SWEEP_UNEVEN, with_even_halo (backend, weighted), is_soft);
  choose_paths (backend, CONV_SWEEP_UNEVEN, 0);
}

ConvFrame
conv_sweep_frame (const ConvSweep *sweep, const ConvFrame *out)
{
  ConvFrame frame = *out;

  for (gint i = 0; !sweep->writes_residuals && i < CONV_MAX_PLANES; i++)
    frame.to_residual[i] = 0;
  return frame;
}

ConvWeights
conv_backend_uneven_weights (const ConvBackend *backend)
{
  const ConvPlan *uneven = backend->sweeps[CONV_SWEEP_UNEVEN].plan;

  return uneven
      ? uneven->weights & ~backend->sweeps[CONV_SWEEP_EVEN].plan->weights
      : 0;
}

void
conv_backend_set_plan (ConvBackend *backend, ConvPlan *plan)
{
  conv_plan_ref (plan);
  g_clear_pointer (&backend->plan, conv_plan_unref);
  backend->plan = plan;
  g_clear_pointer (&backend->cells, conv_cells_unref);
  choose_sweeps (backend);
}

void
conv_backend_set_mask (ConvBackend *backend, ConvMask *mask)
{
  g_autoptr (ConvMask) previous = backend->mask;

  backend->mask = mask ? conv_mask_ref (mask) : NULL;
  if (mask != previous)
    g_clear_pointer (&backend->cells, conv_cells_unref);
  if (backend->plan &&
      (conv_mask_is_soft (mask) != conv_mask_is_soft (previous) ||
          is_outside (mask) != is_outside (previous)))
    choose_sweeps (backend);
}

gboolean
conv_backend_run (ConvBackend *backend, const ConvFrame *in,
    const ConvFrame *out, ConvRect window, GError **error)
{
  g_return_val_if_fail (backend->plan != NULL, FALSE);

  const ConvLayout *layout = &backend->plan->out;

  if (conv_rect_is_empty (window))
    return TRUE;
  if (window.x < 0 || window.width > layout->width - window.x || window.y < 0 ||
      window.height > layout->height - window.y) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_INVALID,
        "the window %dx%d at %d,%d is not within the frame of %dx%d",
        window.width, window.height, window.x, window.y, layout->width,
        layout->height);
    return FALSE;
  }
  if (!conv_plan_is_effect (backend->plan))
    return backend->funcs->run (backend, in, out, window, error);
  if (!backend->cells)
    backend->cells = conv_cells_new (&backend->plan->effect, backend->mask,
        (ConvSize) { layout->width, layout->height });
  return backend->funcs->paint (backend, in, out, window, error);
}

void
conv_backend_free (ConvBackend *backend)
{
  g_autoptr (ConvPlan) plan = backend->plan;
  g_autoptr (ConvPlan) even = backend->sweeps[CONV_SWEEP_EVEN].plan;
  g_autoptr (ConvPlan) uneven = backend->sweeps[CONV_SWEEP_UNEVEN].plan;
  g_autoptr (ConvMask) mask = backend->mask;
  g_autoptr (ConvCells) cells = backend->cells;

  backend->funcs->free (backend);
}
