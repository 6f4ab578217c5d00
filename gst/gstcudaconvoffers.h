/* SPDX-License-Identifier: MIT */

/* Negotiates the output's size and format.
 *
 * A change of either takes effect once the neighbours go along. Until then the
 * earlier output stays on offer, with the settings that give it. Either
 * downstream takes the new one at once, or upstream is asked for frames that
 * lead to the size that downstream has. Those may come much later, or never. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "gst/gstcudaconvproperties.h"

typedef struct {
  GstVideoFilter *filter;
  GstCudaConvProperties *properties;
  /* ConvSettings that differ in their growth or their number of maps, the
   * wanted ones first. Empty until the first caps. The streaming thread changes
   * it under the object's lock. */
  GArray *list;
  gboolean is_asking_downstream, has_asked_upstream;
  gint frames_waited; /* for upstream, since it was last asked; else -1 */
} GstCudaConvOffers;

void gst_cuda_conv_offers_init (GstCudaConvOffers *offers,
    GstVideoFilter *filter, GstCudaConvProperties *properties);
void gst_cuda_conv_offers_clear (GstCudaConvOffers *offers);

/* Before a new stream. */
void gst_cuda_conv_offers_reset (GstCudaConvOffers *offers);

/* For GstBaseTransform's functions of the same names, on any thread. */
GstCaps *gst_cuda_conv_offers_transform_caps (GstCudaConvOffers *offers,
    GstPadDirection direction, GstCaps *caps, GstCaps *filter);
GstCaps *gst_cuda_conv_offers_fixate_caps (GstCudaConvOffers *offers,
    GstPadDirection direction, GstCaps *caps, GstCaps *choices);

/* For GstVideoFilter's set_info. */
void gst_cuda_conv_offers_set_info (
    GstCudaConvOffers *offers, const GstVideoInfo *in, const GstVideoInfo *out);

/* Before the base class negotiates for a frame. */
void gst_cuda_conv_offers_want (
    GstCudaConvOffers *offers, const ConvSettings *wanted);

/* After it: as much of the wanted settings as the negotiated caps allow, or
 * with `may_wait` none of them while upstream may still allow all. The result
 * borrows its kernel until the next frame. An output that no neighbour allows
 * is an error for the first frame. Returns FALSE after posting an error. */
gboolean gst_cuda_conv_offers_settle (GstCudaConvOffers *offers,
    gboolean is_first_frame, gboolean may_wait, ConvSettings *result);
