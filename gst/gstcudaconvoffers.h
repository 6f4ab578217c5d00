/* SPDX-License-Identifier: MIT */

/* Negotiates the output's size and format.
 *
 * A change of either takes effect once the neighbours go along. Until then the
 * present output stays on offer. Either downstream takes the new one at once,
 * or upstream is asked for frames that lead to the size that downstream has.
 * Those may come much later, or never.
 *
 * Upstream has one request at a time, and a later change waits for the answer.
 * So however many frames are queued, only one setting has to be remembered for
 * them, and it is forgotten when they arrive. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvproperties.h"

typedef struct {
  GstVideoFilter *filter;
  GstCudaConvProperties *properties;

  /* Under the object's lock. Only the streaming thread writes the settings. */
  gboolean has_settings, has_request;
  ConvSettings wanted;    /* by the application, and valid */
  ConvSettings applied;   /* to the last frame, or meant for the first */
  ConvSettings requested; /* what upstream was asked to make up for */

  /* Only for the streaming thread. */
  ConvSize size_at_request; /* of the input, whose change is the answer */
  GstVideoFormat format_at_request;
  ConvSize refused_size; /* of the last input that was reported */
  gboolean must_ask;     /* the neighbours have not heard of `wanted` yet */
  gint frames_waited;    /* for upstream, since it was last asked; else -1 */
} GstCudaConvOffers;

void gst_cuda_conv_offers_init (GstCudaConvOffers *offers,
    GstVideoFilter *filter, GstCudaConvProperties *properties);

/* Before a new stream, and at the end. */
void gst_cuda_conv_offers_reset (GstCudaConvOffers *offers);

/* What is on offer for the other pad, given caps on a pad of that direction. On
 * any thread. */
GstCudaConvCandidates gst_cuda_conv_offers_list (
    GstCudaConvOffers *offers, GstPadDirection direction);

/* For input caps that could not be negotiated. Warns if the kernel and
 * the shape are the cause, since upstream will only say "not negotiated". */
void gst_cuda_conv_offers_explain_refusal (
    GstCudaConvOffers *offers, const GstCaps *caps);

/* For GstVideoFilter's set_info. */
void gst_cuda_conv_offers_set_info (
    GstCudaConvOffers *offers, const GstVideoInfo *in, const GstVideoInfo *out);

/* Before the base class negotiates for a frame. */
void gst_cuda_conv_offers_want (
    GstCudaConvOffers *offers, const ConvSettings *wanted);

/* After it: as much of the wanted settings as the negotiated caps allow, or
 * with `may_wait` none of them while upstream may still allow all. The result
 * borrows its kernel until the next call. An output that no neighbour allows is
 * an error for the first frame. Returns FALSE after posting an error. */
gboolean gst_cuda_conv_offers_settle (GstCudaConvOffers *offers,
    gboolean is_first_frame, gboolean may_wait, ConvSettings *result);

/* Last: the settings that the frame gets. */
void gst_cuda_conv_offers_apply (
    GstCudaConvOffers *offers, const ConvSettings *settings);
