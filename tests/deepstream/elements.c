/* SPDX-License-Identifier: MIT */

/* Whole pipelines with DeepStream's decoder and converter. */

#include "tests/support/playing.h"

#define BLUR "cudaconvfilter backend=cuda sigma=8"
#define CONVERT(format) \
  "nvvideoconvert ! video/x-raw(memory:NVMM),format=" format " ! "

typedef struct {
  const gchar *codec;   /* the clip of h265 has 10 bits */
  const gchar *decoder; /* its properties */
  const gchar *before;  /* the elements between it and ours */
  const gchar *format;  /* that ours gets */
} Route;

static const Route routes[] = {
  { "h264", "", "", "NV12" },
  { "h265", "", "", "P010_10LE" },
  { "h264", "", CONVERT ("RGBA"), "RGBA" },
  { "h264", "cudadec-memtype=memtype_device", "", "NV12" },
  { "h264", "cudadec-memtype=memtype_unified", "", "NV12" },
  { "h264", "", "nvvideoconvert ! ", "NV12" },
  { "h264", "", CONVERT ("I420"), "I420" },
  { "h264", "", CONVERT ("BGRx"), "BGRx" },
  { "h264", "", CONVERT ("RGB"), "RGB" },
  { "h264", "", CONVERT ("GRAY8"), "GRAY8" },
};

static Result
play (const Route *route, const gchar *middle)
{
  g_autofree gchar *line = g_strdup_printf (
      "filesrc location=\"%s/clip.%s\" ! %sparse ! nvv4l2decoder %s ! %s%s ! nvvideoconvert ! video/x-raw,format=%s ! " SINK
      " async=false",
      g_getenv ("CUDACONV_TEST_DATA"), route->codec, route->codec,
      route->decoder, route->before, middle, route->format);

  return play_line (line);
}

static void
assert_blurred (const Result *plain, const Result *blurred)
{
  const Effect blur = blur_by_default (8);

  fail_if (
      pictures_equal (plain->pictures->pdata[0], blurred->pictures->pdata[0]));
  for (guint i = 0; i < FRAMES; i++)
    assert_within_a_code (
        &blur, plain->pictures->pdata[i], blurred->pictures->pdata[i]);
}

GST_START_TEST (frames_are_right_and_stay_on_the_gpu)
{
  g_auto (Result) plain = play (&routes[__i__], "identity");
  g_auto (Result) blurred = play (&routes[__i__], BLUR);

  assert_blurred (&plain, &blurred);
  assert_equals_int (blurred.copies, 0);
}
GST_END_TEST

static const gchar *const detours[] = {
  "queue ! " BLUR " ! queue",
  BLUR " ! cudaconvfilter ! cudaconvfilter sigma=1 region=inside",
  "nvvideoconvert nvbuf-memory-type=nvbuf-mem-cuda-pinned ! " BLUR,
  "nvvideoconvert ! video/x-raw ! " BLUR,
  "nvvideoconvert ! cudaconvfilter backend=cpu sigma=8",
};

GST_START_TEST (other_ways_give_the_same)
{
  g_auto (Result) plain = play (routes, "identity");
  g_auto (Result) blurred = play (routes, detours[__i__]);

  assert_blurred (&plain, &blurred);
}
GST_END_TEST

/* Without queues the tee pushes to the filter's branch first. */
GST_START_TEST (another_branch_sees_the_frames_as_they_were)
{
  g_auto (Result) plain = play (routes, "identity");
  g_auto (Result) beside =
      play (routes, "tee name=t ! " BLUR " ! fakesink async=false t.");

  assert_same_pictures (&plain, &beside);
}
GST_END_TEST

static Suite *
elements_suite (void)
{
  Suite *suite = suite_create ("elements");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (
      tcase, start_counting_copies, stop_counting_copies);
  tcase_add_loop_test (
      tcase, frames_are_right_and_stay_on_the_gpu, 0, G_N_ELEMENTS (routes));
  tcase_add_loop_test (
      tcase, other_ways_give_the_same, 0, G_N_ELEMENTS (detours));
  tcase_add_test (tcase, another_branch_sees_the_frames_as_they_were);
  return suite;
}

int
main (int argc, char **argv)
{
  suite_enable_plugins ();
  return run_suite (argc, argv, elements_suite);
}
