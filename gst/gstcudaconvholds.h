/* SPDX-License-Identifier: MIT */

/* The boxes that are held, for each source of a stream by itself. Only for the
 * streaming thread. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "core/region/hold.h"
#include "gst/gstcudaconvbox.h"

typedef struct GstCudaConvHeldSource GstCudaConvHeldSource;

/* Start it zeroed. */
typedef struct {
  GHashTable *sources;         /* a set of all that is known of each, or NULL */
  guint64 n_frames;            /* so far */
  GstCudaConvHeldSource *last; /* the last frame's, or NULL */
  gboolean is_tiled;           /* a frame has shown several sources */
} GstCudaConvHolds;

/* Goes on to the next frame of that frame's source, as conv_hold_update does.
 * The result is valid until the next call. */
const ConvHold *gst_cuda_conv_holds_update (GstCudaConvHolds *holds,
    GstVideoFilter *filter, GstCudaConvFrameRef frame, const GArray *detections,
    guint64 limit);

/* Forgets all boxes. */
void gst_cuda_conv_holds_clear (GstCudaConvHolds *holds);
