/* SPDX-License-Identifier: MIT */

#include "core/backend/backend.h"

#include "core/base/error.h"

static void
prepare (ConvBackend *backend)
{
  backend->general_stores =
      backend->funcs->prepare (backend, backend->may_tune);
}

void
conv_backend_set_plan (ConvBackend *backend, ConvPlan *plan)
{
  if (!backend->plan)
    backend->may_tune = g_strcmp0 (g_getenv ("CUDACONV_PATH"), "general") != 0;
  conv_plan_ref (plan);
  g_clear_pointer (&backend->plan, conv_plan_unref);
  backend->plan = plan;
  prepare (backend);
}

void
conv_backend_set_mask (ConvBackend *backend, ConvMask *mask)
{
  g_autoptr (ConvMask) previous = backend->mask;

  backend->mask = mask ? conv_mask_ref (mask) : NULL;
  if (backend->plan && conv_mask_is_soft (mask) != conv_mask_is_soft (previous))
    prepare (backend);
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
