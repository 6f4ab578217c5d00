/* SPDX-License-Identifier: MIT */

/* Decides what each frame gets of the properties. Except for `negotiation`, it
 * is only for the streaming thread. */
#pragma once

#include "gst/gstcudaconvjudge.h"
#include "gst/gstcudaconvnegotiation.h"
#include "gst/gstcudaconvregions.h"

typedef struct {
  GstVideoFilter *filter;
  GstCudaConvProperties *properties;
  GstCudaConvNegotiation negotiation;

  /* From the first frame of a stream on. */
  GstCudaConvJudge judge;
  GstCudaConvRegions regions;
  GstClockTime stream_time;
  gboolean has_settings;
  /* Of the last frame for which nothing was rejected. */
  GstCudaConvBoxRequest accepted_boxes;
  gboolean was_filtering;

  /* Of the frame at hand. */
  GstCudaConvBoxRequest boxes;
  ConvSettings asked;       /* whether or not they can hold */
  gboolean has_parse_error; /* a kernel text cannot be read */
  ConvSettings settings;
  ConvMask *mask; /* NULL for the whole frame */
} GstCudaConvControl;

void gst_cuda_conv_control_init (GstCudaConvControl *control,
    GstVideoFilter *filter, GstCudaConvProperties *properties);

/* Before a new stream, and at the end. */
void gst_cuda_conv_control_reset (GstCudaConvControl *control);

/* Whether nothing asks for a frame to be filtered, now or along a curve. */
gboolean gst_cuda_conv_control_is_idle (GstCudaConvControl *control);

/* Before the base class negotiates for a frame, and after it. Both return FALSE
 * after posting an error. */
gboolean gst_cuda_conv_control_ask (
    GstCudaConvControl *control, GstBuffer *buffer, gboolean *is_neutral);
gboolean gst_cuda_conv_control_settle (
    GstCudaConvControl *control, GstBuffer *buffer, gboolean *has_changed);

/* Whether the frame at hand would come out as it went in. */
gboolean gst_cuda_conv_control_leaves_frame (const GstCudaConvControl *control);
