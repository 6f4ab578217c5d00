/* SPDX-License-Identifier: MIT */

/* Decides what becomes of bad settings, and tells the application on the bus.
 * Only for the streaming thread. */
#pragma once

#include "core/filter/validate.h"
#include "gst/gstcudaconvproperties.h"

/* What it has already reported. Start it zeroed. */
typedef struct {
  gchar *parse_error; /* a GRefString */
  gchar *conflict;
  guint doubts; /* as bits */
} GstCudaConvJudge;

void gst_cuda_conv_judge_clear (GstCudaConvJudge *judge);

/* Finds as much of the request as holds, with the rest from `last`, and warns
 * of what it sets aside. Without `last`, at the start of a stream, all of it
 * must hold. Returns FALSE after posting an error. The result borrows its
 * kernel. */
gboolean gst_cuda_conv_judge_request (GstCudaConvJudge *judge,
    GstElement *element, const GstCudaConvRequest *request,
    const ConvSettings *last, ConvInput input, ConvSettings *result);

/* Warns, once for each kind, of settings that are most likely a mistake. */
void gst_cuda_conv_judge_doubts (
    GstCudaConvJudge *judge, GstElement *element, const ConvSettings *settings);
