/* SPDX-License-Identifier: MIT */

/* The kinds of memory in caps. */
#pragma once

#include <gst/base/gstbasetransform.h>

gboolean gst_cuda_conv_caps_are_cuda (const GstCaps *caps);

/* All that a pad of that direction can ever take. */
GstCaps *gst_cuda_conv_memory_template_caps (GstPadDirection direction);

/* `caps` as far as their kind of memory can hold them, and then in the other
 * kind. Without `has_cuda` only system memory is left. */
GstCaps *gst_cuda_conv_memory_transform_caps (GstCaps *caps, gboolean has_cuda);

/* For a caps query on the sink pad. It offers CUDA memory only where downstream
 * names that, or upstream has nothing else. NVIDIA's decoders take it whenever
 * it is offered, and then videoscale before the element would fail, and
 * filesink after it would write rows with a pitch. */
void gst_cuda_conv_memory_answer_sink_query (
    GstBaseTransform *trans, GstQuery *query);
