/* SPDX-License-Identifier: MIT */

/* The formats that the color step's maps are written in. `maps` is their
 * number: 0, 1 or 3. */
#pragma once

#include <gst/video/video.h>

/* The caps on the other pad, best first, for `caps` on a pad of that direction.
 */
GstCaps *gst_cuda_conv_maps_transform_caps (
    const GstCaps *caps, GstPadDirection direction, gint maps);

/* Gives an output of another format its colorimetry, as far as downstream
 * leaves that open. `out_caps` are writable, with one format. */
void gst_cuda_conv_maps_tag (
    GstCaps *out_caps, const GstCaps *in_caps, GstPad *src);

gboolean gst_cuda_conv_maps_fit (
    gint maps, const GstVideoInfo *in, const GstVideoInfo *out);

/* For a message: "NV12, GRAY8 or GRAY16_LE". */
gchar *gst_cuda_conv_maps_name_formats (gint maps, const GstVideoInfo *in);
