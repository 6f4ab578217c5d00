/* SPDX-License-Identifier: MIT */

/* The CUDA backend's host code, on a fake driver. */

#include "cuda/backend.h"
#include "cuda/runtime/module.h"
#include "cuda/runtime/pinned.h"
#include "tests/support/direct.h"
#include "tests/support/fake_driver.h"
#include "tests/support/filter.h"
#include "tests/support/gpu.h"

static void
check_refusal (gint device_id, const gchar *reason)
{
  g_autoptr (Filter) strict = filter_new ("backend=cuda");
  g_autoptr (Filter) lenient = filter_new ("");

  g_object_set (strict->element, "cuda-device-id", device_id, NULL);
  assert_equals_int (gst_element_set_state (strict->element, GST_STATE_PAUSED),
      GST_STATE_CHANGE_FAILURE);
  filter_assert_message (strict, GST_MESSAGE_ERROR, reason);
  filter_assert_active_backend (strict, "none");

  g_object_set (lenient->element, "cuda-device-id", device_id, NULL);
  filter_start (lenient);
  filter_assert_message (lenient, GST_MESSAGE_WARNING, reason);
  filter_assert_active_backend (lenient, "cpu");
  fake_driver_assert_nothing_held ();
}

GST_START_TEST (says_why_a_gpu_is_unusable)
{
  check_refusal (1, "there is no device 1");
  fake_driver.devices = 0;
  check_refusal (-1, "finds no device");
  fake_driver.version = 11040;
  check_refusal (-1, "driver is too old: it offers CUDA 11.4");
}
GST_END_TEST

static GstFlowReturn
push_frame (Filter *filter, const gchar *format)
{
  const GstVideoInfo info = video_info (format, 40, 30);
  g_autoptr (Picture) in = picture_new (&info);

  filter_set_info (filter, &info);
  return gst_harness_push (filter->harness, picture_to_buffer (in));
}

/* Machine code needs only the major version. */
GST_START_TEST (ptx_needs_the_minor_version_too)
{
  g_autofree gchar *reason = g_strdup_printf (
      "compute capability 13.0: this build has no machine code for it, and its PTX needs a driver for CUDA %d.%d",
      CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);

  fake_driver.capability = 130;
  fake_driver.refuses_ptx = TRUE;
  check_refusal (-1, reason);
}
GST_END_TEST

/* Returns the error of a launch on the fake's one card, or NULL. */
static gchar *
try_launch (ConvCudaLaunch launch)
{
  extern const ConvCudaImage conv_matrix_images[];
  ConvCudaDevice *gpu = gpu_open ();
  ConvCudaModule module = { .device = gpu, .images = conv_matrix_images };
  g_autoptr (GError) error = NULL;

  conv_cuda_module_launch (&module, &launch, NULL, &error);
  conv_cuda_module_clear (&module);
  gpu_close (gpu);
  return error ? g_strdup (error->message) : NULL;
}

GST_START_TEST (a_launch_that_cannot_work_is_an_error)
{
  g_autofree gchar *unknown =
      try_launch ((ConvCudaLaunch) { "matrix_maps", .threads = 32 });
  g_autofree gchar *large = try_launch ((ConvCudaLaunch) {
      "matrix_map", .threads = 32, .shared_bytes = 1 << 17 });

  assert_equals_string (unknown, "there is no kernel matrix_maps");
  assert_contains (large, "needs 131072 bytes of shared memory");
  assert_equals_int (fake_driver.launches, 0);
}
GST_END_TEST

GST_START_TEST (under_its_limits_no_more_blocks_run_than_on_a_t4)
{
  static const struct {
    gint threads, shared_bytes, blocks;
  } launches[] = { { 32, 0, 16 }, { 256, 0, 4 }, { 128, 20000, 3 },
    { 128, 64 << 10, 1 } };

  g_setenv ("CUDACONV_LIMITS", "t4", TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (launches); i++) {
    fail_if (try_launch (
        (ConvCudaLaunch) { "matrix_map", .threads = launches[i].threads,
            .shared_bytes = launches[i].shared_bytes }));
    /* The fake has 100 KiB, and a block takes one more than it asks for. */
    assert_equals_int ((100 << 10) / (fake_driver.last_shared_bytes + 1024),
        launches[i].blocks);
  }

  g_autofree gchar *large = try_launch ((ConvCudaLaunch) {
      "matrix_map", .threads = 32, .shared_bytes = (64 << 10) + 1 });

  g_unsetenv ("CUDACONV_LIMITS");
  assert_contains (large, "and the GPU has 65536");
}
GST_END_TEST

GST_START_TEST (a_frame_is_one_launch_and_no_allocation)
{
  g_autoptr (Filter) filter = filter_new ("backend=cuda sigma=1");

  filter_start (filter);
  assert_equals_int (push_frame (filter, layouts[__i__]), GST_FLOW_OK);
  fake_driver.allocations = 0;
  for (gint sigma = 2; sigma <= 16; sigma++) {
    g_object_set (filter->element, "sigma", (gdouble) sigma, NULL);
    assert_equals_int (push_frame (filter, layouts[__i__]), GST_FLOW_OK);
  }
  assert_equals_int (fake_driver.launches, 16);
  assert_equals_int (fake_driver.allocations, 0);
}
GST_END_TEST

/* With nothing in device memory but the two frames, and on the tensor cores the
 * taps. Neutral chroma in planes of its own may be one more launch. */
GST_START_TEST (a_color_step_is_fused_with_its_filter)
{
  static const gchar *const settings[] = { "color=luminance", "color=rgby",
    "color=luminance sigma=2", "color=rgby sigma=1",
    "color=luminance kernel=sobel-x response=magnitude",
    "color=by kernel=disk:3" };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (settings); i++) {
    g_autofree gchar *properties =
        g_strconcat ("backend=cuda alpha-mode=blur ", settings[i / 2], NULL);
    g_autoptr (Filter) filter = filter_new (properties);
    const GstVideoInfo info = video_info (formats[__i__], 1, 1);
    const gboolean has_three = strstr (properties, "rgby") != NULL;
    const gboolean fills_chroma = !has_three && i % 2 == 0 &&
        GST_VIDEO_INFO_IS_YUV (&info) && !GST_VIDEO_INFO_HAS_ALPHA (&info);

    fake_driver.launches = fake_driver.allocations = 0;
    filter_start (filter);
    filter_ask_for_format (filter, i % 2 && !has_three ? "GRAY8" : NULL);
    assert_equals_int (push_frame (filter, formats[__i__]), GST_FLOW_OK);

    const gboolean is_fused_mma =
        g_str_has_prefix (fake_driver.last_kernel, "fused_");

    assert_equals_int (
        fake_driver.launches, 1 + (fills_chroma && !is_fused_mma));
    assert_equals_int (fake_driver.allocations,
        2 + (is_fused_mma && strstr (properties, "sigma")));
  }
}
GST_END_TEST

static void
count_release (gpointer count)
{
  (*(gint *) count)++;
}

GST_START_TEST (a_borrowed_context_is_held_as_long_as_it_is_needed)
{
  gint releases = 0;
  ConvCudaContext *context = conv_cuda_context_new_borrowed (
      &releases, &releases, count_release, NULL);
  ConvBackend *backend = conv_cuda_backend_new (context, 0, NULL);
  ConvPinned *pinned = conv_pinned_new (context, 100);

  conv_cuda_context_unref (context);
  assert_equals_int (fake_driver.contexts, 0);
  conv_backend_free (backend);
  assert_equals_int (releases, 0);
  conv_pinned_free (pinned);
  assert_equals_int (releases, 1);
  fake_driver_assert_nothing_held ();
}
GST_END_TEST

static gboolean
is_pinned (GstBuffer *buffer)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));

  const gboolean pinned = fake_driver_has_pinned (map.data);

  gst_buffer_unmap (buffer, &map);
  return pinned;
}

static Filter *
started_blur (const GstVideoInfo *info)
{
  Filter *filter = filter_new ("backend=cuda sigma=2 border=wrap");

  filter_start (filter);
  filter_set_info (filter, info);
  return filter;
}

GST_START_TEST (pinned_frames_cross_the_bus_once_and_outlive_the_element)
{
  const GstVideoInfo info = video_info ("RGBA", 1920, 1080);
  Filter *filter = started_blur (&info);
  GstBufferPool *pool = harness_get_pool (filter->harness);
  GstBuffer *in = pool_get_buffer (pool);
  GstBuffer *out = filter_push (filter, gst_buffer_ref (in));

  fail_unless (is_pinned (in) && is_pinned (out));
  fail_unless (fake_driver.pinned_bytes < 3 * info.size);
  fail_unless (fake_driver.launches > 1);
  assert_equals_int (fake_driver.bytes_up, info.size);
  assert_equals_int (fake_driver.bytes_down, info.size);

  pool_free (pool);
  filter_free (filter);
  assert_equals_int (fake_driver.contexts, 1);
  assert_equals_int (gst_buffer_memset (out, 0, 1, info.size), info.size);
  gst_buffer_unref (in);
  gst_buffer_unref (out);
  fake_driver_assert_nothing_held ();
}
GST_END_TEST

/* A frame takes 3.5 MiB. */
GST_START_TEST (foreign_frames_are_staged_as_far_as_pinning_goes)
{
  static const struct {
    const gchar *cap;
    gboolean refuses;
    gint pinned_frames;
  } cases[] = { { "", FALSE, 2 }, { "4", FALSE, 1 }, { "0", FALSE, 0 },
    { "", TRUE, 0 } };
  const GstVideoInfo info = video_info ("RGBA", 1280, 720);

  g_setenv ("CUDACONV_PINNED_MIB", cases[__i__].cap, TRUE);
  fake_driver.refuses_pinning = cases[__i__].refuses;

  g_autoptr (Filter) filter = started_blur (&info);

  gst_buffer_unref (
      filter_push (filter, gst_buffer_new_allocate (NULL, info.size, NULL)));
  assert_equals_int (
      fake_driver.pinned_bytes / info.size, cases[__i__].pinned_frames);
  assert_equals_int (
      fake_driver.pageable_copies == 0, cases[__i__].pinned_frames == 2);
  assert_equals_int (fake_driver.bytes_up, info.size);
}
GST_END_TEST

/* The copy shares the memory, so the pool drops the buffer. */
GST_START_TEST (memory_that_a_pool_drops_is_not_pinned_anew)
{
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  g_autoptr (Filter) filter = started_blur (&info);

  for (gint i = 0; i < 10; i++) {
    GstBuffer *out =
        filter_push (filter, gst_buffer_new_allocate (NULL, info.size, NULL));
    g_autoptr (GstBuffer) copy = gst_buffer_copy (out);

    fail_unless (is_pinned (copy));
    gst_buffer_unref (out);
  }
  assert_equals_int (
      fake_driver.pinnings, 2); /* with the input's staging buffer */
}
GST_END_TEST

GST_START_TEST (a_sinks_own_pool_is_used)
{
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  g_autoptr (Filter) filter = filter_new ("backend=cuda sigma=2");

  filter_start (filter);
  harness_propose_own_pool (filter->harness);
  filter_set_info (filter, &info);

  g_autoptr (GstBuffer) out =
      filter_push (filter, gst_buffer_new_allocate (NULL, info.size, NULL));

  assert_equals_string (G_OBJECT_TYPE_NAME (out->pool), "OwnPool");
  fail_if (is_pinned (out));
  assert_equals_int (fake_driver.pageable_copies, 0);
}
GST_END_TEST

GST_START_TEST (a_failure_after_the_last_frame_is_reported)
{
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  g_autoptr (Filter) filter = started_blur (&info);

  fake_driver.failing_call =
      fake_driver.calls + 2; /* after entering the context */
  gst_harness_push_event (filter->harness, gst_event_new_eos ());
  filter_assert_message (
      filter, GST_MESSAGE_ERROR, "last frames: cuStreamSynchronize failed");
}
GST_END_TEST

GST_START_TEST (leaving_passthrough_gives_upstream_a_new_pool)
{
  g_autoptr (Filter) filter = filter_new ("backend=cuda");

  filter_start (filter);
  assert_equals_int (push_frame (filter, "NV12"), GST_FLOW_OK);
  assert_equals_int (fake_driver.pinned_bytes, 0);
  filter_upstream_was_asked (filter);
  g_object_set (filter->element, "sigma", 1.0, NULL);
  assert_equals_int (push_frame (filter, "NV12"), GST_FLOW_OK);
  fail_unless (filter_upstream_was_asked (filter));
}
GST_END_TEST

GST_START_TEST (rows_go_one_by_one_if_their_pitch_is_refused)
{
  const GstVideoInfo info = video_info ("RGBA", 64, 48);
  g_autoptr (Filter) filter = started_blur (&info);

  fake_driver.refuses_pitches = TRUE;
  gst_buffer_unref (
      filter_push (filter, gst_buffer_new_allocate (NULL, info.size, NULL)));
  assert_equals_int (fake_driver.bytes_up, info.size);
  assert_equals_int (fake_driver.bytes_down, info.size);
}
GST_END_TEST

GST_START_TEST (the_library_waits_unless_it_has_the_callers_stream)
{
  g_autoptr (CudaconvContext) context =
      matrix_context_new (CUDACONV_BACKEND_CUDA, 0);
  const CudaconvMatrix in = { (gpointer) FAKE_DEVICE_ADDRESS, 64, 64,
    .memory = CUDACONV_MEMORY_DEVICE };
  CudaconvMatrix out = in;
  CudaconvGaussianParams params = CUDACONV_GAUSSIAN_PARAMS_INIT;
  gint stream = 0;

  out.data = (gpointer) (FAKE_DEVICE_ADDRESS + (1 << 20));
  assert_ok (cudaconv_context_set_stream (context, &stream));
  fake_driver.waits = 0;
  for (gint sigma = 1; sigma <= 8; sigma++) {
    params.sigma = sigma;
    assert_ok (cudaconv_gaussian (context, &in, &params, &out));
  }
  fail_unless (fake_driver.last_stream == (gpointer) &stream);
  assert_equals_int (fake_driver.launches, 8);
  assert_equals_int (fake_driver.waits, 0);

  assert_ok (cudaconv_context_set_stream (context, NULL));
  assert_equals_int (fake_driver.waits, 1);
  assert_ok (cudaconv_gaussian (context, &in, &params, &out));
  fail_if (fake_driver.last_stream == (gpointer) &stream);
  assert_equals_int (fake_driver.waits, 2);
}
GST_END_TEST

static void
queue_kernels (CudaconvContext *context, gfloat first_tap, gint count)
{
  gfloat taps[9] = { 0 };
  const CudaconvMatrix kernel = { taps, 3, 3 };
  const CudaconvMatrix in = { (gpointer) FAKE_DEVICE_ADDRESS, 64, 64,
    .memory = CUDACONV_MEMORY_DEVICE };
  const CudaconvMatrix out = { (gpointer) (FAKE_DEVICE_ADDRESS + (1 << 20)), 66,
    66, .memory = CUDACONV_MEMORY_DEVICE };

  for (gint i = 0; i < count; i++) {
    taps[0] = first_tap + (gfloat) i;
    assert_ok (cudaconv_conv2 (context, &in, &kernel, NULL, &out));
  }
}

GST_START_TEST (taps_are_kept_until_the_stream_has_read_them)
{
  CudaconvContext *context = matrix_context_new (CUDACONV_BACKEND_CUDA, 0);
  gint stream = 0;

  assert_ok (cudaconv_context_set_stream (context, &stream));
  queue_kernels (context, 1, 1);

  const FakeDriver before = fake_driver;

  fake_driver.is_busy = TRUE;
  queue_kernels (context, 10, 20);
  fake_driver.is_busy = FALSE;
  queue_kernels (context, 100, 1);
  assert_equals_int (fake_driver.uploads, before.uploads + 21);
  assert_equals_int (fake_driver.waits, before.waits);
  assert_equals_int (fake_driver.resources, before.resources);
  cudaconv_context_free (context);
  fake_driver_assert_nothing_held ();
}
GST_END_TEST

static void
set_up (void)
{
  g_unsetenv ("CUDACONV_PINNED_MIB");
  fake_driver_install ();
}

static Suite *
driver_suite (void)
{
  Suite *suite = suite_create ("driver");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (tcase, set_up, fake_driver_remove);
  tcase_add_test (tcase, ptx_needs_the_minor_version_too);
  tcase_add_test (tcase, a_launch_that_cannot_work_is_an_error);
  tcase_add_test (tcase, under_its_limits_no_more_blocks_run_than_on_a_t4);
  tcase_add_test (tcase, says_why_a_gpu_is_unusable);
  tcase_add_loop_test (
      tcase, a_frame_is_one_launch_and_no_allocation, 0, N_BYTE_LAYOUTS);
  tcase_add_loop_test (
      tcase, a_color_step_is_fused_with_its_filter, 0, N_FORMATS);
  tcase_add_test (tcase, a_borrowed_context_is_held_as_long_as_it_is_needed);
  tcase_add_test (
      tcase, pinned_frames_cross_the_bus_once_and_outlive_the_element);
  tcase_add_loop_test (
      tcase, foreign_frames_are_staged_as_far_as_pinning_goes, 0, 4);
  tcase_add_test (tcase, memory_that_a_pool_drops_is_not_pinned_anew);
  tcase_add_test (tcase, a_sinks_own_pool_is_used);
  tcase_add_test (tcase, a_failure_after_the_last_frame_is_reported);
  tcase_add_test (tcase, leaving_passthrough_gives_upstream_a_new_pool);
  tcase_add_test (tcase, rows_go_one_by_one_if_their_pitch_is_refused);
  tcase_add_test (tcase, the_library_waits_unless_it_has_the_callers_stream);
  tcase_add_test (tcase, taps_are_kept_until_the_stream_has_read_them);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, driver_suite);
}
