/* SPDX-License-Identifier: MIT */

/* Reads DeepStream's metadata, which comes with frames in any kind of memory.
 * It calls none of DeepStream's libraries. A build without DeepStream's headers
 * gets the stubs in gstcudaconvdeepstream_disabled.c. */
#pragma once

#include "gst/gstcudaconvbox.h"

/* Tells the streams of a batch apart. All is 0 for a stream on its own. */
typedef struct {
  guint pad_index, source_id;
  guint surface_index; /* among the views that nvdewarper makes of a frame */
} GstCudaConvSourceId;

typedef struct {
  GstCudaConvSourceId id;
  GstClockTime time; /* of the frame, on the source's own clock, or NONE */
  guint n_named;     /* the sources that the metadata names for the frame */
} GstCudaConvSource;

GstCudaConvSource gst_cuda_conv_nvds_find_source (GstCudaConvFrameRef frame);

/* Calls `func` for each of the frame's objects. For the shape `mask`, an
 * object's instance mask takes the place of its box. */
void gst_cuda_conv_nvds_each_box (GstCudaConvFrameRef frame,
    ConvRegionShape shape, GstCudaConvBoxFunc func, gpointer data);

/* `shift` leads from an output pixel to the input's. */
void gst_cuda_conv_nvds_move (GstBuffer *buffer, ConvPoint shift);

/* Why objects in a buffer of `n_frames` might be missed, or NULL. */
const gchar *gst_cuda_conv_nvds_explain_unreadable (
    GstBuffer *buffer, guint n_frames);

/* Whether the buffer has a batch's metadata, but no frame in it. */
gboolean gst_cuda_conv_nvds_lists_no_frame (GstBuffer *buffer);

/* The type of DeepStream's GstMeta, or 0 until a buffer has had one. */
static inline GType
gst_cuda_conv_nvds_meta_api (void)
{
  return g_type_from_name ("NvDsMetaAPI");
}
