/* SPDX-License-Identifier: MIT */

/* A million frames and a thousand starts leave memory as it was. On a GPU,
 * nothing else may run meanwhile. */

#include <unistd.h>

#include "tests/support/filter.h"
#include "tests/support/usage.h"
#ifdef HAVE_GST_CUDA
#include "tests/support/pipeline.h"
#endif

#define FRAMES 1000000
#define FRAMES_PER_SETTING 100
#define CYCLES 1000
#define CYCLES_PER_ELEMENT 4

/* A leak of one block of malloc for each setting or cycle is more than this. */
#define MOST_HEAP_GROWTH (24 << 10)
#define MOST_RESIDENT_GROWTH (4 << 20)

typedef struct {
  gint64 heap, resident, device;
} Usage;

static Usage
measure_usage (void)
{
  const gint64 device = route_is_cuda () ? usage_of_device () : 0;
  const gint64 resident = usage_read ("VmRSS");

  return (Usage) { usage_of_heap (), resident, device };
}

static void
assert_flat_since (Usage before, const gchar *work)
{
  const Usage after = measure_usage ();
  const Usage growth = { after.heap - before.heap,
    after.resident - before.resident, after.device - before.device };

  g_print ("%s: heap %+" G_GINT64_FORMAT ", resident %+" G_GINT64_FORMAT
           ", device %+" G_GINT64_FORMAT " bytes\n",
      work, growth.heap, growth.resident, growth.device);
  fail_unless (growth.heap <= MOST_HEAP_GROWTH &&
      growth.resident <= MOST_RESIDENT_GROWTH && growth.device <= 0);
}

/* An element, and its own pool for the input. */
typedef struct {
  Filter *filter;
  GstBufferPool *pool;
  gboolean in_cuda_memory;
} Line;

static GstVideoInfo
line_info (void)
{
  return video_info ("NV12", 32, 16);
}

static void
line_connect (Line *line)
{
  const GstVideoInfo info = line_info ();
  g_autoptr (Picture) noise = picture_new_noise (&info, 0, 255);

#ifdef HAVE_GST_CUDA
  if (line->in_cuda_memory)
    filter_set_memories (line->filter, &info, TRUE, NULL);
#endif
  if (!line->in_cuda_memory)
    filter_set_info (line->filter, &info);
  line->pool = harness_get_pool (line->filter->harness);
  gst_buffer_unref (buffer_fill (pool_get_buffer (line->pool), noise));
}

/* On a GPU, every other one is in CUDA memory. */
static Line
line_new (gint number)
{
  Line line = { filter_new (route_is_cuda ()
          ? "backend=cuda sigma=2"
          : "backend=cpu n-threads=2 sigma=2") };

#ifdef HAVE_GST_CUDA
  line.in_cuda_memory = route_is_cuda () && number % 2;
  if (line.in_cuda_memory)
    filter_give_context (line.filter);
#endif
  filter_start (line.filter);
  line_connect (&line);
  return line;
}

static void
line_free (Line line)
{
  pool_free (line.pool);
  filter_free (line.filter);
}

/* Without check's assertions, which each write to a file. */
static GstBuffer *
line_push (const Line *line)
{
  GstBuffer *in = pool_get_buffer (line->pool);

  gst_buffer_add_video_region_of_interest_meta (in, "face", 3, 4, 9, 6);
  g_assert_cmpint (
      gst_harness_push (line->filter->harness, in), ==, GST_FLOW_OK);
  return gst_harness_try_pull (line->filter->harness);
}

static void
line_check_picture (const Line *line)
{
  const GstVideoInfo info = line_info ();
  const Effect blur = blur_by_default (2);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  filter_set_effect (line->filter, &blur);

  g_autoptr (Picture) out = picture_from_buffer (&info, line_push (line));

  assert_within_a_code (&blur, in, out);
}

/* They come round again after 60, and take most paths. */
static void
change_settings (GstElement *element, gint step)
{
  static const gchar *const kernels[] = { NULL, NULL, NULL, NULL, "sharpen" };
  static const gdouble sigmas[] = { 2, 0.5, 0, -1, 1, 17 };

  g_object_set (element, "sigma", sigmas[step % 6], "kernel", kernels[step % 5],
      "region", step % 4 / 2, "region-feather", step % 4 / 3 * 3, NULL);
}

static void
push_frames (const Line lines[2], gint count)
{
  for (gint step = 0; step < count / FRAMES_PER_SETTING; step++) {
    const Line *line = &lines[step % 2];

    change_settings (line->filter->element, step / 2);
    for (gint i = 0; i < FRAMES_PER_SETTING; i++)
      gst_buffer_unref (line_push (line));
  }
  line_check_picture (&lines[0]);
  line_check_picture (&lines[1]);
}

static void
run_cycles (gint count)
{
  for (gint i = 0; i < count / CYCLES_PER_ELEMENT; i++) {
    Line line = line_new (i);

    for (gint j = 1; j < CYCLES_PER_ELEMENT; j++) {
      gst_buffer_unref (line_push (&line));
      pool_free (line.pool);
      filter_restart (line.filter);
      line_connect (&line);
    }
    line_check_picture (&line);
    line_free (line);
  }
}

/* Other than the registry's. The list is kept, since freeing it may free the
 * objects. */
static guint
count_live_objects (void)
{
  GList *tracers = gst_tracing_get_active_tracers ();
  GstStructure *report = NULL;

  fail_unless (tracers != NULL, "GStreamer's leak tracer is missing");
  g_signal_emit_by_name (tracers->data, "get-live-objects", &report);
  g_list_free_full (tracers, gst_object_unref);

  const GValue *list = gst_structure_get_value (report, "live-objects-list");
  guint count = 0;

  for (guint i = 0; i < gst_value_list_get_size (list); i++) {
    const GValue *object = gst_structure_get_value (
        gst_value_get_structure (gst_value_list_get_value (list, i)), "object");

    if (!G_VALUE_HOLDS (object, GST_TYPE_PLUGIN_FEATURE)) {
      g_print ("alive: %s\n", G_VALUE_TYPE_NAME (object));
      count++;
    }
  }
  return count;
}

/* Scratch grows to the largest need. With small frames alone, a thread might
 * first meet its own long after the start. */
static void
grow_scratch (Line *line)
{
  const GstVideoInfo info = video_info ("NV12", 2048, 512);

  g_object_set (
      line->filter->element, "sigma", 17.0, "kernel", "sharpen", NULL);
  filter_set_info (line->filter, &info);
  for (gint i = 0; i < 5; i++) {
    gst_buffer_unref (filter_push (
        line->filter, gst_buffer_new_allocate (NULL, info.size, NULL)));
  }
  pool_free (line->pool);
  line_connect (line);
}

GST_START_TEST (memory_stays_flat_and_nothing_leaks)
{
  Line lines[] = { line_new (0), line_new (1) };

  for (gint i = 0; i < 2 && !route_is_cuda (); i++)
    grow_scratch (&lines[i]);
  push_frames (lines, FRAMES / 20);

  Usage before = measure_usage ();

  push_frames (lines, FRAMES);
  assert_flat_since (before, G_STRINGIFY (FRAMES) " frames");
  line_free (lines[0]);
  line_free (lines[1]);

  run_cycles (CYCLES / 10);
  before = measure_usage ();
  run_cycles (CYCLES);
  assert_flat_since (before, G_STRINGIFY (CYCLES) " starts");

  /* This one shows that the tracer works. */
  g_autoptr (GstEvent) event = gst_event_new_eos ();

  assert_equals_int (count_live_objects (), 1);
}
GST_END_TEST

static Suite *
soak_suite (void)
{
  Suite *suite = suite_create ("soak");

  tcase_add_test (
      suite_add_case (suite, "large"), memory_stays_flat_and_nothing_leaks);
  return suite;
}

int
main (int argc, char **argv)
{
  /* malloc counts what its threads' caches hold as in use, and they take
   * thousands of starts to fill. It reads this only when a program starts. */
  if (!g_getenv ("GLIBC_TUNABLES")) {
    g_setenv ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", TRUE);
    execv (argv[0], argv);
  }
  suite_enable_plugins ();
  g_setenv ("GST_TRACERS", "leaks", TRUE);
  return run_suite (argc, argv, soak_suite);
}
