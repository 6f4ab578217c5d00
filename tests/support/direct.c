/* SPDX-License-Identifier: MIT */

#include "tests/support/direct.h"

#include "core/planner.h"
#include "gst/gstcudaconvenums.h"
#include "gst/gstcudaconvformat.h"

static gint
enum_value (GType type, const gchar *nick)
{
  GEnumClass *klass = g_type_class_ref (type);
  const gint value = g_enum_get_value_by_nick (klass, nick)->value;

  g_type_class_unref (klass);
  return value;
}

void
backend_set_blur (
    ConvBackend *backend, const Blur *blur, const GstVideoInfo *info)
{
  const ConvLayout layout = gst_cuda_conv_layout_from_info (info);
  const ConvSettings settings = {
    .sigma = blur->sigma,
    .sigma_y = blur->sigma_y,
    .radius = blur->radius,
    .amount = blur->amount,
    .border = enum_value (gst_cuda_conv_border_get_type (), blur->border),
    .alpha_mode =
        enum_value (gst_cuda_conv_alpha_mode_get_type (), blur->alpha_mode),
  };
  g_autoptr (ConvPlan) plan = conv_plan_new_for_settings (&settings, &layout);

  conv_backend_set_plan (backend, plan);
}

void
backend_run_window (ConvBackend *backend, const ConvFrame *in,
    const ConvFrame *out, ConvRect window)
{
  GError *error = NULL;

  conv_backend_run (backend, in, out, window, &error);
  g_assert_no_error (error);
}

void
backend_run_frame (
    ConvBackend *backend, const ConvFrame *in, const ConvFrame *out)
{
  backend_run_window (backend, in, out, conv_layout_rect (&backend->plan->out));
}

const gchar *
backend_path (const ConvBackend *backend)
{
  if (backend->tuned_planes == (1U << backend->plan->out.n_planes) - 1)
    return "tuned";
  return backend->tuned_planes == 0 ? "general" : "mixed";
}

ConvFrame
picture_as_frame (const Picture *picture)
{
  return gst_cuda_conv_frame_from_mapped (&picture->frame);
}
