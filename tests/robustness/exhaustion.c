/* SPDX-License-Identifier: MIT */

/* Another user takes all of the GPU's memory. Nothing else may run meanwhile.
 */

#include "tests/support/gpu.h"
#include "tests/support/pipeline.h"

static ConvCudaDevice *gpu;
static GArray *hoard; /* of ConvCudaBuffer */

static void
take_all_memory (void)
{
  gpu = gpu_open ();
  hoard = g_array_new (FALSE, FALSE, sizeof (ConvCudaBuffer));
  for (gsize size = (gsize) 1 << 34; size >= 1 << 20;) {
    ConvCudaBuffer buffer = { 0 };

    if (conv_cuda_buffer_reserve (&buffer, gpu, size, NULL))
      g_array_append_val (hoard, buffer);
    else
      size /= 2;
  }
}

static void
give_memory_back (void)
{
  for (guint i = 0; i < hoard->len; i++)
    conv_cuda_buffer_clear (&g_array_index (hoard, ConvCudaBuffer, i), gpu);
  g_array_unref (hoard);
  gpu_close (gpu);
}

static void
assert_out_of_memory (Filter *filter)
{
  g_autofree gchar *message = filter_pop_message (filter, GST_MESSAGE_ERROR);

  fail_unless (message != NULL);
  g_print ("%s\n", message);
  fail_unless (g_regex_match_simple (
      "cu\\w+ failed with CUDA_ERROR_OUT_OF_MEMORY|GPU is probably out of memory",
      message, 0, 0));
}

static void
assert_frame_fails (Filter *filter, const Picture *in)
{
  filter_set_info (filter, &in->frame.info);
  fail_if (gst_harness_push (filter->harness, picture_to_buffer (in)) ==
      GST_FLOW_OK);
  fail_if (gst_harness_try_pull (filter->harness));
}

GST_START_TEST (a_larger_frame_fails_and_works_after_a_restart)
{
  const GstVideoInfo small = video_info ("RGBA", 64, 48);
  const GstVideoInfo large = video_info ("RGBA", 1920, 1080);
  const Effect blur = blur_by_default (2);
  g_autoptr (Filter) filter = filter_new_on_route ();
  g_autoptr (Picture) in = picture_new_noise (&large, 0, 255);

  if (__i__)
    gst_harness_set_sink_caps_str (
        filter->harness, "video/x-raw(memory:CUDAMemory)");
  filter_check (filter, &blur, &small);
  take_all_memory ();
  assert_frame_fails (filter, in);
  give_memory_back ();
  assert_out_of_memory (filter);
  filter_restart (filter);
  filter_check (filter, &blur, &large);
}
GST_END_TEST

GST_START_TEST (a_start_fails_and_works_later)
{
  const GstVideoInfo info = video_info ("RGBA", 1920, 1080);
  const Effect blur = blur_by_default (2);
  g_autoptr (Filter) filter = filter_new ("backend=cuda sigma=2");
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  take_all_memory ();
  if (gst_element_set_state (filter->element, GST_STATE_PAUSED) ==
      GST_STATE_CHANGE_SUCCESS) {
    filter_start (filter);
    assert_frame_fails (filter, in);
  }
  give_memory_back ();
  assert_out_of_memory (filter);
  (filter->harness ? filter_restart : filter_start) (filter);
  filter_check (filter, &blur, &info);
}
GST_END_TEST

GST_START_TEST (the_library_fails_and_works_later)
{
  g_autoptr (CudaconvContext) context = route_matrix_context_new (0);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (Matrix) flat = matrix_fill_noise (
      matrix_new (CUDACONV_FLOAT32, 2000, 2000, (Spacing) { 0 }), rand, 5, 5);
  g_autoptr (Matrix) out =
      matrix_new (CUDACONV_FLOAT32, 2000, 2000, (Spacing) { 0 });

  take_all_memory ();

  const CudaconvStatus status =
      cudaconv_gaussian (context, &flat->view, NULL, &out->view);

  give_memory_back ();
  assert_equals_int (status, CUDACONV_ERROR_NO_MEMORY);
  assert_ok (cudaconv_gaussian (context, &flat->view, NULL, &out->view));
  fail_unless (ABS (matrix_get (out, 1999, 1999) - 5) < 1e-5);
}
GST_END_TEST

static Suite *
exhaustion_suite (void)
{
  Suite *suite = suite_create ("exhaustion");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, a_larger_frame_fails_and_works_after_a_restart, 0, 2);
  tcase_add_test (tcase, a_start_fails_and_works_later);
  tcase_add_test (tcase, the_library_fails_and_works_later);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, exhaustion_suite);
}
