/* SPDX-License-Identifier: MIT */

/* The kinds of memory in caps. */
#pragma once

#include <gst/gst.h>

gboolean gst_cuda_conv_caps_are_cuda (const GstCaps *caps);

/* All that a pad of that direction can ever take. */
GstCaps *gst_cuda_conv_memory_template_caps (GstPadDirection direction);

/* `caps` as far as their kind of memory can hold them, and then in the other
 * kind. Without `has_cuda` only system memory is left. */
GstCaps *gst_cuda_conv_memory_transform_caps (GstCaps *caps, gboolean has_cuda);

/* Takes the `choices` for the source pad. Leaves CUDA memory out where neither
 * neighbour asks for it: a sink that takes anything, such as filesink, would
 * get rows with a pitch. */
GstCaps *gst_cuda_conv_memory_narrow_choices (
    GstCaps *choices, GstPad *sink, GstPad *src);
