/* SPDX-License-Identifier: MIT */

/* Decides the settings and the mask of each frame: it reads the properties,
 * validates them, and keeps as much of them as the negotiated caps allow. What
 * it rejects is reported on the bus. Except for `negotiation`, it is only for
 * the streaming thread. */
#pragma once

#include "gst/gstcudaconvnegotiation.h"
#include "gst/gstcudaconvregions.h"

typedef struct {
  GstVideoFilter *filter;             /* the element */
  GstCudaConvProperties *properties;  /* the element's */
  GstCudaConvNegotiation negotiation; /* of the output's size and format */
  GstCudaConvRegions regions;         /* makes the masks */

  /* Of the current frame. */
  GstClockTime stream_time;   /* at which control bindings are read */
  GstCudaConvRequest request; /* the properties, valid or not */
  gboolean has_current;       /* FALSE until a frame has got settings */
  ConvSettings current;       /* what the frame gets */
  /* Where it gets that, or NULL for everywhere. A batch has several. */
  GPtrArray *masks;

  /* Of the last frame for which nothing was rejected. */
  GstCudaConvBoxRequest accepted_boxes; /* its region properties */
  gboolean was_filtering;               /* its settings were not neutral */

  /* So that each problem is reported once. */
  gchar *parse_error;                 /* the last one reported, a GRefString */
  gchar *conflict;                    /* between settings, while it lasts */
  guint posted_warnings;              /* a bit for each ConvWarning */
  gboolean has_warned_of_idle_filter; /* that an effect replaces */
  gboolean is_blank; /* since the output's caps leave no room for an effect */
} GstCudaConvSettings;

void gst_cuda_conv_settings_init (GstCudaConvSettings *self,
    GstVideoFilter *filter, GstCudaConvProperties *properties);

/* Before a new stream, and at the end. */
void gst_cuda_conv_settings_reset (GstCudaConvSettings *self);

/* Whether the properties are neutral and none has a control binding. */
gboolean gst_cuda_conv_settings_are_idle (GstCudaConvSettings *self);

/* For each frame, before the base class negotiates: reads and validates the
 * properties, and asks for the caps that they need. Returns FALSE after posting
 * an error. */
gboolean gst_cuda_conv_settings_request (
    GstCudaConvSettings *self, GstBuffer *buffer, gboolean *is_neutral);

/* For each frame, after the base class has negotiated: sets `current` and
 * a mask for each of the buffer's `n_frames`. Returns FALSE after posting an
 * error. */
gboolean gst_cuda_conv_settings_settle (GstCudaConvSettings *self,
    GstBuffer *buffer, guint n_frames, gboolean *has_changed);

/* Whether the current buffer would come out as it went in. */
gboolean gst_cuda_conv_settings_leave_frame (const GstCudaConvSettings *self);
