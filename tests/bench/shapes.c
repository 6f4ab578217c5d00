/* SPDX-License-Identifier: MIT */

/* The element's time on 4K NV12 with shapes of a usual size, and with ten times
 * as much. On a GPU the frames are in CUDA memory.
 *
 *   bench-shapes [cpu-tuned|cuda-tuned]
 */

#include <math.h>

#include "tests/bench/bench.h"
#include "tests/support/filter.h"
#ifdef HAVE_GST_CUDA
#include "gst/gstcudaconvstreams.h"
#include "tests/support/pipeline.h"
#endif

#define FRAMES 12
#define SECONDS 0.1 /* of each measurement */

static void
add_ellipses (Boxes *boxes, gdouble times)
{
  boxes->are_ellipses = TRUE;
  for (gint i = 0; i < 20 * times; i++)
    boxes_add (
        boxes, i % 20 * 190, (i % 20 * 105 + i / 20 * 200) % 2020, 128, 128);
}

static void
add_large_box (Boxes *boxes, gdouble times)
{
  boxes_add (boxes, 1000, 100, (gint) (600 * sqrt (times)),
      (gint) (600 * sqrt (times)));
}

/* A ragged disc, as a contour finder gives it. */
static void
add_outline (Boxes *boxes, gint count, gdouble radius)
{
  GArray *polygon = boxes_add_polygon (boxes);

  for (gint i = 0; i < count; i++) {
    const gdouble angle = 2 * G_PI * i / count;
    const Corner corner = { round (1900 + (radius + i % 2 * 3) * cos (angle)),
      round (1080 + (radius + i % 2 * 3) * sin (angle)) };

    g_array_append_val (polygon, corner);
  }
}

static void
add_large_polygon (Boxes *boxes, gdouble times)
{
  add_outline (boxes, 12, 300 * sqrt (times));
}

static void
add_corners (Boxes *boxes, gdouble times)
{
  add_outline (boxes, (gint) (1000 * times), 900);
}

static void
add_mask (Boxes *boxes, gdouble times)
{
  boxes_set_figure (boxes, (gint) (256 * sqrt (times)));
}

static const struct {
  const gchar *name, *effect;
  void (*add) (Boxes *boxes, gdouble times);
} cases[] = {
  { "20 ellipses", "obscure", add_ellipses },
  { "a box of 600x600", "obscure", add_large_box },
  { "a polygon 600 across", "fill", add_large_polygon },
  { "1000 corners", "obscure", add_corners },
  { "a mask of 256x256", "obscure", add_mask },
};

typedef struct {
  Filter *filter;
  GstBuffer *ins[FRAMES], *outs[FRAMES];
  gchar *rectangles, *polygons;
  GstSample *mask;
} Stream;

#ifdef HAVE_GST_CUDA

static GstCaps *
caps_on_route (const GstVideoInfo *info)
{
  return route_is_cuda () ? caps_in_cuda (info) : gst_video_info_to_caps (info);
}

static void
wait_for (GstBuffer *buffer)
{
  if (buffer_peek_cuda (buffer))
    gst_cuda_conv_stream_wait_for (buffer_peek_cuda (buffer));
}

#else

#define caps_on_route gst_video_info_to_caps
#define wait_for(buffer) ((void) 0)

#endif

static void
push_frames (Stream *stream, gboolean sets_anew)
{
  for (gint i = 0; i < FRAMES; i++) {
    if (sets_anew)
      g_object_set (stream->filter->element, "rectangles", stream->rectangles,
          "polygons", stream->polygons, "mask", stream->mask, NULL);
    gst_clear_buffer (&stream->outs[i]);
    gst_harness_push (stream->filter->harness, gst_buffer_ref (stream->ins[i]));
    stream->outs[i] = gst_harness_try_pull (stream->filter->harness);
  }
}

/* In microseconds a frame. */
static gdouble
time_frames (Stream *stream, gboolean sets_anew)
{
  gdouble times[BENCH_REPEATS];

  for (gint i = -1; i < BENCH_REPEATS; i++) {
    g_autoptr (GTimer) timer = g_timer_new ();
    gint frames = 0;

    for (; g_timer_elapsed (timer, NULL) < SECONDS; frames += FRAMES)
      push_frames (stream, sets_anew);
    wait_for (stream->outs[FRAMES - 1]);
    times[MAX (i, 0)] = 1e6 * g_timer_elapsed (timer, NULL) / frames;
  }
  return bench_median (times);
}

/* With shapes that stay, and with shapes that are set for each frame. */
static void
measure (const Effect *effect, const Picture *in, gdouble times[2])
{
  const GstVideoInfo *info = &in->frame.info;
  g_autoptr (Filter) filter =
      filter_new (route_is_cuda () ? "backend=cuda" : "backend=cpu");
  g_autofree gchar *rectangles = boxes_to_text (effect->boxes);
  g_autofree gchar *polygons = boxes_polygons_to_text (effect->boxes);
  g_autoptr (GstSample) mask = matte_to_sample (&effect->boxes->matte);
  Stream stream = { filter, .rectangles = rectangles, .polygons = polygons,
    .mask = mask };

  filter_set_effect (filter, effect);
  filter_start (filter);
  gst_harness_set_src_caps (filter->harness, caps_on_route (info));

  GstBufferPool *pool = harness_get_pool (filter->harness);

  for (gint i = 0; i < FRAMES; i++)
    stream.ins[i] = buffer_fill (pool_get_buffer (pool), in);
  times[0] = time_frames (&stream, FALSE);
  times[1] = time_frames (&stream, TRUE);

  g_autoptr (Picture) out =
      picture_from_buffer (info, gst_buffer_ref (stream.outs[0]));

  /* The reference tries each corner for each pixel, which would take hours. */
  fail_unless (polygons
          ? !pictures_equal (in, out)
          : accuracy_is_within_a_code (bench_compare (effect, in, out)));
  for (gint i = 0; i < FRAMES; i++) {
    gst_buffer_unref (stream.ins[i]);
    gst_buffer_unref (stream.outs[i]);
  }
  pool_free (pool);
}

GST_START_TEST (time_each_case)
{
  const GstVideoInfo info = video_info ("NV12", 3840, 2160);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  g_print ("%-31s %-27s %s\n",
      "microseconds; 1 x, 10 x, ratio:", "     set once",
      "     set for each frame");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    gdouble times[2][2];

    for (gint j = 0; j < 2; j++) {
      g_autoptr (Boxes) boxes = boxes_new ("inside", 0);
      Effect effect = effect_named (cases[i].effect);

      cases[i].add (boxes, j ? 10 : 1);
      effect.boxes = boxes;
      measure (&effect, in, times[j]);
    }
    g_print ("%-22s %-8s", cases[i].name, cases[i].effect);
    for (gint j = 0; j < 2; j++)
      g_print (" %10.1f %10.1f %5.1f", times[0][j], times[1][j],
          times[1][j] / times[0][j]);
    g_print ("\n");
  }
}
GST_END_TEST

static Suite *
shapes_suite (void)
{
  Suite *suite = suite_create ("shapes");

  tcase_add_test (suite_add_case (suite, "large"), time_each_case);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, shapes_suite);
}
