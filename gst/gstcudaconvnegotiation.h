/* SPDX-License-Identifier: MIT */

/* Negotiates the output's size and format when the settings change them.
 *
 * Such a change takes effect only once a neighbour accepts it. Until then the
 * present output stays among the caps candidates. Either downstream takes the
 * new output at once, or upstream is asked for input frames that lead to the
 * size that downstream already has. Those may come much later, or never.
 *
 * Only one request to upstream is open at a time, and a later change waits for
 * its answer. So however many frames are queued, only one more set of settings
 * has to be remembered for them. */
#pragma once

#include <gst/video/gstvideofilter.h>

#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvproperties.h"

typedef struct {
  GstVideoFilter *filter;            /* the element */
  GstCudaConvProperties *properties; /* the element's */

  /* Under the element's lock. Only the streaming thread writes them. */
  gboolean has_settings; /* `wanted` and `applied` are set */
  gboolean has_request;  /* `requested` is set, and upstream has not answered */
  ConvSettings wanted;   /* by the application, and valid */
  ConvSettings applied;  /* to the last frame, or meant for the first */
  ConvSettings requested; /* for which upstream was asked for other frames */

  /* Only for the streaming thread. */
  ConvSize size_at_request;         /* of the input, when upstream was asked */
  GstVideoFormat format_at_request; /* likewise */
  ConvSize refused_size;            /* the last input size that was warned of */
  gboolean must_ask;  /* the neighbours have not heard of `wanted` yet */
  gint frames_waited; /* since upstream was asked; -1 if not waiting */
} GstCudaConvNegotiation;

void gst_cuda_conv_negotiation_init (GstCudaConvNegotiation *self,
    GstVideoFilter *filter, GstCudaConvProperties *properties);

/* Before a new stream, and at the end. */
void gst_cuda_conv_negotiation_reset (GstCudaConvNegotiation *self);

/* The device that the element works on, or GST_CUDA_CONV_NO_GPU. Before it has
 * started, this is only a prediction. Any thread may call it. */
gint gst_cuda_conv_negotiation_predict_gpu (const GstCudaConvNegotiation *self);

/* The candidates for the other pad, given caps on a pad of that direction. Any
 * thread may call it. */
GstCudaConvCandidates gst_cuda_conv_negotiation_get_candidates (
    GstCudaConvNegotiation *self, GstPadDirection direction);

/* For input caps that could not be negotiated. Warns if the kernel and
 * the shape are the cause, since upstream will only say "not negotiated". */
void gst_cuda_conv_negotiation_explain_refusal (
    GstCudaConvNegotiation *self, const GstCaps *caps);

/* For GstVideoFilter's set_info. */
void gst_cuda_conv_negotiation_set_info (GstCudaConvNegotiation *self,
    const GstVideoInfo *in, const GstVideoInfo *out);

/* Each frame calls the next three in order. This one comes before the base
 * class negotiates, and makes it do so if `wanted` needs other caps. */
void gst_cuda_conv_negotiation_want (
    GstCudaConvNegotiation *self, const ConvSettings *wanted);

/* After the base class has negotiated, finds as much of the wanted settings as
 * the caps allow. With `may_wait`, the old settings stay as long as upstream
 * may still make all of the new ones possible. The result borrows its kernel
 * until the next call. Returns FALSE after posting an error, as it does if no
 * neighbour allows the first frame's output. */
gboolean gst_cuda_conv_negotiation_settle (GstCudaConvNegotiation *self,
    gboolean is_first_frame, gboolean may_wait, ConvSettings *result);

/* Records the settings that the frame finally gets. */
void gst_cuda_conv_negotiation_apply (
    GstCudaConvNegotiation *self, const ConvSettings *settings);
