/* SPDX-License-Identifier: MIT */

/* Every format, and interlaced video, against the reference, on every route. */

#include "tests/support/filter.h"

typedef enum {
  NO_KERNEL,
  MATRIX,
  AXES,
  EDGES,
} KernelKind;

static const struct {
  const gchar *color;
  gdouble sigma;
  KernelKind kernel;
  const gchar *format;
} work[] = {
  { NULL, 1.5 },
  { NULL, -1 },
  { NULL, 0, MATRIX },
  { NULL, 0, AXES },
  { NULL, 0, EDGES },
  { NULL, 1, MATRIX },
  { "luminance" },
  { "luminance-ntsc" },
  { "luma" },
  { "red" },
  { "green" },
  { "blue" },
  { "rg" },
  { "by" },
  { "rgby" },
  { "luminance", 2 },
  { "luminance", 0, EDGES },
  { "luma", 1 },
  { "by", 1, MATRIX },
  { "rgby", -1 },
  { "rgby", 0, MATRIX },
  { "rgby", 0, EDGES },
  { "luminance", 0, NO_KERNEL, "GRAY8" },
  { "luma", 2, NO_KERNEL, "GRAY8" },
  { "blue", 0, AXES, "GRAY8" },
  { "rg", 0, NO_KERNEL, "GRAY16_LE" },
  { "luminance-ntsc", 0, EDGES, "GRAY16_LE" },
  { "rgby", 0, NO_KERNEL, "RGBA64_LE" },
  { "rgby", 2, NO_KERNEL, "RGBA64_LE" },
  { "rgby", 0, MATRIX, "RGBA64_LE" },
  { "rgby", 0, EDGES, "RGBA64_LE" },
};

static Kernel *
new_kernel (KernelKind kind)
{
  static const gdouble sobel[] = { 1, 0, -1, 2, 0, -2, 1, 0, -1 };

  if (kind == NO_KERNEL)
    return NULL;
  if (kind != EDGES)
    return kind == MATRIX ? kernel_new_noise (4, 5)
                          : kernel_new_noise_axes (7, 4);

  Kernel *kernel = kernel_new (3, 3, sobel);

  kernel->response = "magnitude";
  kernel->gain = 0.25;
  return kernel;
}

static void
check (Filter *filter, const Effect *effect, const GstVideoInfo *info)
{
  filter_set_effect (filter, effect);
  filter_ask_for_format (filter, effect->format);
  filter_check (filter, effect, info);
}

GST_START_TEST (every_format_through_blur_kernel_and_color)
{
  /* Width, height, padding, and whether it is interlaced. */
  static const gint frames[][4] = { { 1, 1, 0, 0 }, { 5, 3, 3, 0 },
    { 147, 37, 21, 0 }, { 64, 18, 16, 0 }, { 3, 1, 2, 1 }, { 19, 2, 0, 1 },
    { 35, 22, 7, 1 }, { 18, 23, 1, 1 } };
  g_autoptr (Filter) filter = filter_new_on_route ();

  for (gsize i = 0; i < G_N_ELEMENTS (frames) * G_N_ELEMENTS (work); i++) {
    const gint *frame = frames[i / G_N_ELEMENTS (work)];
    const gsize row = i % G_N_ELEMENTS (work);
    GstVideoInfo info = video_info (formats[__i__], frame[0], frame[1]);
    g_autoptr (Kernel) kernel = new_kernel (work[row].kernel);
    Effect effect = effect_with_color (work[row].color);

    effect.sigma = work[row].sigma;
    effect.kernel = kernel;
    effect.format = work[row].format;
    effect.border = borders[i % N_BORDERS];
    effect.alpha_mode = alpha_modes[i % N_ALPHA_MODES];
    if (frame[3])
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    video_info_pad (&info, frame[2], i % 7 == 0);
    check (filter, &effect, &info);
  }
  fail_if (filter_pop_message (filter, GST_MESSAGE_WARNING));
}
GST_END_TEST

GST_START_TEST (color_steps_go_with_every_other_property)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 40; i++) {
    const gint width = g_rand_int_range (rand, 1, i % 4 == 0 ? 12 : 300);
    GstVideoInfo info =
        video_info (formats[__i__], width, g_rand_int_range (rand, 1, 70));
    g_autoptr (Kernel) kernel = random_kernel (rand, &info);
    Effect effect = i % 3 ? random_effect (rand, kernel) : random_blur (rand);

    if (i % 5 == 0) {
      info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
      kernel->shape = "same";
    }
    random_add_color (rand, &effect);
    video_info_pad (&info, g_rand_int_range (rand, 0, 20), i % 7 == 3);
    check (filter, &effect, &info);
  }
}
GST_END_TEST

/* One float32 sum of these would be dozens of codes off. */
GST_START_TEST (long_sums_keep_sixteen_bits)
{
  static const gint sizes[][2] = { { 15, 15 }, { 23, 23 }, { 255, 255 },
    { 601, 1 }, { 1, 301 }, { 4095, 1 } };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY16_LE", 60, 40);
  g_autoptr (Picture) in = picture_new_noise (&info, 254, 255);

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autoptr (Kernel) kernel = sizes[i][0] == sizes[i][1]
        ? kernel_new_noise (sizes[i][0], sizes[i][1])
        : kernel_new_noise_axes (sizes[i][0], sizes[i][1]);
    const Effect effect = effect_with_kernel (kernel);

    filter_set_effect (filter, &effect);

    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_accurate_on_noise (&effect, in, out);
  }
}
GST_END_TEST

GST_START_TEST (mixed_video_follows_each_buffers_flag)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=2");
  const Effect blur = blur_by_default (2);
  GstVideoInfo info = video_info (layouts[__i__], 21, 14);

  info.interlace_mode = GST_VIDEO_INTERLACE_MODE_MIXED;
  for (gint i = 0; i < 5; i++) {
    g_autoptr (Picture) noise = picture_new_noise (&info, 0, 255);
    GstBuffer *buffer = picture_to_buffer (noise);
    const gboolean has_fields = i % 3 > 0;

    if (has_fields)
      GST_BUFFER_FLAG_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);

    g_autoptr (Picture) in = picture_from_buffer (&info, buffer);
    g_autoptr (Picture) out = filter_apply (filter, in);

    assert_equals_int (frame_count_fields (&in->frame), 1 + has_fields);
    assert_equals_int (frame_count_fields (&out->frame), 1 + has_fields);
    assert_within_a_code (&blur, in, out);
  }
}
GST_END_TEST

/* GStreamer's converters read a fourth row of chroma for the last of six. */
GST_START_TEST (an_interlaced_frame_has_no_green_last_row)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=1");
  GstVideoInfo info = video_info (__i__ ? "NV12" : "I420", 4, 6);

  info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;

  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) out = filter_apply (filter, in);

  for (gint plane = 1; plane < (gint) GST_VIDEO_INFO_N_PLANES (&info);
      plane++) {
    fail_if (memcmp (picture_row (out, plane, 3), picture_row (out, plane, 1),
        picture_row_bytes (&info, plane)));
  }
}
GST_END_TEST

GST_START_TEST (interlaced_video_keeps_its_size)
{
  g_autoptr (Filter) playing = filter_new_on_route_with ("kernel=box:3");
  g_autoptr (Filter) starting =
      filter_new_on_route_with ("kernel=box:3 shape=full");
  GstVideoInfo info = video_info ("NV12", 16, 16);

  info.interlace_mode = __i__ ? GST_VIDEO_INTERLACE_MODE_MIXED
                              : GST_VIDEO_INTERLACE_MODE_INTERLEAVED;

  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) before = filter_apply (playing, in);

  gst_util_set_object_arg (G_OBJECT (playing->element), "shape", "valid");

  g_autoptr (Picture) after = filter_apply (playing, in);

  assert_equals_int (after->frame.info.width, 16);
  fail_unless (pictures_equal (before, after));
  filter_assert_message (playing, GST_MESSAGE_WARNING,
      "shape=valid cannot change the size of interlaced");

  filter_set_info (starting, &info);
  assert_equals_int (
      gst_harness_push (starting->harness, picture_to_buffer (in)),
      GST_FLOW_ERROR);
  assert_equals_int (gst_harness_buffers_received (starting->harness), 0);
  filter_assert_message (starting, GST_MESSAGE_ERROR,
      "shape=full cannot change the size of interlaced");
}
GST_END_TEST

static Suite *
formats_suite (void)
{
  Suite *suite = suite_create ("formats");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, every_format_through_blur_kernel_and_color, 0, N_FORMATS);
  tcase_add_loop_test (
      tcase, color_steps_go_with_every_other_property, 0, N_FORMATS);
  tcase_add_test (tcase, long_sums_keep_sixteen_bits);
  tcase_add_loop_test (
      tcase, mixed_video_follows_each_buffers_flag, 0, N_LAYOUTS);
  tcase_add_loop_test (tcase, an_interlaced_frame_has_no_green_last_row, 0, 2);
  tcase_add_loop_test (tcase, interlaced_video_keeps_its_size, 0, 2);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, formats_suite);
}
