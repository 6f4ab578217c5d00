/* SPDX-License-Identifier: MIT */

/* The caps on one pad, given those on the other, for a few sets of settings. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "core/filter/settings.h"

#define GST_CUDA_CONV_MAX_CANDIDATES 6

/* What settings make of the caps. */
typedef struct {
  gboolean has_growth; /* not with a kernel text that cannot be read */
  ConvSize growth;
  gint maps;
} GstCudaConvOutline;

/* Start it zeroed. */
typedef struct {
  GstCudaConvOutline outlines[GST_CUDA_CONV_MAX_CANDIDATES]; /* best first */
  guint count;
  gboolean with_cuda; /* whether CUDA memory is possible */
} GstCudaConvCandidates;

gboolean gst_cuda_conv_outlines_equal (
    const ConvSettings *a, const ConvSettings *b);

/* As the last one, unless one with that outline is there. */
void gst_cuda_conv_candidates_add (
    GstCudaConvCandidates *candidates, const ConvSettings *settings);

/* For GstBaseTransform's functions of the same names. */
GstCaps *gst_cuda_conv_candidates_transform_caps (
    const GstCudaConvCandidates *candidates, GstPadDirection direction,
    const GstCaps *caps, GstCaps *filter);
GstCaps *gst_cuda_conv_candidates_fixate_caps (
    const GstCudaConvCandidates *candidates, GstBaseTransform *trans,
    GstPadDirection direction, GstCaps *caps, GstCaps *choices);
