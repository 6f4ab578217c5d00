/* SPDX-License-Identifier: MIT */

/* What the readers of each kind of metadata have in common. */
#pragma once

#include "gst/gstcudaconvmask.h"

/* One of a buffer's frames. Only DeepStream's batches have several. */
typedef struct {
  GstBuffer *buffer;
  guint index, count;
} GstCudaConvFrameRef;

/* What a classification says of a segmentation mask. */
typedef struct {
  GQuark label;
  gboolean has_id; /* it is about the pixels of one id, and not about all */
  guint id;
} GstCudaConvClass;

/* A box in a buffer's metadata. */
typedef struct {
  /* Without label or segmentation. It is empty for a lone mask. */
  ConvDetection detection;
  const gchar *label;  /* its main one, or NULL */
  const GList *params; /* of GstStructure, which may hold more labels */
  /* A converter has wrapped its negative position round to a huge one. The area
   * is then only where the box may be. */
  gboolean is_wrapped;

  /* It may have a mask of one of these two kinds. */
  const GstCudaConvIdMask *ids;
  const GstCudaConvScoreMask *scores;
  ConvArea mask_area;    /* that the mask is stretched over */
  const GArray *classes; /* of GstCudaConvClass, for `ids` */
} GstCudaConvBox;

typedef void (*GstCudaConvBoxFunc) (gpointer data, const GstCudaConvBox *box);
