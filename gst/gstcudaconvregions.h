/* SPDX-License-Identifier: MIT */

/* Makes each frame's mask from the fixed shapes and those in its metadata.
 * Regions that cannot be applied, or that hide nothing, are reported on the
 * bus. Only for the streaming thread. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "gst/gstcudaconvholds.h"
#include "gst/gstcudaconvproperties.h"

/* For the warning that region=inside never gets a box. */
typedef struct {
  GHashTable *labels;      /* that it waits for, or NULL for any */
  ConvRegionSource source; /* from which it waits for a box */
  gboolean is_over;        /* a box has come, or the warning has been posted */
  gint frames;             /* without a box so far */
  GHashTable *seen;        /* the labels in those frames */
} GstCudaConvBoxWait;

/* What it remembers of the stream. Start it zeroed. */
typedef struct {
  GstCudaConvFixedMask fixed; /* of the shapes that are properties */
  GstCudaConvHolds holds;     /* the boxes of earlier frames that still count */

  /* So that each problem is reported once. */
  gchar *parse_error;             /* the last one reported, a GRefString */
  gchar *conflict;                /* with the caps or a mask, while it lasts */
  gboolean has_warned_of_neutral; /* settings, which filter nothing */
  gboolean has_warned_of_unreadable; /* metadata */
  gboolean has_warned_of_wrapped;    /* positions of boxes */
  GstCudaConvBoxWait wait;
} GstCudaConvRegions;

/* A frame, or a batch of them, whose caps and settings are decided. */
typedef struct {
  GstVideoFilter *filter;               /* the element, with the caps */
  const GstCudaConvBoxRequest *request; /* the region properties */
  const ConvSettings *settings;         /* that the frame gets */
  GstBuffer *buffer;                    /* the input, with its metadata */
  guint count;                          /* of frames in it */
  gboolean is_first;                    /* of the stream */
} GstCudaConvRegionFrame;

/* Makes an array with a ConvMask for each frame. That is NULL if the whole
 * frame is to be filtered. That is also the safe result if regions cannot be
 * applied to a later frame. For the first frame it posts an error instead, and
 * returns FALSE. */
gboolean gst_cuda_conv_regions_find_masks (GstCudaConvRegions *regions,
    const GstCudaConvRegionFrame *frame, GPtrArray **masks);

/* Forgets the boxes that are held. */
void gst_cuda_conv_regions_flush (GstCudaConvRegions *regions);

/* At the end of a stream: warns if it was short and had no box. */
void gst_cuda_conv_regions_finish (GstCudaConvRegions *regions,
    GstVideoFilter *filter, const GstCudaConvBoxRequest *request);

void gst_cuda_conv_regions_clear (GstCudaConvRegions *regions);
