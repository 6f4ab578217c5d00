/* SPDX-License-Identifier: MIT */

/* Negotiates the output's size.
 *
 * A change of the kernel's size takes effect once the neighbours go along.
 * Until then the earlier size stays on offer, with the settings that give it.
 * Either downstream takes the new size at once, or upstream is asked for frames
 * that lead to the size that downstream has. Those may come much later, or
 * never. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "gst/gstcudaconvproperties.h"

typedef struct {
  GstVideoFilter *filter;
  GstCudaConvProperties *properties;
  /* ConvSettings of different growths, the wanted ones first. Empty until the
   * first caps. The streaming thread changes it under the object's lock. */
  GArray *offers;
  gboolean is_asking_downstream, has_asked_upstream;
  gint frames_waited; /* for upstream, since it was last asked; else -1 */
} GstCudaConvSizes;

void gst_cuda_conv_sizes_init (GstCudaConvSizes *sizes, GstVideoFilter *filter,
    GstCudaConvProperties *properties);
void gst_cuda_conv_sizes_clear (GstCudaConvSizes *sizes);

/* Before a new stream. */
void gst_cuda_conv_sizes_reset (GstCudaConvSizes *sizes);

/* For GstBaseTransform's functions of the same names, on any thread. */
GstCaps *gst_cuda_conv_sizes_transform_caps (GstCudaConvSizes *sizes,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter);
GstCaps *gst_cuda_conv_sizes_fixate_caps (GstCudaConvSizes *sizes,
    GstPadDirection direction, GstCaps *caps, GstCaps *choices);

/* For GstVideoFilter's set_info. */
void gst_cuda_conv_sizes_set_info (
    GstCudaConvSizes *sizes, const GstVideoInfo *in, const GstVideoInfo *out);

/* Before the base class negotiates for a frame. */
void gst_cuda_conv_sizes_want (
    GstCudaConvSizes *sizes, const ConvSettings *wanted);

/* After it: as much of the wanted settings as the negotiated sizes allow. The
 * result borrows its kernel until the next frame. A size that no neighbour
 * allows is an error for the first frame. Returns FALSE after posting an error.
 */
gboolean gst_cuda_conv_sizes_settle (
    GstCudaConvSizes *sizes, gboolean is_first_frame, ConvSettings *result);
