/* SPDX-License-Identifier: MIT */

#include "core/backend/backend.h"

#include "core/base/error.h"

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
try_path (ConvBackend *backend, gint row, const ConvOperation *op,
    const gchar **reason)
{
  const ConvPath *const *paths = backend->funcs->paths;
  const ConvPath *path = paths[row];
  const ConvHardware missing = path->needs & ~backend->hardware;
  const ConvFeatures features = op->features |
      (conv_mask_is_soft (backend->mask) ? CONV_FEATURE_RESIDUALS : 0);

  if (backend->forced && path != backend->forced && paths[row + 1])
    return conv_decline (reason, "CUDACONV_PATH names another path");
  if (features & ~path->handles)
    return conv_decline (
        reason, conv_features_explain (features & ~path->handles));
  if (missing)
    return conv_decline (reason,
        missing & CONV_HARDWARE_AVX2
            ? "it needs AVX2, which the processor lacks or CUDACONV_CPU turns off"
            : "it needs the tensor cores of sm_80, which the GPU lacks or CUDACONV_PATH=float32 turns off");
  return backend->funcs->accept (backend, row, op, reason);
}

static void
log_answer (const ConvBackend *backend, const ConvOperation *op,
    const ConvPath *path, const gchar *reason)
{
  if (backend->log.func)
    backend->log.func (backend->log.data, op, path, reason);
}

static const ConvPath *
choose_path (ConvBackend *backend, const ConvOperation *op)
{
  for (gint row = 0;; row++) {
    const ConvPath *path = backend->funcs->paths[row];
    const gchar *reason = NULL;

    if (try_path (backend, row, op, &reason))
      return path;
    log_answer (backend, op, path, reason);
  }
}

static void
choose_paths (ConvBackend *backend)
{
  const ConvPlan *plan = backend->plan;
  const ConvPath *path = NULL;

  backend->funcs->reset (backend);
  for (gint i = 0; i < plan->n_operations; i++) {
    const ConvOperation *op = &plan->operations[i];
    /* A path for whole planes has taken packed chroma along with its luma. */
    const gboolean is_taken =
        path && (op->features & ~path->handles & CONV_FEATURE_PART_OF_PLANE);

    if (!is_taken)
      path = choose_path (backend, op);
    backend->chosen[i] = path;
    log_answer (backend, op, path, NULL);
  }
}

void
conv_backend_set_plan (ConvBackend *backend, ConvPlan *plan)
{
  conv_plan_ref (plan);
  g_clear_pointer (&backend->plan, conv_plan_unref);
  backend->plan = plan;
  choose_paths (backend);
}

void
conv_backend_set_mask (ConvBackend *backend, ConvMask *mask)
{
  g_autoptr (ConvMask) previous = backend->mask;

  backend->mask = mask ? conv_mask_ref (mask) : NULL;
  if (backend->plan && conv_mask_is_soft (mask) != conv_mask_is_soft (previous))
    choose_paths (backend);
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
  return backend->funcs->run (backend, in, out, window, error);
}

void
conv_backend_free (ConvBackend *backend)
{
  g_autoptr (ConvPlan) plan = backend->plan;
  g_autoptr (ConvMask) mask = backend->mask;

  backend->funcs->free (backend);
}
