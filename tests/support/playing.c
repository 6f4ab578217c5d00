/* SPDX-License-Identifier: MIT */

#include "tests/support/playing.h"

#include "cuda/runtime/driver.h"

static ConvCudaDriver counting;
static __typeof__ (cuMemcpy2DAsync_v2) *real_copy;
static gint copies; /* by our elements */

static CUresult
count_copy (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  g_atomic_int_inc (&copies);
  return real_copy (copy, stream);
}

void
start_counting_copies (void)
{
  counting = *conv_cuda_driver_get (NULL);
  real_copy = counting.cuMemcpy2DAsync_v2;
  counting.cuMemcpy2DAsync_v2 = count_copy;
  conv_cuda_driver_replace (&counting);
}

void
stop_counting_copies (void)
{
  conv_cuda_driver_replace (NULL);
}

void
result_clear (Result *result)
{
  g_ptr_array_unref (result->pictures);
}

static void
keep_frame (GstElement *sink, GstBuffer *buffer, GstPad *pad, Result *result)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  result->on_gpu += gst_memory_is_type (
      gst_buffer_peek_memory (buffer, 0), "gst.cuda.memory");

  g_autoptr (Picture) mapped =
      picture_from_buffer (&info, gst_buffer_ref (buffer));
  Picture *copy = picture_new (&info);

  gst_video_frame_copy (&copy->frame, &mapped->frame);
  g_ptr_array_add (result->pictures, copy);
}

Result
play_line (const gchar *line)
{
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
  fail_unless (end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS, "%s: %s", line,
      end ? gst_structure_to_string (gst_message_get_structure (end))
          : "no end");
  assert_equals_int (result.pictures->len, FRAMES);
  result.copies = copies;
  return result;
}

void
assert_same_pictures (const Result *a, const Result *b)
{
  for (guint i = 0; i < FRAMES; i++)
    fail_unless (pictures_equal (a->pictures->pdata[i], b->pictures->pdata[i]),
        "frame %u", i);
}
