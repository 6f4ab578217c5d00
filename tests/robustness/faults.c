/* SPDX-License-Identifier: MIT */

/* Each large allocation, and each CUDA call of a fake driver, fails in
 * turn. */

#include "tests/support/filter.h"
#ifdef HAVE_CUDA
#include "tests/support/fake_driver.h"
#endif

/* Whatever grows with the frame comes from these two. The linker sends the
 * product's calls here. */
gpointer try_malloc (gsize size) __asm__ ("__wrap_g_try_malloc");
gpointer try_malloc0 (gsize size) __asm__ ("__wrap_g_try_malloc0");

static gint allocations, failing_allocation; /* atomic; from 1 */

gpointer
try_malloc0 (gsize size)
{
  const gint number = g_atomic_int_add (&allocations, 1) + 1;

  return number == g_atomic_int_get (&failing_allocation) ? NULL
                                                          : g_malloc0 (size);
}

gpointer
try_malloc (gsize size)
{
  return try_malloc0 (size);
}

static void
fail_allocation (gint number)
{
  g_atomic_int_set (&allocations, 0);
  g_atomic_int_set (&failing_allocation, number);
}

static gboolean
allocation_has_failed (void)
{
  return g_atomic_int_get (&allocations) >= failing_allocation;
}

/* One for each path of either backend, and for the effects. */
static const struct {
  const gchar *format, *properties;
} jobs[] = {
  { "NV12", "sigma=2" },
  { "NV12", "sigma=200" },
  { "RGBA", "kernel=emboss" },
  { "RGBA", "sigma=30" },
  { "BGRA", "sigma=3 region=outside rectangles=\"9% 9% 9% 9%\"" },
  { "NV12", "kernel=disk:5" },
  { "NV12", "color=rg sigma=1" },
  { "I420", "kernel=box:5 response=magnitude" },
  { "RGBA64_LE", "sigma=1 kernel=sharpen shape=full alpha-mode=premultiply" },
  { "NV12", "sigma=3 region=inside rectangles=\"0 0 50% 50%\"" },
  { "YUY2",
      "sigma=3 region=outside region-feather=5 rectangles=\"9% 9% 9% 9%\"" },
  { "NV12", "region-effect=obscure" },
  { "RGBA",
      "region-effect=pixelate region=inside polygons=\"0,0 100%,9% 9%,100%\"" },
};

/* The second is large enough for bands and for staging on threads. */
static const ConvSize sizes[] = { { 40, 30 }, { 512, 384 } };

static gchar *
job_properties (gint job, const gchar *backend)
{
  return g_strdup_printf (
      "backend=%s n-threads=2 %s", backend, jobs[job].properties);
}

/* Returns the frame, or NULL after an error. */
static GstBuffer *
try_frame (Filter *filter, gint job, ConvSize size)
{
  const GstVideoInfo info =
      video_info (jobs[job].format, size.width, size.height);
  GstBuffer *in = gst_buffer_new_allocate (NULL, info.size, NULL);

  gst_buffer_memset (in, 0, 90, info.size);
  gst_buffer_memset (in, info.size / 5, 200, info.size / 3);
  filter_set_info (filter, &info);

  const GstFlowReturn flow = gst_harness_push (filter->harness, in);
  GstBuffer *out = gst_harness_try_pull (filter->harness);

  assert_equals_int (flow, out ? GST_FLOW_OK : GST_FLOW_ERROR);
  return out;
}

/* Returns the last frame, or NULL after an error. */
static GstBuffer *
try_job (Filter *filter, gint job)
{
  g_autoptr (GstBuffer) first = try_frame (filter, job, sizes[0]);

  return first ? try_frame (filter, job, sizes[1]) : NULL;
}

static void
assert_same_bytes (GstBuffer *buffer, GstBuffer *expected)
{
  GstMapInfo map;

  fail_unless (buffer && gst_buffer_map (expected, &map, GST_MAP_READ));
  fail_if (gst_buffer_memcmp (buffer, 0, map.data, map.size));
  gst_buffer_unmap (expected, &map);
}

GST_START_TEST (each_failing_allocation_is_an_error_until_a_restart)
{
  g_autofree gchar *properties = job_properties (__i__, "cpu");
  g_autoptr (Filter) filter = filter_new (properties);

  fail_allocation (0);
  filter_start (filter);

  g_autoptr (GstBuffer) expected = try_job (filter, __i__);

  for (gint number = 1;; number++) {
    filter_restart (filter);
    fail_allocation (number);

    g_autoptr (GstBuffer) out = try_job (filter, __i__);

    if (!allocation_has_failed ()) {
      assert_same_bytes (out, expected);
      fail_unless (number > 3); /* two frames, and scratch */
      break;
    }
    fail_if (out);
    filter_assert_message (filter, GST_MESSAGE_ERROR, "out of memory");
  }
}
GST_END_TEST

/* In place, with two passes and then a color step. Returns the first failure.
 */
static CudaconvStatus
try_library (CudaconvBackend backend)
{
  const CudaconvContextParams params = { sizeof params, NULL, backend, 0, 2 };
  const CudaconvGaussianParams wide = { sizeof wide, 20, -1, -1 };
  g_autoptr (Matrix) rgb =
      matrix_new (CUDACONV_RGB_FLOAT32, 600, 40, (Spacing) { 0 });
  CudaconvMatrix gray = rgb->view;
  g_autoptr (CudaconvContext) context = NULL;
  CudaconvStatus status = cudaconv_context_new (&params, &context);

  gray.type = CUDACONV_FLOAT32;
  if (status == CUDACONV_OK)
    status = cudaconv_gaussian (context, &gray, &wide, &gray);
  if (status == CUDACONV_OK)
    status = cudaconv_gray_to_rgb (context, &gray, &rgb->view);
  return status;
}

GST_START_TEST (the_library_reports_each_failing_allocation)
{
  gint number = 1;

  for (fail_allocation (number);
      try_library (CUDACONV_BACKEND_CPU) == CUDACONV_ERROR_NO_MEMORY;
      fail_allocation (++number))
    assert_contains (cudaconv_error_message (), "out of memory");
  fail_if (allocation_has_failed ());
  fail_unless (number > 3);
}
GST_END_TEST

#ifdef HAVE_CUDA

static void
fail_call (gint number, gboolean keeps_failing)
{
  fail_allocation (0);
  fake_driver_install ();
  fake_driver.failing_call = number;
  fake_driver.keeps_failing = keeps_failing;
}

/* These also serve to probe for CUDA memory, to pin and to find pinned memory,
 * and a frame needs none of that. */
static gboolean
is_dispensable (const gchar *function)
{
  static const gchar *const functions[] = { "cuDriverGetVersion", "cuInit",
    "cuDeviceGetCount", "cuDeviceGet", "cuCtxPushCurrent",
    "cuPointerGetAttributes", NULL };

  return !function || g_strv_contains (functions, function);
}

static void
check_message (const gchar *message)
{
  const gchar *function = fake_driver.failed_function;

  fail_unless (message && function);
  assert_contains (message, "failed with CUDA_ERROR_OUT_OF_MEMORY");
  if (!fake_driver.keeps_failing || !is_dispensable (function))
    assert_contains (message, function);
}

static void
check_element (gint job)
{
  g_autofree gchar *properties = job_properties (job, "cuda");
  g_autoptr (Filter) filter = filter_new (properties);
  g_autoptr (GstBuffer) out = NULL;

  if (gst_element_set_state (filter->element, GST_STATE_PAUSED) ==
      GST_STATE_CHANGE_SUCCESS) {
    filter_start (filter);
    out = try_job (filter, job);
  }

  g_autofree gchar *message = filter_pop_message (filter, GST_MESSAGE_ERROR);

  if (out)
    fail_unless (!message && is_dispensable (fake_driver.failed_function));
  else
    check_message (message);
}

GST_START_TEST (each_failing_call_is_named_and_leaks_nothing)
{
  gint number = 0;

  g_setenv ("CUDACONV_BAND_ROWS", "200", TRUE);
  do {
    fail_call (++number, __i__ % 2);
    check_element (__i__ / 2);
    fake_driver_assert_nothing_held ();
  } while (fake_driver.failed_function);
  /* The last run met no failure, and each of its calls has failed in another.
   */
  fail_unless (fake_driver.launches > 1);
  assert_equals_int (number, fake_driver.calls + 1);
}
GST_END_TEST

/* Also where nothing can be pinned, and then not even allocated. */
GST_START_TEST (the_element_restarts_after_a_fault)
{
  g_autofree gchar *properties = job_properties (0, "cuda");

  fail_call (0, TRUE);

  Filter *filter = filter_new (properties);

  filter_start (filter);
  if (__i__) {
    fake_driver.refuses_pinning = TRUE;
    fail_allocation (1);
  } else {
    fake_driver.failing_call = fake_driver.calls + 1;
  }
  fail_if (try_job (filter, 0));
  filter_assert_message (filter, GST_MESSAGE_ERROR,
      __i__ ? "out of memory" : "CUDA_ERROR_OUT_OF_MEMORY");
  fake_driver.keeps_failing = FALSE;
  filter_restart (filter);

  GstBuffer *out = try_job (filter, 0);

  fail_unless (out != NULL);
  gst_buffer_unref (out);
  filter_free (filter);
  fake_driver_assert_nothing_held ();
}
GST_END_TEST

GST_START_TEST (the_library_names_each_failing_call_and_leaks_nothing)
{
  gint number = 0;

  do {
    fail_call (++number, __i__);
    if (try_library (CUDACONV_BACKEND_CUDA) != CUDACONV_OK)
      check_message (cudaconv_error_message ());
    else if (fake_driver.failed_function) /* in freeing */
      assert_equals_string (fake_driver.failed_function, "cuCtxPushCurrent");
    fake_driver_assert_nothing_held ();
  } while (fake_driver.failed_function);
  fail_unless (number > 50);
}
GST_END_TEST

#endif

static Suite *
faults_suite (void)
{
  Suite *suite = suite_create ("faults");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (tcase,
      each_failing_allocation_is_an_error_until_a_restart, 0,
      G_N_ELEMENTS (jobs));
  tcase_add_test (tcase, the_library_reports_each_failing_allocation);
#ifdef HAVE_CUDA
  tcase_add_loop_test (tcase, each_failing_call_is_named_and_leaks_nothing, 0,
      2 * G_N_ELEMENTS (jobs));
  tcase_add_loop_test (tcase, the_element_restarts_after_a_fault, 0, 2);
  tcase_add_loop_test (
      tcase, the_library_names_each_failing_call_and_leaks_nothing, 0, 2);
#endif
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, faults_suite);
}
