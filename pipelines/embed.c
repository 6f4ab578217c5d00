/* SPDX-License-Identifier: MIT */

/* Hands frames of its own to the element, each with a box as a detector would
 * add it, and prints what has become of them.
 *
 *   cc embed.c $(pkg-config --cflags --libs gstreamer-app-1.0
 * gstreamer-video-1.0)
 */

#include <gst/app/app.h>
#include <gst/video/video.h>

#define WIDTH 320
#define HEIGHT 240
#define BOX_SIDE 64
#define FRAMES 5

/* After a long jump the box would count as another face, and the element would
 * keep the old place hidden too, for region-hold. */
#define STEP 16

#define PIPELINE \
  "appsrc name=source format=time ! cudaconvfilter region=inside sigma=4 ! " \
  "appsink name=sink sync=false"

/* Black and white stripes. Rows of this width have no padding. */
static GstBuffer *
make_frame (gint index)
{
  guint8 *pixels = g_malloc ((gsize) WIDTH * HEIGHT);

  for (gint i = 0; i < WIDTH * HEIGHT; i++)
    pixels[i] = i % 2 ? G_MAXUINT8 : 0;

  GstBuffer *buffer = gst_buffer_new_wrapped (pixels, (gsize) WIDTH * HEIGHT);

  GST_BUFFER_PTS (buffer) = index * GST_SECOND / 30;
  gst_buffer_add_video_region_of_interest_meta (
      buffer, "face", STEP * index, 100, BOX_SIDE, BOX_SIDE);
  return buffer;
}

static gboolean
describe_frame (GstSample *sample, gint index)
{
  GstVideoInfo info;
  GstVideoFrame frame;
  gint count = 0;
  gint left = WIDTH;

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (
          &frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return FALSE;
  for (gssize y = 0; y < HEIGHT; y++) {
    const guint8 *row = GST_VIDEO_FRAME_COMP_DATA (&frame, 0) +
        y * GST_VIDEO_FRAME_COMP_STRIDE (&frame, 0);

    for (gint x = 0; x < WIDTH; x++) {
      if (row[x] != 0 && row[x] != G_MAXUINT8) {
        count++;
        left = MIN (left, x);
      }
    }
  }
  gst_video_frame_unmap (&frame);
  g_print (
      "frame %d: %d pixels blurred, from column %d on\n", index, count, left);
  return TRUE;
}

/* After an error no frame comes, so no wait may be for ever. */
static GstSample *
pull_sample (GstElement *pipeline, GstElement *sink)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GError) error = NULL;

  while (!(message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR))) {
    GstSample *sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (sink), GST_SECOND / 10);

    if (sample)
      return sample;
  }
  gst_message_parse_error (message, &error, NULL);
  g_printerr ("%s\n", error->message);
  return NULL;
}

static gboolean
filter_frames (GstElement *pipeline)
{
  g_autoptr (GstElement) source =
      gst_bin_get_by_name (GST_BIN (pipeline), "source");
  g_autoptr (GstElement) sink =
      gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);

  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);

  gst_app_src_set_caps (GST_APP_SRC (source), caps);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  /* The element holds no frame back, so each can be pulled before the next. */
  for (gint i = 0; i < FRAMES; i++) {
    gst_app_src_push_buffer (GST_APP_SRC (source), make_frame (i));

    g_autoptr (GstSample) sample = pull_sample (pipeline, sink);

    if (!sample || !describe_frame (sample, i))
      return FALSE;
  }
  return TRUE;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      PIPELINE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!pipeline) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }

  const gboolean ok = filter_frames (pipeline);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
