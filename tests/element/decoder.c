/* SPDX-License-Identifier: MIT */

/* Whole pipelines behind NVIDIA's decoder. */

#include "tests/support/pipeline.h"
#include "tests/support/playing.h"

#define BLUR "cudaconvfilter backend=cuda sigma=2"
#define EDGES "cudaconvfilter backend=cuda kernel=emboss"

static Result
play_with (const gchar *decoder_properties, const gchar *rest)
{
  g_autofree gchar *line = g_strdup_printf (
      "filesrc location=\"%s/clip.h264\" ! h264parse ! nvh264dec %s ! %s",
      g_getenv ("CUDACONV_TEST_DATA"), decoder_properties, rest);

  return play_line (line);
}

static Result
play (const gchar *rest)
{
  return play_with ("", rest);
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

  assert_equals_int (found.on_gpu, FRAMES);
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

  assert_equals_int (found.on_gpu, 0);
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

  assert_equals_int (found.on_gpu, FRAMES);
  assert_same_pictures (&expected, &found);
}
GST_END_TEST
#endif

static Suite *
decoder_suite (void)
{
  Suite *suite = suite_create ("decoder");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (
      tcase, start_counting_copies, stop_counting_copies);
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
