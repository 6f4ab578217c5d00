/* SPDX-License-Identifier: MIT */

/* Gives each frame its mask, and tells the application on the bus of regions
 * that cannot hold. Only for the streaming thread. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "core/filter/settings.h"
#include "core/region/hold.h"
#include "gst/gstcudaconvwatch.h"

/* What it knows of the stream. Start it zeroed. */
typedef struct {
  gchar *parse_error; /* a GRefString; this and the next have been reported */
  gchar *conflict;
  gboolean has_doubted_filter, has_met_hidden_boxes, has_met_wrapped_box;
  GstCudaConvWatch watch;
  ConvHold hold;
  gboolean has_running_time;
  GstClockTimeDiff running_time; /* of the last frame */
} GstCudaConvRegions;

void gst_cuda_conv_regions_clear (GstCudaConvRegions *regions);

/* Forgets the boxes that are held. */
void gst_cuda_conv_regions_flush (GstCudaConvRegions *regions);

/* A frame whose caps and settings are settled. */
typedef struct {
  GstVideoFilter *filter;
  const GstCudaConvBoxRequest *request;
  const ConvSettings *settings;
  GstBuffer *buffer;
  gboolean is_first;
} GstCudaConvRegionFrame;

/* The mask is NULL where the whole frame is to be filtered, which is also how
 * regions fail after the first frame. Returns FALSE after posting an error. */
gboolean gst_cuda_conv_regions_find_mask (GstCudaConvRegions *regions,
    const GstCudaConvRegionFrame *frame, ConvMask **mask);
