/* SPDX-License-Identifier: MIT */

/* Long runs of distinct frames on every route through memory, and many
 * pipelines at once. */

#include "tests/support/direct.h"
#include "tests/support/pipeline.h"

#define FRAMES 10000
#define IN_FLIGHT 4
#define WIDTH 512
#define HEIGHT 288

/* Wide, so that it runs long enough to lose a race, and flat, so that most rows
 * can be checked. Its sums are whole numbers on the GPU, and so the same
 * wherever they are taken. */
#define KERNEL_COLUMNS 201
#define KERNEL_ROWS 7
#define EDGE_ROWS (KERNEL_ROWS - 1) /* for two filters */

#define FILTER "cudaconvfilter backend=cuda alpha-mode=filter"
#define UP "cudaupload ! " IN_CUDA " ! "
#define DOWN " ! " IN_CUDA " ! cudadownload ! " IN_SYSTEM

typedef enum {
  FROM_POOL,
  FOREIGN,
  FOREIGN_OUTPUT_TOO,
  NOTHING_PINNED,
} Source;

static const struct {
  const gchar *line;
  Source source;
  gint filters;
} routes[] = {
  { FILTER, FROM_POOL, 1 },
  { FILTER, FOREIGN, 1 },
  { FILTER, FOREIGN_OUTPUT_TOO, 1 },
  { FILTER, NOTHING_PINNED, 1 },
  { FILTER " ! " IN_CUDA " ! queue" DOWN, FROM_POOL, 1 },
  { UP "queue ! " FILTER " ! " IN_SYSTEM, FOREIGN, 1 },
  { UP FILTER " ! " FILTER DOWN, FOREIGN, 2 },
  /* A tee passes no pool on, so the filters to its sides have different
     streams. */
  { UP FILTER " ! tee name=t ! queue ! " FILTER " ! " IN_CUDA
              " ! fakesink async=false "
              "t. ! queue ! " FILTER " ! queue" DOWN,
      FOREIGN, 2 },
};

/* Frame i is the rows from i on of one tall picture, and so is what must come
 * of it. */
static Picture *tall[3];
static Kernel *kernel;

static void
set_up (void)
{
  const GstVideoInfo info = video_info ("RGBA", WIDTH, HEIGHT + FRAMES);
  g_autoptr (ConvBackend) backend = route_backend_new (0);

  kernel = kernel_new_noise (KERNEL_COLUMNS, KERNEL_ROWS);
  kernel->taps[KERNEL_COLUMNS * KERNEL_ROWS / 2] +=
      0.5; /* keeps the noise loud */
  kernel->gain = 1 / 1.5;

  Effect effect = effect_with_kernel (kernel);

  effect.alpha_mode = "filter";
  backend_set_effect (backend, &effect, &info);
  tall[0] = picture_new_noise (&info, 0, 255);
  for (gint i = 1; i < 3; i++) {
    tall[i] = picture_new (&info);

    const ConvFrame in = picture_as_frame (tall[i - 1]);
    const ConvFrame out = picture_as_frame (tall[i]);

    backend_run_frame (backend, &in, &out);
    g_assert_true (accuracy_holds_on_noise (reference_compare (
        &effect, &tall[i - 1]->frame, &tall[i]->frame, 997)));
  }
}

static void
tear_down (void)
{
  for (gint i = 0; i < 3; i++)
    picture_free (tall[i]);
  kernel_free (kernel);
}

static void
set_kernel (const GValue *item, gpointer text)
{
  g_object_set (
      g_value_get_object (item), "kernel", text, "gain", kernel->gain, NULL);
}

static GstHarness *
start_route (gint route, const GstVideoInfo *info)
{
  GstHarness *harness = gst_harness_new_parse (routes[route].line);
  g_autofree gchar *text =
      taps_to_text (kernel->taps, kernel->columns, kernel->rows);
  g_autoptr (GstIterator) filters =
      gst_bin_iterate_all_by_element_factory_name (
          GST_BIN (harness->element), "cudaconvfilter");

  gst_iterator_foreach (filters, set_kernel, text);
  if (routes[route].source == FOREIGN_OUTPUT_TOO)
    harness_propose_own_pool (harness);
  gst_harness_set_src_caps (harness, gst_video_info_to_caps (info));
  return harness;
}

static gboolean
is_frame (GstBuffer *buffer, const GstVideoInfo *info, const Picture *expected,
    gint index)
{
  g_autoptr (Picture) out = picture_from_buffer (info, buffer);

  for (gint y = EDGE_ROWS; y < HEIGHT - EDGE_ROWS; y++) {
    if (memcmp (picture_row (out, 0, y), picture_row (expected, 0, index + y),
            info->stride[0]) != 0)
      return FALSE;
  }
  return TRUE;
}

GST_START_TEST (no_frame_is_stale_or_torn)
{
  const GstVideoInfo info = video_info ("RGBA", WIDTH, HEIGHT);

  g_setenv ("CUDACONV_BAND_ROWS", "80", TRUE);
  g_setenv ("CUDACONV_PINNED_MIB",
      routes[__i__].source == NOTHING_PINNED ? "0" : "", TRUE);

  GstHarness *harness = start_route (__i__, &info);
  GstBufferPool *pool = NULL;
  gint wrong = 0;

  for (gint i = 0; i < FRAMES + IN_FLIGHT; i++) {
    /* After a frame, the elements have left passthrough. */
    if (i == 1 && routes[__i__].source == FROM_POOL)
      pool = harness_get_pool (harness);
    if (i < FRAMES) {
      GstBuffer *in = pool ? pool_get_buffer (pool)
                           : gst_buffer_new_allocate (NULL, info.size, NULL);

      gst_buffer_fill (in, 0, picture_row (tall[0], 0, i), info.size);
      pipeline_push (harness, in);
    }
    if (i >= IN_FLIGHT)
      wrong += !is_frame (pipeline_pull (harness), &info,
          tall[routes[__i__].filters], i - IN_FLIGHT);
  }
  g_clear_pointer (&pool, pool_free);
  gst_harness_teardown (harness);
  g_unsetenv ("CUDACONV_BAND_ROWS");
  g_unsetenv ("CUDACONV_PINNED_MIB");
  assert_equals_int (wrong, 0);
}
GST_END_TEST

#define PIPELINES 16

typedef struct {
  GstHarness *harness;
  const Picture *in;
  Picture *first;
  gint differing;
} Stream;

static gpointer
repeat_frame (gpointer data)
{
  Stream *stream = data;

  for (gint i = 0; i < 100; i++) {
    pipeline_push (stream->harness, picture_to_buffer (stream->in));

    g_autoptr (Picture) out = picture_from_buffer (
        &stream->in->frame.info, pipeline_pull (stream->harness));

    if (stream->first)
      stream->differing += !pictures_equal (out, stream->first);
    else
      stream->first = g_steal_pointer (&out);
  }
  return NULL;
}

/* Every fourth one is in CUDA memory, each in a context of its own. */
GST_START_TEST (sixteen_pipelines_keep_their_own_sigma)
{
  const GstVideoInfo info = video_info ("NV12", 1920, 1080);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  Stream streams[PIPELINES];
  GThread *threads[PIPELINES];

  for (gint i = 0; i < PIPELINES; i++) {
    g_autofree gchar *line = g_strdup_printf (
        i % 4 == 3 ? UP FILTER " sigma=%d" DOWN : FILTER " sigma=%d", 1 + i);

    streams[i] = (Stream) { pipeline_new (line, &info, FALSE), in };
  }
  for (gint i = 0; i < PIPELINES; i++)
    threads[i] = g_thread_new (NULL, repeat_frame, &streams[i]);
  for (gint i = 0; i < PIPELINES; i++)
    g_thread_join (threads[i]);
  for (gint i = 0; i < PIPELINES; i++) {
    const Effect blur = blur_with_sigma (1 + i);

    assert_equals_int (streams[i].differing, 0);
    fail_unless (accuracy_holds_on_noise (
        reference_compare (&blur, &in->frame, &streams[i].first->frame, 53)));
    picture_free (streams[i].first);
    gst_harness_teardown (streams[i].harness);
  }
}
GST_END_TEST

static Suite *
races_suite (void)
{
  Suite *suite = suite_create ("races");
  TCase *tcase = suite_add_case (suite, "large");

  tcase_add_unchecked_fixture (tcase, set_up, tear_down);
  tcase_add_loop_test (
      tcase, no_frame_is_stale_or_torn, 0, G_N_ELEMENTS (routes));
  tcase_add_test (tcase, sixteen_pipelines_keep_their_own_sigma);
  return suite;
}

int
main (int argc, char **argv)
{
  suite_enable_plugins ();
  return run_suite (argc, argv, races_suite);
}
