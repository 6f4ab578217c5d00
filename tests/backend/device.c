/* SPDX-License-Identifier: MIT */

/* The CUDA backend on frames in device memory, with a borrowed context and
 * stream. */

#include "cuda/runtime/transfer.h"
#include "tests/support/gpu.h"
#include "tests/support/suite.h"

static ConvCudaDevice *gpu;
static ConvBackend *backend;

static void
set_up (void)
{
  gpu = gpu_open ();
  backend = gpu_lend_to_backend (gpu);
}

static void
tear_down (void)
{
  conv_backend_free (backend);
  /* What was borrowed is still there. */
  fail_unless (conv_cuda_device_wait (gpu, NULL));
  gpu_close (gpu);
}

static gboolean
memories_equal (const Picture *a, const Picture *b)
{
  return memcmp (a->frame.map[0].data, b->frame.map[0].data,
             a->frame.map[0].size) == 0;
}

/* The route through host memory has aligned rows, and writes nothing but the
 * window. In device memory, every byte must come out the same. */
static void
check_like_host (
    const Picture *in, const GstVideoInfo *out_info, ConvRect window)
{
  g_autoptr (Picture) expected = picture_new (out_info);
  g_autoptr (Picture) out = picture_new (out_info);
  const ConvFrame host_in = picture_as_frame (in);
  const ConvFrame host_out = picture_as_frame (expected);
  GpuPicture source = gpu_upload (gpu, in);
  GpuPicture target = gpu_upload (gpu, out);
  const GstVideoInfo *info = &in->frame.info;

  backend_run_window (backend, &host_in, &host_out, window);
  backend_run_window (backend, &source.frame, &target.frame, window);
  gpu_download (gpu, &target, out);
  fail_unless (memories_equal (expected, out), "%s %dx%d stride %d",
      GST_VIDEO_INFO_NAME (info), info->width, info->height, info->stride[0]);
  gpu_picture_clear (gpu, &source);
  gpu_picture_clear (gpu, &target);
}

static ConvRect
random_window (GRand *rand, const GstVideoInfo *info)
{
  ConvRect window = { 0 };

  window.x = g_rand_int_range (rand, 0, info->width);
  window.y = g_rand_int_range (rand, 0, info->height);
  window.width = g_rand_int_range (rand, 0, info->width - window.x) + 1;
  window.height = g_rand_int_range (rand, 0, info->height - window.y) + 1;
  return window;
}

static void
check_on_device (const Effect *effect, GstVideoInfo info, gint padding,
    gboolean bottom_up, GRand *rand)
{
  GstVideoInfo out_info = video_info_after (effect, &info);

  video_info_pad (&info, padding, bottom_up);
  video_info_pad (&out_info, padding, bottom_up);
  backend_set_effect (backend, effect, &info);

  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  check_like_host (in, &out_info, conv_layout_rect (&backend->plan->out));
  check_like_host (in, &out_info, random_window (rand, &out_info));
}

GST_START_TEST (weights_take_any_stride_offset_and_window)
{
  static const gint rows[][2] = { { 288, 0 }, { 264, 4 }, { 277, 0 },
    { 131, 1 } };
  static const gdouble sigmas[] = { 2, 7, 15, 20 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  g_autoptr (Boxes) subject = boxes_new ("outside", 5);

  boxes_add (subject, 100, 20, 200, 30);
  for (gint i = 0; i < 32; i++) {
    GstVideoInfo info = video_info (layouts[__i__], rows[i % 4][0], 77);
    Effect blur = blur_by_default (sigmas[i / 4 % 4]);

    blur.border = borders[i % N_BORDERS];
    blur.boxes = i < 16 ? subject : NULL;
    video_info_pad (&info, rows[i % 4][1], i % 3 == 0);
    backend_set_effect (backend, &blur, &info);

    g_autoptr (Picture) in = picture_new_logo (&info);

    picture_fill_alpha (in, (Box) { 0, 0, info.width, 40 }, 255);
    check_like_host (in, &info, conv_layout_rect (&backend->plan->out));
    check_like_host (in, &info, random_window (rand, &info));
  }
}
GST_END_TEST

/* Segments of many steps, so that a block meets a translucent pixel late. */
GST_START_TEST (a_large_frame_may_stop_being_opaque_anywhere)
{
  static const gdouble sigmas[] = { 2, 5, 8, 10, 16 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  const GstVideoInfo info = video_info ("BGRA", 3840, 2160);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Effect blur = blur_by_default (sigmas[__i__ / 2]);

  blur.amount = __i__ % 2 ? 0.5 : 1;
  picture_punch_holes (in, rand, 300, 6);
  backend_set_effect (backend, &blur, &info);
  check_like_host (in, &info, conv_layout_rect (&backend->plan->out));
}
GST_END_TEST

GST_START_TEST (any_stride_offset_and_window)
{
  /* Widths and paddings that align rows to 16 bytes, to 4, and to nothing. */
  static const gint rows[][2] = { { 288, 0 }, { 32, 16 }, { 264, 4 }, { 24, 8 },
    { 277, 0 }, { 131, 1 }, { 1, 3 } };
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gsize i = 0; i < N_BORDERS * G_N_ELEMENTS (rows); i++) {
    const gint *row = rows[i / N_BORDERS];
    const GstVideoInfo info =
        video_info (layouts[__i__], row[0], g_rand_int_range (rand, 1, 90));
    Effect blur = random_blur (rand);
    g_autoptr (Kernel) kernel = random_kernel (rand, &info);
    Effect effect = random_effect (rand, kernel);

    blur.border = effect.border = borders[i % N_BORDERS];
    check_on_device (&blur, info, row[1], i % 3 == 0, rand);
    check_on_device (&effect, info, row[1], i % 3 == 0, rand);

    const Effect plain = blur_with_sigma (0);
    Effect map = i % 2 ? blur : plain;
    GstVideoInfo fields = info;

    random_add_color (rand, &map);
    fields.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    check_on_device (
        &map, i % 4 == 1 ? fields : info, row[1], i % 3 == 0, rand);
    check_on_device (&blur, fields, row[1], i % 3 == 0, rand);
  }
}
GST_END_TEST

GST_START_TEST (regions_with_any_stride_and_window)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 12; i++) {
    const GstVideoInfo info =
        video_info (layouts[__i__], i < 6 ? 288 : 277, 71);
    g_autoptr (Boxes) boxes =
        boxes_new (i % 4 ? "inside" : "outside", i % 2 * 5);
    Effect blur = random_blur (rand);

    boxes_scatter (boxes, rand, i < 9 ? 6 : 300, i < 9 ? 90 : 8, &info);
    blur.boxes = boxes;
    check_on_device (&blur, info, i % 6 < 4 ? 0 : 4, i % 3 == 0, rand);
  }
}
GST_END_TEST

GST_START_TEST (shapes_and_effects_with_any_stride_and_window)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);

  for (gint i = 0; i < 12; i++) {
    const GstVideoInfo info =
        video_info (layouts[__i__], i < 6 ? 288 : 277, 71);
    g_autoptr (Boxes) boxes = boxes_new_random (rand, &info);
    Effect effect =
        i % 4 < 3 ? effect_named (region_effects[i % 4]) : random_blur (rand);

    effect.boxes = i == 5 ? NULL : boxes;
    check_on_device (&effect, info, i % 6 < 4 ? 0 : 4, i % 3 == 0, rand);
  }
}
GST_END_TEST

/* Only on a tall frame does a block walk far enough to reuse its tiles. */
GST_START_TEST (tall_frames)
{
  static const gdouble sigmas[] = { 2, -5, 8, -10, 16, -16 };
  const GstVideoInfo info = video_info (layouts[__i__], 1031, 4099);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) out = picture_new (&info);
  const ConvFrame source = picture_as_frame (in);
  const ConvFrame target = picture_as_frame (out);

  for (gsize i = 0; i < G_N_ELEMENTS (sigmas); i++) {
    Effect blur = blur_with_sigma (sigmas[i]);

    blur.border = borders[(i + __i__) % N_BORDERS];
    backend_set_effect (backend, &blur, &info);
    backend_run_frame (backend, &source, &target);
    fail_unless (accuracy_holds_on_noise (
                     reference_compare (&blur, &in->frame, &out->frame, 29)),
        "%s", effect_describe (&blur));
  }
}
GST_END_TEST

GST_START_TEST (new_taps_leave_queued_work_alone)
{
  enum {
    FRAMES = 24
  };
  const GstVideoInfo info = video_info ("GRAY8", 1279, 719);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Picture) out = picture_new (&info);
  GpuPicture source = gpu_upload (gpu, in);
  GpuPicture targets[FRAMES];
  Effect effects[FRAMES];
  Kernel *kernels[FRAMES];

  for (gint i = 0; i < FRAMES; i++) {
    targets[i] = gpu_upload (gpu, out);
    kernels[i] = kernel_new_noise (FRAMES + 3 - i, 9);
    effects[i] = __i__ ? effect_with_kernel (kernels[i])
                       : blur_with_sigma (i % 2 ? 20 - 0.5 * i : 1);
  }
  for (gint i = 0; i < FRAMES; i++) {
    backend_set_effect (backend, &effects[i], &info);
    backend_run_frame (backend, &source.frame, &targets[i].frame);
  }
  for (gint i = 0; i < FRAMES; i++) {
    gpu_download (gpu, &targets[i], out);
    fail_unless (accuracy_is_within_a_code (
        reference_compare (&effects[i], &in->frame, &out->frame, 50)));
    gpu_picture_clear (gpu, &targets[i]);
    kernel_free (kernels[i]);
  }
  gpu_picture_clear (gpu, &source);
}
GST_END_TEST

/* Rows 128 MiB apart span 5 GiB. */
GST_START_TEST (rows_may_lie_past_4_gib)
{
  const GstVideoInfo info = video_info (layouts[__i__], 300, 40);
  g_autoptr (Kernel) small = kernel_new_noise (3, 3);
  g_autoptr (Kernel) large = kernel_new_noise (13, 13);
  g_autoptr (Boxes) boxes = boxes_new ("inside", 0);
  Effect effects[] = { blur_with_sigma (2), blur_with_sigma (2),
    blur_with_sigma (40), effect_with_kernel (small),
    effect_with_kernel (large), effect_with_color ("luminance"),
    effect_named ("obscure") };
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  ConvCudaBuffer memory = gpu_buffer_new (gpu, NULL, (gsize) info.height << 27);
  ConvFrame source = { CONV_MEMORY_DEVICE };
  ConvFrame target = { CONV_MEMORY_DEVICE };

  boxes_add (boxes, 20, 10, 200, 29);
  effects[0].boxes = boxes;
  for (gsize i = 0; i < CONV_MAX_PLANES; i++) {
    source.data[i] = memory.data + i * 8192;
    target.data[i] = source.data[i] + 4096;
    source.stride[i] = target.stride[i] = 1 << 27;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (effects); i++) {
    g_autoptr (Picture) out = picture_new (&info);

    backend_set_effect (backend, &effects[i], &info);

    const ConvLayout *layout = &backend->plan->in;
    const ConvCopy up = { layout, picture_as_frame (in), source };
    const ConvCopy down = { layout, target, picture_as_frame (out) };
    const ConvRect all = conv_layout_rect (layout);

    fail_unless (conv_cuda_frame_copy (gpu, &up, all, gpu->stream, NULL));
    backend_run_frame (backend, &source, &target);
    fail_unless (conv_cuda_frame_copy (gpu, &down, all, gpu->stream, NULL) &&
        conv_cuda_device_wait (gpu, NULL));
    assert_within_a_code (&effects[i], in, out);
  }
  conv_cuda_buffer_clear (&memory, gpu);
}
GST_END_TEST

static Suite *
device_suite (void)
{
  Suite *suite = suite_create ("device");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_checked_fixture (small, set_up, tear_down);
  tcase_add_checked_fixture (large, set_up, tear_down);
  tcase_add_loop_test (small, any_stride_offset_and_window, 0, N_LAYOUTS);
  tcase_add_loop_test (small, regions_with_any_stride_and_window, 0, N_LAYOUTS);
  tcase_add_loop_test (
      small, shapes_and_effects_with_any_stride_and_window, 0, N_LAYOUTS);
  tcase_add_loop_test (
      small, weights_take_any_stride_offset_and_window, 0, N_LAYOUTS);
  tcase_add_loop_test (
      large, a_large_frame_may_stop_being_opaque_anywhere, 0, 10);
  tcase_add_loop_test (large, tall_frames, 0, N_LAYOUTS);
  tcase_add_loop_test (large, new_taps_leave_queued_work_alone, 0, 2);
  tcase_add_loop_test (large, rows_may_lie_past_4_gib, 0, N_LAYOUTS);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, device_suite);
}
