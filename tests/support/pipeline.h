/* SPDX-License-Identifier: MIT */

/* Elements in a row in a GstHarness, ours among GStreamer's own CUDA elements.
 */
#pragma once

#include <gst/cuda/gstcudabufferpool.h>

#include "tests/support/filter.h"

#define IN_CUDA "capsfilter caps=video/x-raw(memory:CUDAMemory)"
#define IN_SYSTEM "capsfilter caps=video/x-raw"

/* Started, with these caps on its input. The first element of ours should be
 * named "filter". */
GstHarness *pipeline_new (
    const gchar *line, const GstVideoInfo *info, gboolean in_cuda);

/* The buffer that comes out next, from any thread. It ends the program if none
 * does. */
GstBuffer *pipeline_pull (GstHarness *harness);
void pipeline_push (GstHarness *harness, GstBuffer *buffer);

/* NULL for other memory. */
GstCudaMemory *buffer_peek_cuda (GstBuffer *buffer);

GstCaps *caps_in_cuda (const GstVideoInfo *info);

/* Sends caps. `out_caps` may be NULL, to leave downstream's as they are. */
void filter_set_memories (Filter *filter, const GstVideoInfo *info,
    gboolean in_cuda, const gchar *out_caps);

/* As an application does. It is the same context for all, and is never freed.
 */
void filter_give_context (Filter *filter);
