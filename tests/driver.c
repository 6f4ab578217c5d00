/* SPDX-License-Identifier: MIT */

/* The CUDA backend's host code, on a stand-in driver. */

#include "cuda/backend.h"
#include "tests/support/direct.h"
#include "tests/support/fake_driver.h"
#include "tests/support/filter.h"

static void
assert_nothing_held (void)
{
  assert_equals_int (fake_driver.resources, 0);
  assert_equals_int (fake_driver.contexts, 0);
  assert_equals_int (fake_driver.pushes, 0);
}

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
  assert_nothing_held ();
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

/* Returns whether the failing call came, in starting or in the first frame. */
static gboolean
check_failure (const gchar *properties)
{
  g_autoptr (Filter) filter = filter_new (properties);

  if (gst_element_set_state (filter->element, GST_STATE_PAUSED) ==
      GST_STATE_CHANGE_SUCCESS) {
    filter_start (filter);

    const GstFlowReturn flow = push_frame (filter, "NV12");

    assert_equals_int (
        flow, fake_driver.failed_function ? GST_FLOW_ERROR : GST_FLOW_OK);
    assert_equals_int (
        gst_harness_buffers_received (filter->harness), flow == GST_FLOW_OK);
    if (flow == GST_FLOW_OK)
      return FALSE;
  }

  g_autofree gchar *message = filter_pop_message (filter, GST_MESSAGE_ERROR);

  fail_unless (message && fake_driver.failed_function);
  assert_contains (message, fake_driver.failed_function);
  assert_contains (message, "CUDA_ERROR_OUT_OF_MEMORY");
  return TRUE;
}

GST_START_TEST (each_failing_call_is_named_and_leaks_nothing)
{
  static const gchar *const paths[] = { "backend=cuda sigma=2",
    "backend=cuda sigma=200", "backend=cuda kernel=emboss",
    "backend=cuda kernel=disk:5", "backend=cuda color=rg sigma=1" };
  gboolean failed = TRUE;
  gint call = 0;

  while (failed) {
    fake_driver_install ();
    fake_driver.failing_call = ++call;
    failed = check_failure (paths[__i__]);
    assert_nothing_held ();
  }
  fail_unless (call > 25);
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

/* With nothing in device memory but the two frames. Neutral chroma in planes of
 * its own is one more launch. */
GST_START_TEST (a_color_step_is_fused_with_its_filter)
{
  static const gchar *const settings[] = { "color=luminance", "color=rgby",
    "color=luminance sigma=2", "color=rgby sigma=1",
    "color=luminance kernel=sobel-x response=magnitude",
    "color=by kernel=disk:3" };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (settings); i++) {
    g_autofree gchar *properties =
        g_strconcat ("backend=cuda ", settings[i / 2], NULL);
    g_autoptr (Filter) filter = filter_new (properties);
    const GstVideoInfo info = video_info (formats[__i__], 1, 1);
    const gboolean has_three = strstr (properties, "rgby") != NULL;
    const gboolean fills_chroma = !has_three && i % 2 == 0 &&
        GST_VIDEO_INFO_IS_YUV (&info) && !GST_VIDEO_INFO_HAS_ALPHA (&info);

    fake_driver.launches = fake_driver.allocations = 0;
    filter_start (filter);
    filter_ask_for_format (filter, i % 2 && !has_three ? "GRAY8" : NULL);
    assert_equals_int (push_frame (filter, formats[__i__]), GST_FLOW_OK);
    assert_equals_int (fake_driver.launches, 1 + fills_chroma);
    assert_equals_int (fake_driver.allocations, 2);
  }
}
GST_END_TEST

GST_START_TEST (a_card_before_ampere_takes_no_tensor_kernel)
{
  const ConvCudaOptions options = { 0 };
  const GstVideoInfo info = video_info ("RGBA", 40, 30);
  const Effect blur = blur_with_sigma (16);

  fake_driver.capability = __i__ ? 80 : 75;

  g_autoptr (ConvBackend) backend = conv_cuda_backend_new (&options, NULL);

  backend_set_effect (backend, &blur, &info);
  assert_equals_string (backend_path (backend), __i__ ? "tuned" : "general");
}
GST_END_TEST

GST_START_TEST (what_is_borrowed_is_neither_made_nor_freed)
{
  gint theirs = 0;
  const ConvCudaOptions options = { -1, &theirs, TRUE, &theirs };
  ConvBackend *backend = conv_cuda_backend_new (&options, NULL);

  assert_equals_int (fake_driver.contexts, 0);
  assert_equals_int (fake_driver.resources, 6); /* the modules */
  conv_backend_free (backend);
  assert_nothing_held ();
}
GST_END_TEST

static Suite *
driver_suite (void)
{
  Suite *suite = suite_create ("driver");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (tcase, fake_driver_install, fake_driver_remove);
  tcase_add_test (tcase, says_why_a_gpu_is_unusable);
  tcase_add_loop_test (
      tcase, each_failing_call_is_named_and_leaks_nothing, 0, 5);
  tcase_add_loop_test (
      tcase, a_frame_is_one_launch_and_no_allocation, 0, N_BYTE_LAYOUTS);
  tcase_add_loop_test (
      tcase, a_card_before_ampere_takes_no_tensor_kernel, 0, 2);
  tcase_add_loop_test (
      tcase, a_color_step_is_fused_with_its_filter, 0, N_FORMATS);
  tcase_add_test (tcase, what_is_borrowed_is_neither_made_nor_freed);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, driver_suite);
}
