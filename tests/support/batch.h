/* SPDX-License-Identifier: MIT */

/* DeepStream's batches and their metadata, made by DeepStream's own libraries
 * as nvstreammux and nvinfer would. */
#pragma once

#include <gstnvdsmeta.h>
#include <nvbufsurface.h>

#include "tests/support/filter.h"

#define NVMM_CAPS "video/x-raw(memory:NVMM)"

GstCaps *caps_in_nvmm (const GstVideoInfo *info);

/* Sends those caps. */
void filter_set_nvmm (Filter *filter, const GstVideoInfo *info);

/* What the route's backend would get from a decoder. */
NvBufSurfaceMemType route_memory_type (void);

/* With `count` filled surfaces, of unknown content. */
GstBuffer *batch_new_in (
    const GstVideoInfo *info, guint count, NvBufSurfaceMemType memory);

/* In the route's memory, with black frames and a frame meta for each. Frame i
 * is from source i. */
GstBuffer *batch_new (const GstVideoInfo *info, guint count);

NvBufSurface *batch_peek (GstBuffer *batch);

void batch_write (GstBuffer *batch, guint index, const Picture *picture);
Picture *batch_read (GstBuffer *batch, guint index, const GstVideoInfo *info);

/* For a buffer of any memory. Frame i is from source i. Returns the buffer. */
GstBuffer *with_frame_metas (GstBuffer *buffer, guint count);

/* That of the frame at this place in the batch. */
NvDsFrameMeta *frame_meta (GstBuffer *buffer, guint index);

/* Without a track. */
NvDsObjectMeta *add_object (NvDsFrameMeta *frame, const gchar *label, Box box);
