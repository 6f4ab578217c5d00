/* SPDX-License-Identifier: MIT */

/* Whole pipelines behind NVIDIA's decoder. */

#include "cuda/runtime/driver.h"
#include "tests/support/pipeline.h"

#define FRAMES 40
#define BLUR "cudaconvfilter backend=cuda sigma=2"
#define EDGES "cudaconvfilter backend=cuda kernel=emboss"
#define SINK "fakesink name=sink signal-handoffs=true"

static ConvCudaDriver counting;
static __typeof__ (cuMemcpy2DAsync_v2) *real_copy;
static gint copies; /* by our elements */

static CUresult
count_copy (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  g_atomic_int_inc (&copies);
  return real_copy (copy, stream);
}

static void
set_up (void)
{
  counting = *conv_cuda_driver_get (NULL);
  real_copy = counting.cuMemcpy2DAsync_v2;
  counting.cuMemcpy2DAsync_v2 = count_copy;
  conv_cuda_driver_replace (&counting);
}

static void
tear_down (void)
{
  conv_cuda_driver_replace (NULL);
}

typedef struct {
  GPtrArray *pictures;
  gint in_cuda, copies;
} Result;

static void
result_clear (Result *result)
{
  g_ptr_array_unref (result->pictures);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Result, result_clear)

static void
keep_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Result *result)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  result->in_cuda += buffer_peek_cuda (buffer) != NULL;

  g_autoptr (Picture) mapped =
      picture_from_buffer (&info, gst_buffer_ref (buffer));
  Picture *copy = picture_new (&info);

  gst_video_frame_copy (&copy->frame, &mapped->frame);
  g_ptr_array_add (result->pictures, copy);
}

static Result
play_with (const gchar *decoder_properties, const gchar *rest)
{
  g_autofree gchar *line = g_strdup_printf (
      "filesrc location=\"%s/clip.h264\" ! h264parse ! nvh264dec %s ! %s",
      g_getenv ("CUDACONV_TEST_DATA"), decoder_properties, rest);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (line, &error);
  Result result = { g_ptr_array_new_with_free_func (
      (GDestroyNotify) picture_free) };

  g_assert_no_error (error);

  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  g_signal_connect (sink, "handoff", G_CALLBACK (keep_frame), &result);
  copies = 0;
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) end =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), 60 * GST_SECOND,
          GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  fail_unless (end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS, "%s: %s", rest,
      end ? gst_structure_to_string (gst_message_get_structure (end))
          : "no end");
  assert_equals_int (result.pictures->len, FRAMES);
  result.copies = copies;
  return result;
}

static Result
play (const gchar *rest)
{
  return play_with ("", rest);
}

static void
assert_same_pictures (const Result *a, const Result *b)
{
  for (guint i = 0; i < FRAMES; i++)
    fail_unless (pictures_equal (a->pictures->pdata[i], b->pictures->pdata[i]),
        "frame %u", i);
}

GST_START_TEST (the_route_through_system_memory_is_right)
{
  const Effect blur = blur_by_default (2);
  g_auto (Result) plain = play (IN_SYSTEM " ! " SINK);
  g_auto (Result) blurred = play (IN_SYSTEM " ! " BLUR " ! " SINK);

  for (guint i = 0; i < FRAMES; i++)
    assert_within_a_code (
        &blur, plain.pictures->pdata[i], blurred.pictures->pdata[i]);
  fail_unless (blurred.copies >= 2 * FRAMES);
}
GST_END_TEST

/* Frames that leave in CUDA memory came in it too, or our elements would have
 * copied them. */
GST_START_TEST (frames_stay_on_the_gpu)
{
  static const gchar *const routes[][2] = {
    { BLUR " ! " IN_CUDA " ! " SINK, BLUR },
    { BLUR " ! " EDGES " ! " IN_CUDA " ! " SINK, BLUR " ! " EDGES },
    { "queue ! " BLUR " ! queue ! tee name=t ! queue ! " EDGES " ! " IN_CUDA
      " ! " SINK " t. ! queue ! " BLUR " ! " IN_CUDA " ! fakesink",
        BLUR " ! " EDGES },
  };
  g_autofree gchar *through_host =
      g_strconcat (IN_SYSTEM " ! ", routes[__i__][1], " ! " SINK, NULL);
  g_auto (Result) expected = play (through_host);
  g_auto (Result) found = play (routes[__i__][0]);

  assert_equals_int (found.in_cuda, FRAMES);
  assert_equals_int (found.copies, 0);
  assert_same_pictures (&expected, &found);
}
GST_END_TEST

/* Where nobody names CUDA memory. The decoder would take it if the caps named
 * it.
 */
GST_START_TEST (pipelines_for_system_memory_stay_there)
{
  static const gchar *const routes[] = {
    BLUR " ! " SINK,
    "cudaconvfilter ! " SINK,
    BLUR " ! videoconvert ! " SINK,
    "videoscale ! " BLUR " ! video/x-raw,width=160,height=120 ! " SINK,
    "tee name=t ! queue ! " SINK " t. ! queue ! " BLUR " ! fakesink",
  };
  g_autofree gchar *named = g_strconcat (IN_SYSTEM " ! ", routes[__i__], NULL);
  g_auto (Result) expected = play (named);
  g_auto (Result) found = play (routes[__i__]);

  assert_equals_int (found.in_cuda, 0);
  assert_same_pictures (&expected, &found);
}
GST_END_TEST

GST_START_TEST (the_element_can_be_the_one_that_downloads)
{
  g_auto (Result) expected = play (IN_SYSTEM " ! " BLUR " ! " SINK);
  g_auto (Result) found = play (IN_CUDA " ! " BLUR " ! " IN_SYSTEM " ! " SINK);

  assert_equals_int (found.copies, expected.copies / 2);
  assert_same_pictures (&expected, &found);
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 24, 0)
/* The decoder lends out its few surfaces, and the queue holds more than that.
 */
GST_START_TEST (a_decoder_without_copies_gets_its_surfaces_back)
{
  g_auto (Result) expected = play (IN_SYSTEM " ! " SINK);
  g_auto (Result) found = play_with ("num-output-surfaces=0",
      BLUR " region=inside ! " IN_CUDA
           " ! queue min-threshold-buffers=8 max-size-bytes=0 ! " SINK);

  assert_equals_int (found.in_cuda, FRAMES);
  assert_same_pictures (&expected, &found);
}
GST_END_TEST
#endif

static Suite *
decoder_suite (void)
{
  Suite *suite = suite_create ("decoder");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (tcase, set_up, tear_down);
  tcase_add_test (tcase, the_route_through_system_memory_is_right);
  tcase_add_loop_test (tcase, frames_stay_on_the_gpu, 0, 3);
  tcase_add_loop_test (tcase, pipelines_for_system_memory_stay_there, 0, 5);
  tcase_add_test (tcase, the_element_can_be_the_one_that_downloads);
#if GST_CHECK_VERSION(1, 24, 0)
  tcase_add_test (tcase, a_decoder_without_copies_gets_its_surfaces_back);
#endif
  return suite;
}

int
main (int argc, char **argv)
{
  suite_enable_plugins ();
  return run_suite (argc, argv, decoder_suite);
}
