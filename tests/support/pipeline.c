/* SPDX-License-Identifier: MIT */

#include "tests/support/pipeline.h"

#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

GstCaps *
caps_in_cuda (const GstVideoInfo *info)
{
  GstCaps *caps = gst_video_info_to_caps (info);

  gst_caps_set_features_simple (
      caps, gst_caps_features_new (GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY, NULL));
  return caps;
}

GstHarness *
pipeline_new (const gchar *line, const GstVideoInfo *info, gboolean in_cuda)
{
  GstHarness *harness = gst_harness_new_parse (line);

  gst_harness_set_src_caps (
      harness, in_cuda ? caps_in_cuda (info) : gst_video_info_to_caps (info));
  return harness;
}

void
pipeline_push (GstHarness *harness, GstBuffer *buffer)
{
  const GstFlowReturn flow = gst_harness_push (harness, buffer);

  if (flow != GST_FLOW_OK)
    g_error ("pushing gives %s", gst_flow_get_name (flow));
}

GstBuffer *
pipeline_pull (GstHarness *harness)
{
  GstBuffer *buffer = gst_harness_pull (harness);

  if (!buffer)
    g_error ("no frame comes out");
  return buffer;
}

GstCudaMemory *
buffer_peek_cuda (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);

  return gst_is_cuda_memory (memory) ? GST_CUDA_MEMORY_CAST (memory) : NULL;
}

void
filter_set_memories (Filter *filter, const GstVideoInfo *info, gboolean in_cuda,
    const gchar *out_caps)
{
  if (out_caps)
    gst_harness_set_sink_caps_str (filter->harness, out_caps);
  gst_harness_set_src_caps (filter->harness,
      in_cuda ? caps_in_cuda (info) : gst_video_info_to_caps (info));
}

void
filter_give_context (Filter *filter)
{
  static GstCudaContext *cuda;

  if (!cuda && gst_cuda_load_library ()) {
    cuda = gst_cuda_context_new (0);
    GST_OBJECT_FLAG_SET (cuda, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  }

  g_autoptr (GstContext) context = gst_context_new_cuda_context (cuda);

  gst_element_set_context (filter->element, context);
}
