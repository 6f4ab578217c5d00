/* SPDX-License-Identifier: MIT */

/* The largest frames, the widest strides and the slowest settings. */

#include <sys/mman.h>

#include "tests/support/filter.h"

#define MAX_SIDE 16384
#define ROW_STEP 2729 /* a prime, so that the rows fall anywhere in a tile */

#define MOST_SECONDS_TO_STOP 2

/* Quicker than picture_new_noise, and never repeats. */
static Picture *
new_large_noise (const GstVideoInfo *info)
{
  Picture *picture = picture_new (info);
  guint64 *words = (gpointer) picture->frame.map[0].data;
  guint64 state = 1;

  for (gsize i = 0; i < info->size / sizeof *words; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    words[i] = state ^ state >> 32;
  }
  return picture;
}

/* Both frames have rows that start past 2^31. */
GST_START_TEST (the_largest_frame_is_right)
{
  GstVideoInfo info = video_info ("RGBA64_LE", MAX_SIDE, MAX_SIDE);
  g_autoptr (Kernel) kernel = kernel_new_noise (3, 3);
  g_autoptr (Filter) filter = filter_new_on_route ();
  Effect effect = blur_with_sigma (1);

  kernel->shape = "full";
  effect.kernel = __i__ ? NULL : kernel;
  effect.border = "wrap";
  video_info_pad (&info, 64, FALSE);
  filter_set_effect (filter, &effect);

  g_autoptr (Picture) in = new_large_noise (&info);
  g_autoptr (Picture) out =
      filter_apply_buffer (filter, &info, gst_buffer_ref (in->frame.buffer));

  fail_unless (accuracy_holds_on_noise (
      reference_compare (&effect, &in->frame, &out->frame, ROW_STEP)));
}
GST_END_TEST

/* The rows span 5 GiB, of which only they are ever touched. */
GST_START_TEST (rows_may_lie_past_4_gib)
{
  const GstVideoInfo info = video_info (layouts[__i__], 70, 40);
  const Effect effects[] = { blur_with_sigma (2), blur_with_sigma (40),
    effect_with_color ("luminance") };
  const gsize size = (gsize) info.height << 27;
  guint8 *memory = mmap (NULL, size, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0, 1024, 2048 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 1 << 27, 1 << 27, 1 << 27 };
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  g_autoptr (Filter) filter = filter_new_on_route ();

  fail_if (memory == MAP_FAILED);

  GstBuffer *buffer =
      gst_buffer_new_wrapped_full (0, memory, size, 0, size, NULL, NULL);

  gst_buffer_add_video_meta_full (buffer, 0, info.finfo->format, info.width,
      info.height, info.finfo->n_planes, offsets, strides);
  buffer_fill (buffer, in);
  for (gsize i = 0; i < G_N_ELEMENTS (effects); i++) {
    filter_set_effect (filter, &effects[i]);

    g_autoptr (Picture) out =
        filter_apply_buffer (filter, &info, gst_buffer_ref (buffer));

    assert_within_a_code (&effects[i], in, out);
  }
  gst_buffer_unref (buffer);
  munmap (memory, size);
}
GST_END_TEST

typedef struct {
  const gchar *format, *properties;
  gint side;
  gint boxes; /* all in one place, so that none is nearer than the others */
} SlowJob;

/* For each of the CPU's paths that filters. Each would take a second or more.
 */
static const SlowJob slow_jobs[] = {
  { "RGBA", "n-threads=1 sigma=90 radius=150", 8192 },
  { "P016_LE", "n-threads=1 sigma=90 radius=150", 8192 },
  { "RGBA", "n-threads=1 sigma=1024 border=mirror kernel=sharpen", 12000 },
  { "RGBA", "n-threads=2 kernel=disk:127 response=magnitude alpha-mode=filter",
      8192 },
  { "P016_LE", "sigma=1024 radius=1500", 8192 },
  { "GRAY8", "gain=2 region=inside region-feather=1024", 2048, 100000 },
  { "RGBA64_LE",
      "sigma=-1024 radius=3072 kernel=disk:127 response=magnitude "
      "alpha-mode=premultiply color=rgby border=wrap region=outside "
      "region-feather=1024 rectangles=\"0 0 9 9\"",
      MAX_SIDE },
};

typedef struct {
  Filter *filter;
  GstBuffer *buffer;
  gint has_entered; /* atomic */
} Push;

static GstPadProbeReturn
note_entry (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  g_atomic_int_set (&((Push *) data)->has_entered, TRUE);
  return GST_PAD_PROBE_REMOVE;
}

static gpointer
push_frame (gpointer data)
{
  const Push *push = data;

  return GINT_TO_POINTER (
      gst_harness_push (push->filter->harness, push->buffer));
}

/* Returns the seconds from the request to the end of the frame. */
static gdouble
break_off (Filter *filter, gboolean by_flush)
{
  Push push = { filter,
    gst_buffer_new_allocate (NULL, filter->info.size, NULL) };

  gst_buffer_memset (push.buffer, 0, 90, filter->info.size);
  gst_pad_add_probe (filter->element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      note_entry, &push, NULL);

  GThread *thread = g_thread_new (NULL, push_frame, &push);

  while (!g_atomic_int_get (&push.has_entered))
    g_usleep (1000);
  g_usleep (G_USEC_PER_SEC / 4);

  g_autoptr (GTimer) timer = g_timer_new ();

  if (by_flush)
    gst_harness_push_event (filter->harness, gst_event_new_flush_start ());
  else
    gst_element_set_state (filter->element, GST_STATE_NULL);
  assert_equals_int (
      GPOINTER_TO_INT (g_thread_join (thread)), GST_FLOW_FLUSHING);
  return g_timer_elapsed (timer, NULL);
}

static void
pile_up_boxes (Filter *filter, gint count)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (gint i = 0; i < count; i++)
    g_string_append (text, "999 999 9 9;");
  g_object_set (filter->element, "rectangles", text->str, NULL);
}

GST_START_TEST (a_slow_frame_does_not_hold_up_a_stop_or_a_seek)
{
  const SlowJob *job = &slow_jobs[__i__ / 2];
  const GstVideoInfo info = video_info (job->format, job->side, job->side);
  const GstVideoInfo small = video_info ("NV12", 33, 17);
  const Effect blur = blur_with_sigma (2);
  g_autoptr (Filter) filter = filter_new_on_route_with (job->properties);

  if (job->boxes > 0)
    pile_up_boxes (filter, job->boxes);
  filter_set_info (filter, &info);

  const gdouble seconds = break_off (filter, __i__ % 2);

  g_print (
      "%s %s: broken off in %.3f s\n", job->format, job->properties, seconds);
  fail_unless (seconds < MOST_SECONDS_TO_STOP);
  assert_equals_int (gst_harness_buffers_received (filter->harness), 0);
  fail_if (filter_pop_message (filter, GST_MESSAGE_ERROR));

  if (__i__ % 2)
    gst_harness_push_event (filter->harness, gst_event_new_flush_stop (TRUE));
  else
    filter_restart (filter);
  filter_check (filter, &blur, &small);
}
GST_END_TEST

static Suite *
scale_suite (void)
{
  Suite *suite = suite_create ("scale");
  TCase *small = suite_add_case (suite, "small");
  TCase *large = suite_add_case (suite, "large");

  tcase_add_loop_test (small, rows_may_lie_past_4_gib, 0, N_LAYOUTS);
  tcase_add_loop_test (large, the_largest_frame_is_right, 0, 2);
  if (!route_is_cuda ()) {
    tcase_add_loop_test (large, a_slow_frame_does_not_hold_up_a_stop_or_a_seek,
        0, 2 * G_N_ELEMENTS (slow_jobs));
  }
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, scale_suite);
}
