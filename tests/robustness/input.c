/* SPDX-License-Identifier: MIT */

/* Odd and bad buffers: each gives the right picture or a clear refusal, under a
 * cap on time and memory. */

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/filter.h"
#include "tests/support/usage.h"

#define MOST_SECONDS 30
#define MOST_BYTES (256 << 20)

/* AddressSanitizer and CUDA reserve far more than they use. */
static gboolean
can_cap_memory (void)
{
#ifdef __SANITIZE_ADDRESS__
  return FALSE;
#else
  return !route_is_cuda ();
#endif
}

static void
set_caps_on_time_and_memory (void)
{
  const rlim_t most = usage_read ("VmData") + MOST_BYTES;

  (void) signal (SIGALRM, SIG_DFL);
  alarm (MOST_SECONDS);
  if (can_cap_memory ())
    fail_if (setrlimit (RLIMIT_DATA, &(struct rlimit) { most, RLIM_INFINITY }));
}

static void
lift_cap_on_time (void)
{
  alarm (0);
}

static Filter *
blurring_filter (const GstVideoInfo *info)
{
  Filter *filter = filter_new_on_route_with ("sigma=2");

  filter_set_info (filter, info);
  return filter;
}

GST_START_TEST (reads_planes_from_separate_memories)
{
  const GstVideoInfo info = video_info ("NV12", 36, 20);
  const Effect blur = blur_by_default (2);
  g_autoptr (Filter) filter = blurring_filter (&info);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  GstBuffer *buffer = gst_buffer_append (
      gst_buffer_new_memdup (picture_row (in, 0, 0), info.offset[1]),
      gst_buffer_new_memdup (
          picture_row (in, 1, 0), info.size - info.offset[1]));

  if (__i__)
    gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_NV12, 36, 20);

  g_autoptr (Picture) out =
      picture_from_buffer (&info, filter_push (filter, buffer));

  assert_within_a_code (&blur, in, out);
}
GST_END_TEST

/* For caps of GRAY8 16x16. A stride of 0 stands for no meta. */
static const struct {
  gsize size, offset;
  gint stride, width;
  const gchar *message;
} bad_buffers[] = {
  { 0, 0, 0, 16, "holds 0 bytes, but GRAY8 16x16 needs 256" },
  { 255, 0, 0, 16, "holds 255 bytes" },
  { 255, 0, 16, 16, "does not fit" },
  { 256, 1, 16, 16, "does not fit" },
  { 256, 256, 16, 16, "cannot be mapped" },
  { 256, 0, G_MAXINT, 16, "does not fit" },
  { 256, 0, -16, 16, "does not fit" },
  { 256, 0, 15, 16, "stride of 15 bytes" },
  { 256, 0, 16, 8, "meta says GRAY8 8x16" },
};

GST_START_TEST (a_bad_buffer_gets_an_error_and_no_frame)
{
  const GstVideoInfo info = video_info ("GRAY8", 16, 16);
  g_autoptr (Filter) filter = blurring_filter (&info);
  GstBuffer *buffer =
      gst_buffer_new_allocate (NULL, bad_buffers[__i__].size, NULL);
  gsize offsets[GST_VIDEO_MAX_PLANES] = { bad_buffers[__i__].offset };
  gint strides[GST_VIDEO_MAX_PLANES] = { bad_buffers[__i__].stride };

  if (strides[0] != 0) {
    gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_GRAY8,
        bad_buffers[__i__].width, 16, 1, offsets, strides);
  }
  assert_equals_int (
      gst_harness_push (filter->harness, buffer), GST_FLOW_ERROR);
  assert_equals_int (gst_harness_buffers_received (filter->harness), 0);
  filter_assert_message (filter, GST_MESSAGE_ERROR, bad_buffers[__i__].message);
}
GST_END_TEST

GST_START_TEST (a_gap_is_filtered_unless_it_is_empty)
{
  const GstVideoInfo info = video_info ("NV12", 36, 20);
  const Effect blur = blur_by_default (2);
  g_autoptr (Filter) filter = blurring_filter (&info);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);
  GstBuffer *empty = gst_buffer_new ();
  GstBuffer *full = picture_to_buffer (in);

  GST_BUFFER_FLAG_SET (empty, GST_BUFFER_FLAG_GAP);
  GST_BUFFER_FLAG_SET (full, GST_BUFFER_FLAG_GAP);

  g_autoptr (GstBuffer) passed = filter_push (filter, empty);
  g_autoptr (Picture) out = filter_apply_buffer (filter, &info, full);

  assert_equals_int (gst_buffer_get_size (passed), 0);
  fail_unless (GST_BUFFER_FLAG_IS_SET (passed, GST_BUFFER_FLAG_GAP));
  assert_within_a_code (&blur, in, out);
  /* With `bias` it would be black no longer. */
  fail_if (GST_BUFFER_FLAG_IS_SET (out->frame.buffer, GST_BUFFER_FLAG_GAP));
}
GST_END_TEST

/* Near `usual`, or at an end of some integer's range. */
static gint64
odd_number (GRand *rand, gint64 usual)
{
  static const gint64 ends[] = { 0, -1, G_MAXINT, G_MININT, G_MAXUINT, 1 << 30,
    G_MAXINT64, G_MININT64 };

  switch (g_rand_int_range (rand, 0, 3)) {
    case 0:
      return ends[g_rand_int_range (rand, 0, G_N_ELEMENTS (ends))];
    case 1:
      return -usual;
    default:
      return usual + g_rand_int_range (rand, -4, 5);
  }
}

static void
spoil_meta (GstVideoMeta *meta, GRand *rand)
{
  const gint plane = g_rand_int_range (rand, 0, (gint) meta->n_planes);

  switch (g_rand_int_range (rand, 0, 8)) {
    case 0:
      meta->width = (guint) odd_number (rand, meta->width);
      break;
    case 1:
      meta->height = (guint) odd_number (rand, meta->height);
      break;
    case 2:
      meta->n_planes = g_rand_int_range (rand, 1, GST_VIDEO_MAX_PLANES + 1);
      break;
    case 3:
    case 4:
      meta->offset[plane] = odd_number (rand, (gint64) meta->offset[plane]);
      break;
    default:
      meta->stride[plane] = (gint) odd_number (rand, meta->stride[plane]);
  }
}

/* Takes the buffer. Returns NULL after a refusal. */
static GstBuffer *
push_or_be_refused (Filter *filter, GstBuffer *buffer)
{
  const GstFlowReturn flow = gst_harness_push (filter->harness, buffer);
  GstBuffer *out = gst_harness_try_pull (filter->harness);

  assert_equals_int (flow, out ? GST_FLOW_OK : GST_FLOW_ERROR);
  if (!out)
    filter_assert_message (filter, GST_MESSAGE_ERROR, "the input buffer: ");
  return out;
}

/* What is not refused must be the picture that the meta describes. */
GST_START_TEST (a_spoilt_video_meta_is_followed_or_refused)
{
  GstVideoInfo padded = video_info (layouts[__i__], 22, 14);
  const Effect blur = blur_by_default (2);
  g_autoptr (Filter) filter = blurring_filter (&padded);
  g_autoptr (GRand) rand = g_rand_new_with_seed (__i__);
  gint followed = 0;

  video_info_pad (&padded, 2, FALSE);

  g_autoptr (Picture) noise = picture_new_noise (&padded, 0, 255);

  for (gint i = 0; i < 200; i++) {
    g_autoptr (GstBuffer) buffer = picture_to_buffer (noise);

    spoil_meta (gst_buffer_get_video_meta (buffer), rand);

    GstBuffer *result = push_or_be_refused (filter, gst_buffer_ref (buffer));

    if (result) {
      g_autoptr (Picture) out = picture_from_buffer (&filter->info, result);
      g_autoptr (Picture) in =
          picture_from_buffer (&filter->info, g_steal_pointer (&buffer));

      in->frame.info.width = padded.width;
      in->frame.info.height = padded.height;
      assert_within_a_code (&blur, in, out);
      followed++;
    }
  }
  fail_unless (followed > 10 && followed < 190);
}
GST_END_TEST

/* The picture is flat and the gain halves it, wherever a crop puts the frame.
 */
GST_START_TEST (odd_crops_and_boxes_are_followed_or_refused)
{
  const GstVideoInfo whole = video_info ("RGBP", 30, 20);
  const GstVideoInfo info = video_info ("RGBP", 26, 16);
  g_autoptr (Filter) filter = filter_new_on_route_with (
      "sigma=2 gain=0.5 region=inside rectangles=\"0 0 100% 100%\" "
      "region-feather=1024 region-padding-ratio=4");
  g_autoptr (Picture) flat = picture_new (&whole);
  g_autoptr (Picture) expected = picture_new_noise (&info, 100, 100);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  gint followed = 0;

  memset (flat->frame.map[0].data, 200, whole.size);
  filter_set_info (filter, &info);
  for (gint i = 0; i < 500; i++) {
    GstBuffer *buffer = picture_to_buffer (flat);
    GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);
    GstVideoRegionOfInterestMeta *box =
        gst_buffer_add_video_region_of_interest_meta (buffer, "a", 1, 1, 9, 9);
    guint *const fields[] = { &crop->x, &crop->y, &crop->width, &crop->height,
      &box->x, &box->y, &box->w, &box->h, &meta->width, &meta->height };

    *crop = (GstVideoCropMeta) { crop->meta, 2, 2, info.width, info.height };
    for (gint j = 0; j < 3; j++) {
      guint *field = fields[g_rand_int_range (rand, 0, G_N_ELEMENTS (fields))];

      *field = (guint) odd_number (rand, *field);
    }

    GstBuffer *result = push_or_be_refused (filter, buffer);

    if (result) {
      g_autoptr (Picture) out = picture_from_buffer (&info, result);

      fail_unless (pictures_equal (out, expected));
      followed++;
    }
  }
  fail_unless (followed > 25 && followed < 475);
}
GST_END_TEST

GST_START_TEST (sizes_past_the_limits_are_not_negotiated)
{
  static const gchar *const sizes[] = { "width=16385,height=1",
    "width=1,height=16385", "width=2147483647,height=2147483647",
    "width=0,height=0" };
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=2");
  g_autofree gchar *text = g_strconcat (
      "video/x-raw,format=GRAY8,framerate=25/1,", sizes[__i__], NULL);

  gst_harness_set_src_caps_str (filter->harness, text);
  assert_equals_int (gst_harness_push (filter->harness,
                         gst_buffer_new_allocate (NULL, 1 << 17, NULL)),
      GST_FLOW_NOT_NEGOTIATED);
  assert_equals_int (gst_harness_buffers_received (filter->harness), 0);
}
GST_END_TEST

GST_START_TEST (a_buffer_without_caps_is_not_negotiated)
{
  g_autoptr (Filter) filter = filter_new_on_route_with (__i__ ? "sigma=2" : "");
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_harness_push_event (filter->harness, gst_event_new_segment (&segment));
  assert_equals_int (gst_harness_push (filter->harness,
                         gst_buffer_new_allocate (NULL, 9, NULL)),
      GST_FLOW_NOT_NEGOTIATED);
  filter_assert_message (filter, GST_MESSAGE_WARNING, "before any caps");
}
GST_END_TEST

/* Its output would take 2 GiB, which is past the cap. The input is whole, but
 * pages that cannot be written do not count. */
GST_START_TEST (a_frame_that_memory_cannot_hold_is_an_error)
{
  const GstVideoInfo info = video_info ("RGBA64_LE", 16384, 16384);
  g_autoptr (Filter) filter = blurring_filter (&info);
  gpointer zeros =
      mmap (NULL, info.size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  fail_if (zeros == MAP_FAILED);
  assert_equals_int (gst_harness_push (filter->harness,
                         gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
                             zeros, info.size, 0, info.size, NULL, NULL)),
      GST_FLOW_ERROR);
  filter_assert_message (filter, GST_MESSAGE_ERROR, "out of memory");
  assert_equals_int (gst_harness_buffers_received (filter->harness), 0);
  munmap (zeros, info.size);
}
GST_END_TEST

static Suite *
input_suite (void)
{
  Suite *suite = suite_create ("input");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_checked_fixture (
      tcase, set_caps_on_time_and_memory, lift_cap_on_time);
  tcase_add_loop_test (tcase, reads_planes_from_separate_memories, 0, 2);
  tcase_add_loop_test (tcase, a_bad_buffer_gets_an_error_and_no_frame, 0,
      G_N_ELEMENTS (bad_buffers));
  tcase_add_test (tcase, a_gap_is_filtered_unless_it_is_empty);
  tcase_add_loop_test (
      tcase, a_spoilt_video_meta_is_followed_or_refused, 0, N_LAYOUTS);
  tcase_add_test (tcase, odd_crops_and_boxes_are_followed_or_refused);
  tcase_add_loop_test (tcase, sizes_past_the_limits_are_not_negotiated, 0, 4);
  tcase_add_loop_test (tcase, a_buffer_without_caps_is_not_negotiated, 0, 2);
  if (can_cap_memory ())
    tcase_add_test (tcase, a_frame_that_memory_cannot_hold_is_an_error);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, input_suite);
}
