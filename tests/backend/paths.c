/* SPDX-License-Identifier: MIT */

/* Which kernels each kind of card is given, on a fake driver. A fast path
 * that declined too much would pass every test of pictures. */

#include "core/weights/cell.h"
#include "cuda/backend.h"
#include "tests/support/direct.h"
#include "tests/support/fake_driver.h"
#include "tests/support/suite.h"

static ConvBackend *
backend_on_card (gint capability)
{
  fake_driver.capability = fake_driver.compiled_for = capability;

  g_autoptr (ConvCudaContext) context = conv_cuda_context_new_primary (0, NULL);

  return conv_cuda_backend_new (context, 1, NULL);
}

/* The fake driver reads no pixel. */
static ConvFrame
frame_on_device (void)
{
  static guint8 memory[16] __attribute__ ((aligned (16)));
  ConvFrame frame = { .memory = CONV_MEMORY_DEVICE };

  for (gint i = 0; i < CONV_MAX_PLANES; i++) {
    frame.data[i] = memory;
    frame.stride[i] = 1 << 16;
  }
  return frame;
}

/* Returns the number of launches. */
static gint
run_frame (ConvBackend *backend, const Effect *effect, const GstVideoInfo *info)
{
  const ConvFrame frame = frame_on_device ();

  fake_driver.launches = fake_driver.dependent_launches = 0;
  backend_set_effect (backend, effect, info);
  backend_run_frame (backend, &frame, &frame);
  return fake_driver.launches;
}

typedef struct {
  const gchar *format, *color;
  gdouble sigma;
  gint matrix_side, capability;

  gint launches;
  const gchar *last_kernel; /* the start of its name */
} Choice;

static const Choice choices[] = {
  { "RGBA", NULL, 2, 0, 80, 1, "bytes_channels4" },
  { "RGBA", NULL, -2, 0, 80, 1, "bytes_channels4" },
  { "RGBA", NULL, 16, 0, 80, 1, "bytes_channels4" },
  { "RGBA", "luminance", 2, 0, 80, 1, "bytes_channels4" },
  { "RGB", NULL, 2, 0, 80, 1, "bytes_channels3" },
  { "YUY2", NULL, 2, 0, 80, 1, "bytes_channels2" },
  { "NV12", NULL, 2, 0, 80, 1, "bytes_channels1" },
  { "P010_10LE", NULL, 2, 0, 80, 1, "words_channels1" },
  { "NV12", "rgby", 4, 0, 80, 1, "fused_rgby3" },
  { "GRAY16_LE", NULL, 2, 0, 80, 1, "fused_words1" },
  { "GRAY8", NULL, 2, 3, 80, 1, "fused_bytes1" },
  { "P010_10LE", NULL, 0, 3, 80, 2, "f32_words2" },
  { "RGBA64_LE", NULL, 0, 3, 80, 1, "fused_words4" },
  { "NV12", "luminance", 2, 0, 80, 1, "fused_map1" },
  { "YUY2", NULL, 2, 3, 80, 2, "fused_picked2" },
  { "RGBA", NULL, 17, 0, 80, 4, "expand_bytes4" },
  { "RGBA", NULL, 1024, 0, 80, 4, "expand_bytes4" },
  { "NV12", NULL, 40, 0, 80, 6, "expand_bytes2" },
  { "P010_10LE", NULL, 40, 0, 80, 6, "expand_words2" },
  { "YUY2", NULL, 40, 0, 80, 6, "expand_picked2" },
  { "NV12", "rgby", 32, 0, 80, 4, "expand_rgby3" },
  { "GRAY8", NULL, 40, 3, 80, 4, "expand_kernel" },
  { "RGBA", NULL, 0, 3, 80, 1, "mma_f16_channels4" },
  { "GRAY8", NULL, 0, 9, 80, 1, "mma_f16_channels1" },
  { "YUY2", NULL, 0, 5, 80, 1, "f32_yuyv" },
  { "UYVY", NULL, 0, 8, 80, 1, "f32_uyvy" },
  { "RGBA", NULL, 0, 11, 80, 1, "mma_i8_channels4" },
  { "RGBA", NULL, 2, 0, 75, 1, "bytes_channels4" },
  { "RGB", NULL, -8, 0, 75, 1, "bytes_channels3" },
  { "NV12", NULL, 2, 0, 75, 1, "bytes_channels1" },
  { "NV12", NULL, 8, 0, 75, 1, "bytes_channels1" },
  { "P010_10LE", NULL, 2, 0, 75, 1, "words_channels1" },
  { "RGBA", NULL, 16, 0, 75, 1, "bytes_channels4" },
  { "RGBA", NULL, 17, 0, 75, 4, "expand_bytes4" },
  { "NV12", "rgby", 4, 0, 75, 1, "fused_rgby3" },
  { "RGBA", NULL, 0, 9, 75, 1, "mma_f16_channels4" },
  { "RGBA", NULL, 0, 15, 75, 1, "mma_i8_channels4" },
};

GST_START_TEST (each_filter_takes_its_kernel)
{
  const Choice *choice = &choices[__i__];
  g_autoptr (ConvBackend) backend = backend_on_card (choice->capability);
  const GstVideoInfo info = video_info (choice->format, 1920, 1080);
  g_autoptr (Kernel) kernel = choice->matrix_side > 0
      ? kernel_new_noise (choice->matrix_side, choice->matrix_side)
      : NULL;
  Effect effect = effect_with_color (choice->color);

  effect.sigma = choice->sigma;
  effect.kernel = kernel;

  const gint launches = run_frame (backend, &effect, &info);

  fail_unless (g_str_has_prefix (fake_driver.last_kernel, choice->last_kernel),
      "%s ran", fake_driver.last_kernel);
  assert_equals_int (launches, choice->launches);
}
GST_END_TEST

typedef struct {
  const gchar *format, *alpha_mode;
  gdouble sigma;
  gboolean is_outside;
  guint notes; /* what the survey finds in every cell */
  gint capability, launches;
  const gchar *last_kernel;
} Weighted;

static const Weighted weighted[] = {
  { "RGBA", "auto", 2, FALSE, 0, 90, 1, "alpha_channels4" },
  { "AYUV", "premultiply", 16, FALSE, 0, 90, 1, "alpha_channels4" },
  { "ARGB", "auto", 8, FALSE, 0, 75, 1, "alpha_channels4" },
  { "RGBx", "auto", 2, FALSE, 0, 90, 1, "bytes_channels4" },
  { "RGBA", "auto", -2, FALSE, 0, 90, 1, "bytes_channels4" },
  /* A wide blur needs no survey, whatever the frame holds. */
  { "RGBA", "auto", 30, FALSE, CONV_ALPHA_UNEVEN, 90, 4,
      "expand_bytes4_alpha" },
  { "RGBA", "premultiply", 30, FALSE, CONV_ALPHA_NOT_OPAQUE, 90, 4,
      "expand_bytes4_alpha" },
  /* The survey, and the filter. */
  { "RGBA64_LE", "auto", 2, FALSE, CONV_ALPHA_NOT_CLEAR, 90, 2,
      "fused_words4" },
  { "RGBA64_LE", "auto", 2, FALSE, CONV_ALPHA_NOT_OPAQUE, 90, 2,
      "fused_words4" },
  { "RGBA64_LE", "premultiply", 2, FALSE, CONV_ALPHA_NOT_CLEAR, 90, 2,
      "fused_words4" },
  /* And then four stages for each channel. */
  { "RGBA64_LE", "auto", 2, FALSE, CONV_ALPHA_UNEVEN, 90, 2 + 16,
      "general_store" },
  { "RGBA64_LE", "premultiply", 2, FALSE, CONV_ALPHA_NOT_OPAQUE, 90, 2 + 16,
      "general_store" },
  /* The first sweep, the weights, the edges and the blend. */
  { "NV12", "auto", 8, TRUE, 0, 90, 4, "blend_tiles" },
  { "RGB", "auto", 16, TRUE, 0, 90, 4, "blend_tiles" },
  { "BGRA", "auto", 8, TRUE, 0, 90, 4, "blend_tiles" },
};

GST_START_TEST (weights_cost_only_the_launches_that_they_need)
{
  const Weighted *row = &weighted[__i__];
  g_autoptr (ConvBackend) backend = backend_on_card (row->capability);
  g_autoptr (Boxes) subject = boxes_new ("outside", 8);
  const GstVideoInfo info = video_info (row->format, 1920, 1080);
  Effect effect = blur_with_sigma (row->sigma);

  boxes_add (subject, 600, 200, 700, 880);
  effect.alpha_mode = row->alpha_mode;
  effect.boxes = row->is_outside ? subject : NULL;
  fake_driver.device_byte = row->notes;
  assert_equals_int (run_frame (backend, &effect, &info), row->launches);
  fail_unless (g_str_has_prefix (fake_driver.last_kernel, row->last_kernel),
      "%s ran", fake_driver.last_kernel);
}
GST_END_TEST

static void
note_reason (gpointer text, const ConvPlan *plan, const ConvOperation *op,
    const ConvPath *path, const gchar *reason)
{
  g_string_append_printf (
      text, "%s: %s\n", path->name, reason ? reason : "taken");
}

typedef struct {
  const gchar *format, *alpha_mode;
  gdouble sigma;
  gint matrix_side, feather, capability;
  const gchar *declined, *taken;
} Reason;

static const Reason reasons[] = {
  { "RGBA", "blur", 16, 0, 0, 90, "downsampled: it takes only wide blurs",
      "separable_mma" },
  { "RGBA", "blur", 0, 11, 0, 90,
      "conv2d_mma_f16: it takes a radius of up to 4", "conv2d_mma_i8" },
  { "RGBA", "blur", 0, 3, 8, 90,
      "conv2d_mma_f16: it cannot write the rounding residuals", "fused_mma" },
  { "GRAY16_LE", "blur", 2, 0, 0, 90, "separable_mma: it takes 8 or 10 bits",
      "fused_mma" },
  { "RGBA", "blur", 2, 7, 0, 90,
      "pixel_filter: it cannot run a blur and then a kernel", "general" },
  { "RGBA", "premultiply", -2, 0, 0, 90,
      "weighted_mma: it cannot premultiply for a filter that does not smooth",
      "general" },
  { "RGBA64_LE", "auto", 2, 0, 0, 90,
      "fused_mma: it weights by alpha only at 8 bits", "general" },
};

GST_START_TEST (a_path_that_declines_says_why)
{
  const Reason *row = &reasons[__i__];
  g_autoptr (ConvBackend) backend = backend_on_card (row->capability);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (Kernel) kernel = row->matrix_side > 0
      ? kernel_new_noise (row->matrix_side, row->matrix_side)
      : NULL;
  g_autoptr (Boxes) boxes = boxes_new ("inside", row->feather);
  g_autofree gchar *end = g_strconcat (row->taken, ": taken\n", NULL);
  const GstVideoInfo info = video_info (row->format, 1920, 1080);
  Effect effect = blur_with_sigma (row->sigma);

  effect.alpha_mode = row->alpha_mode;
  effect.kernel = kernel;
  effect.boxes = boxes;
  backend->log = (ConvPathLog) { note_reason, log };
  backend_set_effect (backend, &effect, &info);
  assert_contains (log->str, row->declined);
  fail_unless (g_str_has_suffix (log->str, end), "%s", log->str);
}
GST_END_TEST

GST_START_TEST (the_general_path_can_write_constants_alone)
{
  g_setenv ("CUDACONV_PATH", "pixel_filter", TRUE);

  g_autoptr (ConvBackend) backend = backend_on_card (90);
  const GstVideoInfo info = video_info ("NV12", 64, 64);
  Effect gray = effect_with_color ("luminance");

  g_setenv ("CUDACONV_PATH", "", TRUE);
  gray.sigma = 2;
  assert_equals_int (run_frame (backend, &gray, &info), 3);
  assert_equals_string (fake_driver.last_kernel, "general_store");
}
GST_END_TEST

GST_START_TEST (a_kernel_is_loaded_by_itself_at_its_first_use)
{
  g_autoptr (ConvBackend) backend = backend_on_card (90);
  const GstVideoInfo info = video_info ("RGBA", 64, 64);
  const Effect narrow = blur_with_sigma (2);
  const Effect wide = blur_with_sigma (30);

  assert_equals_int (fake_driver.modules_loaded, 1); /* the general path's */
  run_frame (backend, &narrow, &info);
  assert_equals_int (fake_driver.modules_loaded, 2);
  run_frame (backend, &wide, &info);
  run_frame (backend, &narrow, &info);
  assert_equals_int (fake_driver.modules_loaded, 2 + 4);
}
GST_END_TEST

/* Older code does not wait for the kernel before it, even on a newer card. */
GST_START_TEST (only_code_that_waits_gets_a_dependent_launch)
{
  g_autoptr (ConvBackend) backend = backend_on_card (90);
  const GstVideoInfo info = video_info ("RGBA", 64, 64);
  const Effect blur = blur_with_sigma (2);

  fake_driver.compiled_for = __i__ ? 90 : 80;
  assert_equals_int (run_frame (backend, &blur, &info), 1);
  assert_equals_int (fake_driver.dependent_launches, __i__);
}
GST_END_TEST

/* At 8 bits, the weights and the residuals of a planar frame can come to three
 * frames by themselves, and allocations are rounded up. */
static gsize
most_bytes (const Effect *blur, const GstVideoInfo *info)
{
  const gboolean is_outside =
      blur->boxes && g_str_equal (blur->boxes->region, "outside");

  return 3 * info->size +
      (is_outside && info->finfo->pixel_stride[0] == 1 ? 32 << 10 : 0);
}

static void
check_scratch (gint capability, const Effect *blur, const GstVideoInfo *info)
{
  g_autoptr (ConvBackend) backend = backend_on_card (capability);
  ConvFrame frame = frame_on_device ();

  /* The residuals take the output's strides. */
  for (gint i = 0; i < CONV_MAX_PLANES; i++)
    frame.stride[i] = info->stride[i];
  fake_driver.peak_device_bytes = 0;
  backend_set_effect (backend, blur, info);
  backend_run_frame (backend, &frame, &frame);

  const gdouble frames =
      (gdouble) fake_driver.peak_device_bytes / (gdouble) info->size;

  fail_unless (fake_driver.peak_device_bytes <= most_bytes (blur, info),
      "%s with %s takes %.3f frames on sm_%d", GST_VIDEO_INFO_NAME (info),
      effect_describe (blur), frames, capability);
  fake_driver.allocations = 0;
  backend_run_frame (backend, &frame, &frame);
  assert_equals_int (fake_driver.allocations, 0);
}

GST_START_TEST (blurs_keep_their_scratch_within_three_frames)
{
  static const gdouble sigmas[] = { 2, 9, 16, 17, 24, 32, 64, 250 };
  const GstVideoInfo info = video_info (layouts[__i__], 3840, 2160);
  g_autoptr (Boxes) face = boxes_new ("inside", 16);
  g_autoptr (Boxes) subject = boxes_new ("outside", 16);
  Boxes *const regions[] = { NULL, face, subject };

  boxes_add (face, 1200, 400, 1400, 1700);
  boxes_add (subject, 1200, 400, 1400, 1700);
  for (gsize i = 0; i < 3 * G_N_ELEMENTS (sigmas); i++) {
    Effect blur = blur_by_default (sigmas[i / 3]);

    blur.boxes = regions[i % 3];
    check_scratch (75, &blur, &info);
    check_scratch (90, &blur, &info);
  }
}
GST_END_TEST

/* With weights, or with the larger kernel, it may take the general path. */
GST_START_TEST (the_widest_blur_keeps_its_scratch_within_three_frames)
{
  const GstVideoInfo info = video_info (layouts[__i__], 3840, 2160);
  g_autoptr (Boxes) subject = boxes_new ("outside", 16);
  g_autoptr (Kernel) box = kernel_new_box (7);

  boxes_add (subject, 1200, 400, 1400, 1700);
  for (gint i = 0; i < 4 * N_BORDERS; i++) {
    Effect blur = blur_by_default (1024);

    blur.boxes = i & 1 ? subject : NULL;
    blur.kernel = i & 2 ? box : NULL;
    blur.border = borders[i / 4];
    check_scratch (75, &blur, &info);
    check_scratch (90, &blur, &info);
  }
}
GST_END_TEST

GST_START_TEST (a_mask_crosses_the_bus_at_its_own_size_and_only_once)
{
  g_autoptr (ConvBackend) backend = backend_on_card (90);
  g_autoptr (Boxes) boxes = boxes_new ("outside", 0);
  const GstVideoInfo info = video_info ("NV12", 3840, 2160);
  const ConvFrame frame = frame_on_device ();
  Effect effect = __i__ ? effect_named ("obscure") : blur_by_default (8);

  boxes_set_figure (boxes, 256);
  effect.boxes = boxes;
  run_frame (backend, &effect, &info);
  assert_equals_int (fake_driver.bytes_uploaded >> 13, 256 * 256 >> 13);
  fake_driver.uploads = 0;
  backend_run_frame (backend, &frame, &frame);
  assert_equals_int (fake_driver.uploads, 0);
}
GST_END_TEST

GST_START_TEST (a_few_ellipses_need_no_upload)
{
  g_autoptr (ConvBackend) backend = backend_on_card (75);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 8);
  const GstVideoInfo info = video_info ("NV12", 3840, 2160);
  Effect effect = effect_named (region_effects[__i__]);

  boxes->are_ellipses = TRUE;
  for (gint i = 0; i < 32; i++)
    boxes_add (boxes, 100 * i, 50 * i, 128, 128);
  effect.boxes = boxes;
  assert_equals_int (run_frame (backend, &effect, &info),
      g_str_equal (effect.region_effect, "fill") ? 1 : 2);
  assert_equals_int (fake_driver.uploads, 0);
}
GST_END_TEST

static Suite *
paths_suite (void)
{
  Suite *suite = suite_create ("paths");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (tcase, fake_driver_install, fake_driver_remove);
  tcase_add_loop_test (
      tcase, each_filter_takes_its_kernel, 0, G_N_ELEMENTS (choices));
  tcase_add_loop_test (
      tcase, a_path_that_declines_says_why, 0, G_N_ELEMENTS (reasons));
  tcase_add_loop_test (tcase, weights_cost_only_the_launches_that_they_need, 0,
      G_N_ELEMENTS (weighted));
  tcase_add_loop_test (
      tcase, a_mask_crosses_the_bus_at_its_own_size_and_only_once, 0, 2);
  tcase_add_loop_test (
      tcase, a_few_ellipses_need_no_upload, 0, N_REGION_EFFECTS);
  tcase_add_test (tcase, the_general_path_can_write_constants_alone);
  tcase_add_test (tcase, a_kernel_is_loaded_by_itself_at_its_first_use);
  tcase_add_loop_test (
      tcase, only_code_that_waits_gets_a_dependent_launch, 0, 2);
  tcase_add_loop_test (
      tcase, blurs_keep_their_scratch_within_three_frames, 0, N_LAYOUTS);
  tcase_add_loop_test (tcase,
      the_widest_blur_keeps_its_scratch_within_three_frames, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, paths_suite);
}
