/* SPDX-License-Identifier: MIT */

/* Which caps one pad can have, given the caps on the other and the settings.
 * Nothing here has state: gstcudaconvnegotiation.h decides which settings are
 * tried.
 *
 * `n_channels` is always the number of color channels that the color step
 * makes: 1 or 3, or 0 without that step. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include "core/filter/settings.h"
#include "gst/gstcudaconvmemories.h"

#define GST_CUDA_CONV_MAX_CANDIDATES 6

/* The output geometry: all that the caps depend on in a set of settings. */
typedef struct {
  gboolean knows_size_change; /* FALSE if the kernel cannot be parsed */
  ConvSize size_change;       /* the output's size minus the input's */
  gint n_channels;            /* of the color step */
} GstCudaConvGeometry;

/* The output geometries that negotiation may choose from, best first. */
typedef struct {
  GstBaseTransform *trans; /* the element */
  GstCudaConvGeometry geometries[GST_CUDA_CONV_MAX_CANDIDATES];
  guint count;        /* of geometries */
  gboolean with_cuda; /* whether CUDA memory is possible */
} GstCudaConvCandidates;

gboolean gst_cuda_conv_geometries_equal (
    const ConvSettings *a, const ConvSettings *b);

/* Appends the geometry of `settings`, unless it is there already. */
void gst_cuda_conv_candidates_add (
    GstCudaConvCandidates *candidates, const ConvSettings *settings);

/* For GstBaseTransform's functions of the same names. */
GstCaps *gst_cuda_conv_candidates_transform_caps (
    const GstCudaConvCandidates *candidates, GstPadDirection direction,
    const GstCaps *caps, GstCaps *filter);
GstCaps *gst_cuda_conv_candidates_fixate_caps (
    const GstCudaConvCandidates *candidates, GstPadDirection direction,
    GstCaps *caps, GstCaps *choices);

/* All that a pad of that direction can ever take. */
GstCaps *gst_cuda_conv_caps_new_template (GstPadDirection direction);

/* Answers a caps query on the sink pad. `gpu` is as for
 * gst_cuda_conv_find_user. */
void gst_cuda_conv_caps_answer_sink_query (
    GstBaseTransform *trans, GstQuery *query, gint gpu);

/* Whether the interlace mode, if there is one, keeps both fields in one
 * picture. */
gboolean gst_cuda_conv_caps_hold_whole_frames (const GstCaps *caps);

/* Whether the color step can write the format of `out`, given that of `in`. */
gboolean gst_cuda_conv_output_format_fits (
    gint n_channels, const GstVideoInfo *in, const GstVideoInfo *out);

/* The formats that it can write, for a message: "NV12, GRAY8 or GRAY16_LE". */
gchar *gst_cuda_conv_output_format_names (
    gint n_channels, const GstVideoInfo *in);
