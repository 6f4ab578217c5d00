/* SPDX-License-Identifier: MIT */

/* CUDA memory on either pad: caps, pools and contexts. */

#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvstreams.h"
#include "tests/support/pipeline.h"

static Picture *
push_from_pool (Filter *filter, GstBufferPool *pool, const Effect *effect,
    const Picture *in)
{
  const GstVideoInfo info = video_info_after (effect, &in->frame.info);

  return picture_from_buffer (
      &info, filter_push (filter, buffer_fill (pool_get_buffer (pool), in)));
}

/* Returns whether the output was in CUDA memory. */
static gboolean
check_frame (Filter *filter, const Effect *effect, const GstVideoInfo *info)
{
  g_autoptr (Picture) in = picture_new_noise (info, 0, 255);
  GstBufferPool *pool = harness_get_pool (filter->harness);
  g_autoptr (Picture) out = push_from_pool (filter, pool, effect, in);

  assert_within_a_code (effect, in, out);
  pool_free (pool);
  return buffer_peek_cuda (out->frame.buffer) != NULL;
}

static gboolean
cuda_memory_holds (const GstVideoInfo *info)
{
  g_autoptr (GstCaps) all = gst_cuda_conv_caps_new_template (GST_PAD_SINK);
  g_autoptr (GstCaps) caps = caps_in_cuda (info);

  return gst_caps_can_intersect (all, caps);
}

GST_START_TEST (every_format_between_all_kinds_of_memory)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=1");

  for (gint i = 0; i < 2 * 4 * N_FORMATS; i++) {
    const GstVideoInfo info = video_info (formats[i / 8], 67, 34 + i % 2);
    const gboolean in_cuda = i / 2 % 2;
    const gboolean out_cuda = i / 4 % 2;
    const Effect blur = blur_with_sigma (1 + i % 3);

    if (!cuda_memory_holds (&info))
      continue;
    filter_set_effect (filter, &blur);
    filter_set_memories (filter, &info, in_cuda,
        out_cuda ? "video/x-raw(memory:CUDAMemory)" : "video/x-raw");
    assert_equals_int (check_frame (filter, &blur, &info), out_cuda);
  }
}
GST_END_TEST

GST_START_TEST (regions_between_all_kinds_of_memory)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=1");
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gint i = 0; i < 4 * N_FORMATS; i++) {
    const GstVideoInfo info = video_info (formats[i / 4], 167, 70);
    const gboolean out_cuda = i / 2 % 2;
    g_autoptr (Boxes) boxes =
        boxes_new (i % 5 ? "inside" : "outside", i % 3 * 4);
    Effect blur = blur_with_sigma (1 + i % 13);

    if (!cuda_memory_holds (&info))
      continue;
    boxes_add (boxes, 3, 5, 9, 7);
    boxes_scatter (boxes, rand, 5, 50, &info);
    blur.boxes = boxes;
    filter_set_effect (filter, &blur);
    filter_set_memories (filter, &info, i % 2,
        out_cuda ? "video/x-raw(memory:CUDAMemory)" : "video/x-raw");
    assert_equals_int (check_frame (filter, &blur, &info), out_cuda);
  }
}
GST_END_TEST

GST_START_TEST (the_output_keeps_its_kind_where_it_can)
{
#define BOTH "video/x-raw; video/x-raw(memory:CUDAMemory)"
  static const struct {
    const gchar *downstream, *color, *gray;
    gboolean in_cuda, out_cuda;
  } cases[] = {
    { BOTH, NULL, NULL, TRUE, TRUE },
    { "video/x-raw(memory:CUDAMemory); video/x-raw", NULL, NULL, FALSE, FALSE },
    { NULL, NULL, NULL, TRUE, TRUE },
    { BOTH, "rgby", NULL, TRUE, TRUE },
    { "video/x-raw(ANY),format=GRAY8", "rg", "GRAY8", TRUE, FALSE },
  };
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=1");
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  Effect effect = effect_with_color (cases[__i__].color);

  effect.sigma = 2;
  effect.format = cases[__i__].gray;
  filter_set_effect (filter, &effect);
  filter_set_memories (
      filter, &info, cases[__i__].in_cuda, cases[__i__].downstream);
  assert_equals_int (
      check_frame (filter, &effect, &info), cases[__i__].out_cuda);
}
GST_END_TEST

GST_START_TEST (neutral_frames_are_forwarded_or_change_their_kind)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=1");
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  const Effect none = blur_with_sigma (0);

  filter_set_memories (filter, &info, TRUE, "video/x-raw(memory:CUDAMemory)");
  filter_set_effect (filter, &none);

  GstBufferPool *pool = harness_get_pool (filter->harness);
  g_autoptr (GstBuffer) in = pool_get_buffer (pool);
  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  fail_unless (out == in);
  pool_free (pool);
  gst_harness_set_sink_caps_str (filter->harness, "video/x-raw");
  fail_if (check_frame (filter, &none, &info));
}
GST_END_TEST

GST_START_TEST (system_memory_under_cuda_caps_is_filtered)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=2");
  const GstVideoInfo info = video_info ("I420", 64, 48);
  const Effect blur = blur_by_default (2);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  filter_set_memories (filter, &info, TRUE, NULL);

  g_autoptr (Picture) out =
      picture_from_buffer (&info, filter_push (filter, picture_to_buffer (in)));

  assert_within_a_code (&blur, in, out);
}
GST_END_TEST

GST_START_TEST (a_wrong_stride_never_reaches_a_kernel)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("sigma=2");
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  const Effect blur = blur_by_default (2);

  filter_set_memories (filter, &info, TRUE, NULL);

  GstBufferPool *pool = harness_get_pool (filter->harness);
  GstBuffer *in = pool_get_buffer (pool);

  gst_buffer_get_video_meta (in)->stride[1] = __i__ ? -(1 << 20) : 1 << 20;
  assert_equals_int (gst_harness_push (filter->harness, in), GST_FLOW_ERROR);
  filter_assert_message (filter, GST_MESSAGE_ERROR, "does not fit its memory");
  pool_free (pool);
  fail_unless (check_frame (filter, &blur, &info));
}
GST_END_TEST

static GstCudaContext *
query_context (GstPad *peer)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstContext *answer = NULL;

  fail_unless (gst_pad_peer_query (peer, query));
  gst_query_parse_context (query, &answer);
  return g_value_get_object (gst_structure_get_value (
      gst_context_get_structure (answer), GST_CUDA_CONTEXT_TYPE));
}

GST_START_TEST (takes_the_applications_context_and_then_an_inputs)
{
  g_autoptr (Filter) other = filter_new_on_route_with ("sigma=1");
  g_autoptr (Filter) filter = filter_new ("backend=cuda sigma=2");
  const GstVideoInfo info = video_info ("RGBA", 64, 48);
  const Effect blur = blur_by_default (2);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  filter_set_memories (other, &info, TRUE, NULL);

  GstCudaContext *given = gst_cuda_context_new (0);
  g_autoptr (GstContext) message = gst_context_new_cuda_context (given);

  gst_element_set_context (filter->element, message);
  filter_start (filter);
  filter_set_memories (filter, &info, TRUE, NULL);
  fail_unless (query_context (filter->harness->srcpad) == given);
  fail_unless (query_context (other->harness->sinkpad) != given);

  GstBufferPool *pools[] = { harness_get_pool (filter->harness),
    harness_get_pool (other->harness) };

  for (gint i = 0; i < 4; i++) {
    g_autoptr (Picture) out = push_from_pool (filter, pools[i % 2], &blur, in);

    fail_unless (buffer_peek_cuda (out->frame.buffer)->context ==
        GST_CUDA_BUFFER_POOL (pools[i % 2])->context);
    assert_within_a_code (&blur, in, out);
  }
  pool_free (pools[0]);
  pool_free (pools[1]);
  filter_restart (filter);
  fail_unless (query_context (filter->harness->srcpad) == given);
  gst_object_unref (given);
}
GST_END_TEST

GST_START_TEST (buffers_outlive_the_element_and_its_context)
{
  Filter *filter = filter_new_on_route_with ("sigma=2");
  const GstVideoInfo info = video_info ("NV12", 640, 480);
  const Effect blur = blur_by_default (2);
  g_autoptr (Picture) in = picture_new_noise (&info, 0, 255);

  filter_set_memories (filter, &info, TRUE, __i__ ? "video/x-raw" : NULL);

  GstBufferPool *pool = harness_get_pool (filter->harness);
  GstBuffer *buffer =
      filter_push (filter, buffer_fill (pool_get_buffer (pool), in));

  pool_free (pool);
  filter_free (filter);

  g_autoptr (Picture) out = picture_from_buffer (&info, buffer);

  assert_within_a_code (&blur, in, out);
}
GST_END_TEST

GST_START_TEST (elements_in_a_row_share_their_context_and_stream)
{
  const GstVideoInfo info = video_info ("NV12", 64, 48);
  GstHarness *harness = pipeline_new (
      "cudaconvfilter sigma=1 ! cudaconvfilter sigma=2 ! " IN_CUDA, &info,
      TRUE);
  GstBufferPool *pool = harness_get_pool (harness);
  g_autoptr (GstBuffer) in = pool_get_buffer (pool);
  g_autoptr (GstBuffer) out =
      gst_harness_push_and_pull (harness, gst_buffer_ref (in));
  const GstMiniObject *stream = gst_cuda_conv_stream_of (buffer_peek_cuda (in));

  fail_unless (
      buffer_peek_cuda (in)->context == buffer_peek_cuda (out)->context);
  fail_unless (stream == gst_cuda_conv_stream_of (buffer_peek_cuda (out)));
  assert_equals_int (stream != NULL, GST_CUDA_CONV_HAS_STREAMS);
  pool_free (pool);
  gst_harness_teardown (harness);
}
GST_END_TEST

static Filter *
filter_in_context (
    const gchar *properties, GstContext *context, const GstVideoInfo *info)
{
  Filter *filter = filter_new (properties);

  gst_element_set_context (filter->element, context);
  filter_start (filter);
  filter_set_memories (filter, info, TRUE, NULL);
  return filter;
}

static gboolean
is_flat (GstBuffer *buffer, const GstVideoInfo *info, gint code)
{
  g_autoptr (Picture) picture = picture_from_buffer (info, buffer);
  g_autoptr (Picture) flat = picture_new_noise (info, code, code);

  return pictures_equal (picture, flat);
}

/* Two elements that do not know of each other have streams of their own. The
 * disk takes milliseconds, so without the right order the quick one overtakes
 * it: first reading too early, then writing. */
GST_START_TEST (streams_do_not_overtake_each_other)
{
  const GstVideoInfo info = video_info ("RGBA", 1920, 1080);

  fail_unless (gst_cuda_load_library ());

  GstCudaContext *cuda = gst_cuda_context_new (0);
  g_autoptr (GstContext) context = gst_context_new_cuda_context (cuda);
  g_autoptr (Filter) slow =
      filter_in_context ("backend=cuda kernel=disk:100", context, &info);
  g_autoptr (Filter) quick =
      filter_in_context ("backend=cuda sigma=1", context, &info);
  GstBufferPool *pools[] = { harness_get_pool (slow->harness),
    harness_get_pool (quick->harness) };

  for (gint code = 10; code < 100; code += 10) {
    g_autoptr (Picture) flat = picture_new_noise (&info, code, code);
    g_autoptr (Picture) other = picture_new_noise (&info, 200, 200);
    GstBuffer *made =
        filter_push (slow, buffer_fill (pool_get_buffer (pools[0]), flat));

    fail_unless (is_flat (filter_push (quick, made), &info, code));

    GstBuffer *next = buffer_fill (pool_get_buffer (pools[1]), other);
    GstBuffer *read = filter_push (slow,
        filter_push (quick, buffer_fill (pool_get_buffer (pools[1]), flat)));

    /* It goes to the buffer that the slow one has just let go. */
    gst_buffer_unref (filter_push (quick, next));
    fail_unless (is_flat (read, &info, code));
  }
  pool_free (pools[0]);
  pool_free (pools[1]);
  gst_object_unref (cuda);
}
GST_END_TEST

static Suite *
memory_suite (void)
{
  Suite *suite = suite_create ("memory");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, every_format_between_all_kinds_of_memory);
  tcase_add_test (tcase, regions_between_all_kinds_of_memory);
  tcase_add_loop_test (tcase, the_output_keeps_its_kind_where_it_can, 0, 5);
  tcase_add_test (tcase, neutral_frames_are_forwarded_or_change_their_kind);
  tcase_add_test (tcase, system_memory_under_cuda_caps_is_filtered);
  tcase_add_loop_test (tcase, a_wrong_stride_never_reaches_a_kernel, 0, 2);
  tcase_add_test (tcase, takes_the_applications_context_and_then_an_inputs);
  tcase_add_loop_test (
      tcase, buffers_outlive_the_element_and_its_context, 0, 2);
  tcase_add_test (tcase, elements_in_a_row_share_their_context_and_stream);
  tcase_add_test (tcase, streams_do_not_overtake_each_other);
  return suite;
}

int
main (int argc, char **argv)
{
  suite_enable_plugins ();
  return run_suite (argc, argv, memory_suite);
}
