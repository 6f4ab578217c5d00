/* SPDX-License-Identifier: MIT */

/* Reads the object detections of GStreamer 1.24 and later, and the segmentation
 * masks of 1.26. A build without libgstanalytics finds none. */
#pragma once

#include "gst/gstcudaconvmask.h"

/* What a classification says of a segmentation mask. */
typedef struct {
  GQuark label;
  gboolean has_id; /* it is about the pixels of one id, and not about all */
  guint id;
} GstCudaConvClass;

/* A box in a buffer's metadata. */
typedef struct {
  ConvDetection
      detection; /* without label or segmentation; empty for a lone mask */
  GQuark type;   /* its main label, or 0 */
  const GList *params; /* of GstStructure, which may hold more labels */
  /* A converter has wrapped its negative position round to a huge one. The area
   * is then only where the box may be. */
  gboolean is_wrapped;

  const GstCudaConvIdMask *mask; /* or NULL */
  ConvArea mask_area;            /* that it is stretched over */
  const GArray *classes;         /* of GstCudaConvClass, if there is a mask */
} GstCudaConvBox;

typedef void (*GstCudaConvBoxFunc) (gpointer data, const GstCudaConvBox *box);

/* Calls `func` for each detection, and for each mask without one. For the shape
 * `mask`, a detection's masks take its place. */
void gst_cuda_conv_analytics_each_box (GstBuffer *buffer, ConvRegionShape shape,
    GstCudaConvBoxFunc func, gpointer data);

/* `shift` leads from an output pixel to the input's. */
void gst_cuda_conv_analytics_move (GstBuffer *buffer, ConvPoint shift);

/* Whether the buffer may hold detections that this build cannot read. */
gboolean gst_cuda_conv_analytics_are_unreadable (GstBuffer *buffer);

static inline gint
gst_cuda_conv_shift_position (gint position, gint shift)
{
  return (gint) CLAMP ((gint64) position - shift, G_MININT, G_MAXINT);
}
