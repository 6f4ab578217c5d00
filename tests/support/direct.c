/* SPDX-License-Identifier: MIT */

#include "tests/support/direct.h"

#include <string.h>

#include "core/picture/tiling.h"
#include "core/plan/planner.h"
#include "core/region/bitmap.h"
#include "core/region/boxes.h"
#include "core/region/polygon.h"
#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvparamspecs.h"

static gint
enum_value (GType type, const gchar *nick)
{
  GEnumClass *klass = g_type_class_ref (type);
  const gint value = g_enum_get_value_by_nick (klass, nick)->value;

  g_type_class_unref (klass);
  return value;
}

static ConvKernel *
matrix_kernel (const gdouble *weights, gint columns, gint rows)
{
  g_autoptr (ConvTaps) taps = conv_taps_new (0, 0, columns, rows);

  memcpy (taps->weights, weights, sizeof (gdouble) * columns * rows);
  return conv_kernel_new_matrix (taps, FALSE);
}

static ConvKernel *
convert_kernel (const Kernel *kernel)
{
  if (kernel->taps)
    return matrix_kernel (kernel->taps, kernel->columns, kernel->rows);
  if (!kernel->across)
    return NULL;

  g_autoptr (ConvKernel) across =
      matrix_kernel (kernel->across, kernel->columns, 1);
  g_autoptr (ConvKernel) down = matrix_kernel (kernel->down, kernel->rows, 1);

  return conv_kernel_new_separable (across, down);
}

static void
add_matte (ConvMask *mask, const Matte *matte)
{
  g_autoptr (GBytes) codes =
      g_bytes_new (matte->codes, (gsize) matte->width * matte->height);

  conv_mask_add_bitmap (
      mask, &(ConvBitmap) { codes, { matte->width, matte->height } });
}

void
backend_set_boxes (
    ConvBackend *backend, const Boxes *boxes, const GstVideoInfo *info)
{
  if (!boxes) {
    conv_backend_set_mask (backend, NULL);
    return;
  }

  const ConvRegions regions = {
    .region = enum_value (gst_cuda_conv_region_get_type (), boxes->region),
    .shape =
        boxes->are_ellipses ? CONV_REGION_SHAPE_ELLIPSE : CONV_REGION_SHAPE_BOX,
    .padding_ratio = boxes->padding_ratio,
    .feather = boxes->feather,
  };
  g_autoptr (ConvMask) mask =
      conv_mask_new (&regions, gst_cuda_conv_info_size (info));

  G_STATIC_ASSERT (sizeof (Corner) == sizeof (ConvVector));
  for (guint i = 0; i < boxes->polygons->len; i++) {
    const GArray *polygon = boxes->polygons->pdata[i];

    conv_mask_add_polygon (mask, (gpointer) polygon->data, polygon->len);
  }
  for (guint i = 0; i < boxes->list->len; i++) {
    const Box box = g_array_index (boxes->list, Box, i);

    conv_mask_add (mask, (ConvArea) { box.x, box.y, box.width, box.height });
  }
  if (boxes->matte.codes)
    add_matte (mask, &boxes->matte);
  conv_backend_set_mask (backend, mask);
}

void
backend_set_effect (
    ConvBackend *backend, const Effect *effect, const GstVideoInfo *info)
{
  const GstVideoInfo out_info = video_info_after (effect, info);
  const gboolean has_fields = GST_VIDEO_INFO_IS_INTERLACED (info);
  const ConvLayout in = gst_cuda_conv_layout_from_info (info, has_fields);
  const ConvLayout out = gst_cuda_conv_layout_from_info (&out_info, has_fields);
  const Kernel *kernel = effect_kernel (effect);
  g_auto (ConvSettings) settings = {
    .color = enum_value (gst_cuda_conv_color_get_type (),
        effect->color ? effect->color : "none"),
    .color_threshold = effect->threshold,
    .sigma = effect->sigma,
    .sigma_y = effect->sigma_y,
    .radius = effect->radius,
    .amount = effect->amount,
    .kernel = convert_kernel (kernel),
    .normalize = kernel->normalize,
    .correlate = kernel->correlate,
    .anchor_x = kernel->anchor_x,
    .anchor_y = kernel->anchor_y,
    .shape = enum_value (gst_cuda_conv_shape_get_type (), kernel->shape),
    .border = enum_value (gst_cuda_conv_border_get_type (), effect->border),
    .response =
        enum_value (gst_cuda_conv_response_get_type (), kernel->response),
    .gain = kernel->gain,
    .bias = kernel->bias,
    .alpha_mode =
        enum_value (gst_cuda_conv_alpha_mode_get_type (), effect->alpha_mode),
    .effect = { enum_value (gst_cuda_conv_region_effect_get_type (),
                    effect->region_effect ? effect->region_effect : "filter"),
        effect->cells, effect->fill_color },
  };
  g_autoptr (ConvPlan) plan = conv_plan_new_for_settings (&settings, &in, &out);

  conv_backend_set_plan (backend, plan);
  backend_set_boxes (backend, effect->boxes, info);
}

void
backend_run_window (ConvBackend *backend, const ConvFrame *in,
    const ConvFrame *out, ConvRect window)
{
  GError *error = NULL;
  const gboolean ok = conv_backend_run (backend, in, out, window, &error);

  g_assert_no_error (error);
  g_assert_true (ok);
}

void
backend_run_frame (
    ConvBackend *backend, const ConvFrame *in, const ConvFrame *out)
{
  backend_run_window (backend, in, out, conv_layout_rect (&backend->plan->out));
}

Picture *
backend_fill_in_tiles (ConvBackend *backend, const Picture *in, Picture *out,
    gint width, gint height)
{
  const ConvFrame source = picture_as_frame (in);
  const ConvFrame target = picture_as_frame (out);
  const ConvTiling tiling = { conv_layout_rect (&backend->plan->out), width,
    height };

  for (gint i = 0; i < conv_tiling_count (&tiling); i++)
    backend_run_window (
        backend, &source, &target, conv_tiling_tile (&tiling, i));
  return out;
}

Picture *
backend_run_in_tiles (
    ConvBackend *backend, const Picture *in, gint width, gint height)
{
  return backend_fill_in_tiles (
      backend, in, picture_new (&in->frame.info), width, height);
}

const gchar *
backend_path (const ConvBackend *backend)
{
  gint general = 0;
  gint tuned = 0;

  for (gint i = 0; i < backend->plan->n_operations; i++) {
    if (backend->plan->operations[i].n_computed == 0)
      continue;
    if (g_str_equal (
            backend->sweeps[CONV_SWEEP_EVEN].chosen[i]->name, "general"))
      general++;
    else
      tuned++;
  }
  if (general == 0)
    return "tuned";
  return tuned == 0 ? "general" : "mixed";
}

const ConvPlaneOperation *
backend_plan_gray (ConvBackend *backend, const Effect *effect)
{
  const GstVideoInfo info = video_info ("GRAY8", 8, 8);

  backend_set_effect (backend, effect, &info);
  g_assert_cmpint (
      backend->plan->operations[0].features & ~CONV_FEATURE_MATRIX, ==, 0);
  return &backend->plan->operations[0].plane;
}

ConvFrame
picture_as_frame (const Picture *picture)
{
  return gst_cuda_conv_frame_from_mapped (&picture->frame);
}
